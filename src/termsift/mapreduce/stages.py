"""The stages from documents to scores. Every engine runs these, and only moves their results between them.

    count    a split's documents          ->  a partial table for each range of terms
    add up   a range's partial tables     ->  parts of the count table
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
from termsift.mapreduce.sums import MOST_SPILLED, RangeSum, SpilledBuckets
from termsift.mapreduce.wire import Share, pack_totals
from termsift.reading.batch import Batch
from termsift.reading.scan import Scan
from termsift.scoring.bounds import Bounds
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.scorer import Scorer
from termsift.scoring.stratified import StratifiedScorer
from termsift.table.counts import Counts, overlapping, sum_of
from termsift.table.large_groups import counts_with_whole_groups, totals_with_whole_groups
from termsift.table.stored import TableLayout
from termsift.table.table import Header
from termsift.table.totals import CorpusStats, Totals

Keyed = Iterator[tuple[int, Any]]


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
    if scoring.within is not None:
        return StratifiedScorer(part.totals, scoring).best_pairs(part.counts)
    return Scorer(part.totals, scoring).best_pairs(part.counts, bounds)


def rank(groups: Sequence[ScoredPairs], scoring: Scoring) -> ScoredPairs:
    return ScoredPairs.join(groups).best(scoring.top_k)


def best_of(top_k: int | None, groups: Sequence[ScoredPairs]) -> ScoredPairs:
    """As `rank`, without the terms of the other pairs, so that the result is small to send."""
    return ScoredPairs.join(groups).best(top_k).subset()


def count_split(plan: Plan, batches: Iterable[Batch]) -> Iterator[tuple[int, Share]]:
    """Sends each reducer one message: the partial table of its terms, and the totals that its 2x2 tables need."""
    scan = Scan(plan.reading, WordCounter(plan.analyser))
    counter = TermCounter(plan.analyser, plan.reading, plan.memory)
    spilled = SpilledBuckets(min(plan.reducers, MOST_SPILLED))
    for batch in scan.documents(batches):
        counter.add(batch)
        if counter.full:
            spilled.put(_flushed(counter, spilled.buckets))
    counter.totals.note_left_out(scan.audit)
    classes = counter.totals.classes
    if spilled:
        spilled.put(_flushed(counter, spilled.buckets))
        tables = spilled.totals(plan.reducers, classes)
    else:
        flushed = enumerate(counter.flush(plan.reducers))
        tables = ((reducer, sum_of((load() for load in own), classes)) for reducer, own in flushed)
    totals = pack_totals(counter.totals)
    for reducer, counts in tables:
        yield reducer, Share.of(counts, totals, scan.audit if reducer == 0 else None)


def _flushed(counter: TermCounter, buckets: int) -> Iterator[tuple[int, Counts]]:
    return ((bucket, load()) for bucket, loaders in enumerate(counter.flush(buckets)) for load in loaders)


def add_up(plan: Plan, reducer: int, messages: Iterable[Any]) -> Iterator[tuple[Part, CorpusStats]]:
    """The reducer's parts. If the run is in error, the first reducer says why and the others give nothing."""
    buckets = overlapping(range(reducer, reducer + 1), plan.reducers, plan.buckets)
    corpus_stats, sums = CorpusStats(), RangeSum(plan.buckets, buckets, plan.memory)
    for message in messages:
        for content in message.contents() if isinstance(message, Share) else [message]:
            if isinstance(content, CorpusStats):
                corpus_stats.add(content)
            else:
                sums.add(content)
    classes = corpus_stats.totals.classes  # as counted, with one for each large group
    corpus_stats.totals = totals_with_whole_groups(corpus_stats.totals)
    try:
        corpus_stats.audit.check(plan.reading)
        header = Header.of(plan.analyser, plan.reading, corpus_stats, plan.origin)
        if plan.scoring:
            Margins(header.totals, plan.scoring)  # refuses what the totals cannot answer
    except TermsiftError:
        if reducer == 0:
            raise
        return
    layout = TableLayout(header, plan.buckets)
    whole_classes = header.totals.classes
    for bucket, counts in sums.totals(classes):
        yield Part(bucket, layout, counts_with_whole_groups(counts, whole_classes)), corpus_stats
