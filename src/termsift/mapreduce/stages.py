"""The stages from documents to scores. Every engine runs these, and only moves their results between them.

    count    a split's documents          ->  partial tables, by bucket
    add up   a bucket's partial tables    ->  a part of the count table
    write    a part                       ->  its files
    score    a part                       ->  its best pairs
    rank     the best pairs of all parts  ->  the best of the table

The functions that take a `Plan` are the same stages as a cluster's tasks run them, with messages in and out.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from termsift.analysis.encoder import WordCounter
from termsift.errors import TermsiftError
from termsift.mapreduce.counter import TermCounter
from termsift.mapreduce.plan import Plan
from termsift.output.formats import write_part
from termsift.reading.batch import Batch
from termsift.reading.scan import Scan
from termsift.scoring.bounds import Bounds
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.scoring.scorer import Scorer
from termsift.table.counts import Counts, RunningSum
from termsift.table.stored import TableLayout
from termsift.table.table import Header
from termsift.table.totals import CorpusStats, Totals

Message = tuple[int, Counts | CorpusStats]


class Part(NamedTuple):
    """The whole counts of one bucket's terms."""

    bucket: int
    layout: TableLayout
    counts: Counts

    @property
    def totals(self) -> Totals:
        return self.layout.header.totals


def write(part: Part, folder: Path) -> None:
    part.layout.write_part(part.bucket, part.counts, folder)
    if part.bucket == 0:
        part.layout.write_marker(folder)


def score(part: Part, scoring: Scoring, bounds: Bounds | None = None) -> ScoredPairs:
    """Builds each pair's contingency table and scores it. Pairs below the `bounds` are known to be too weak."""
    return Scorer(part.totals, scoring).best_pairs(part.counts, bounds)


def rank(groups: Sequence[ScoredPairs], scoring: Scoring) -> ScoredPairs:
    return ScoredPairs.join(groups).best(scoring.top_k)


def count_split(plan: Plan, batches: Iterable[Batch]) -> Iterator[Message]:
    """Sends each bucket the partial tables of its terms, and the totals."""
    scan = Scan(plan.reading, WordCounter(plan.analyser))
    counter = TermCounter(plan.analyser, plan.reading, plan.memory)
    for batch in scan.documents(batches):
        counter.add(batch)
        if counter.full:
            yield from _flushed(counter, plan.buckets)
    yield from _flushed(counter, plan.buckets)
    counter.totals.note_left_out(scan.audit)
    yield from to_every_bucket(plan, CorpusStats(counter.totals, scan.audit))


def _flushed(counter: TermCounter, buckets: int) -> Iterator[Message]:
    partials = ((bucket, load()) for bucket, loaders in enumerate(counter.flush(buckets)) for load in loaders)
    return ((bucket, counts) for bucket, counts in partials if len(counts.corpus))


def to_every_bucket(plan: Plan, corpus_stats: CorpusStats) -> Iterator[Message]:
    """All need the totals to build 2x2 tables. Only the first judges the audit."""
    for bucket in range(plan.buckets):
        yield bucket, corpus_stats if bucket == 0 else CorpusStats(corpus_stats.totals)


def add_up(plan: Plan, bucket: int, messages: Iterable[Any]) -> tuple[Part, CorpusStats] | None:
    """If the run is in error, the first bucket says why and the others give None."""
    corpus_stats, partials = CorpusStats(), RunningSum()
    for message in messages:
        if isinstance(message, CorpusStats):
            corpus_stats.add(message)
        else:
            partials.add(message)
    try:
        corpus_stats.audit.check(plan.reading)
        header = Header.of(plan.analyser, plan.reading, corpus_stats, plan.origin)
        if plan.scoring:
            Margins(header.totals, plan.scoring)
    except TermsiftError:
        if bucket == 0:
            raise
        return None
    return Part(
        bucket, TableLayout(header, plan.buckets), partials.total(header.totals.classes)
    ), corpus_stats


def by_class_range(
    plan: Plan, part: Part, corpus_stats: CorpusStats, best: ScoredPairs
) -> Iterator[tuple[int, Any]]:
    """Sends a part's best pairs to the tasks that rank them. The first part sends each its statistics too."""
    for index in range(plan.class_ranges):
        yield index, best.share(index, plan.class_ranges, part.totals)
        if part.bucket == 0:
            yield index, corpus_stats


def rank_range(scoring: Scoring, messages: Iterable[Any]) -> tuple[ScoredPairs, CorpusStats]:
    received = list(messages)
    [corpus_stats] = [message for message in received if isinstance(message, CorpusStats)]
    return rank([message for message in received if message is not corpus_stats], scoring), corpus_stats


def write_range(
    plan: Plan, scoring: Scoring, index: int, best: ScoredPairs, totals: Totals, folder: Path
) -> None:
    write_part(
        Results(totals, scoring, plan.analyser).reader([best]), folder, index, plan.result_format or ""
    )
