"""Counts a corpus, and scores or saves a table, on all cores and within a budget of memory."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import TypeVar

from termsift.analysis import Analyser
from termsift.counting.counter import TermCounter
from termsift.counting.counts import Counts
from termsift.counting.storage import StoredTable, TableLayout
from termsift.counting.table import Header, Table
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import Files, is_remote
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks
from termsift.local.pagerank import rank_nodes
from termsift.local.partials import MOST_PARTS, Partials, default_memory, parts_for
from termsift.local.sorting import BYTES_PER_PAIR, SortedRuns
from termsift.local.workers import SharedStreams, map_together, run_together, usable_cores
from termsift.output.atomic import new_folder
from termsift.output.formats import write_results
from termsift.output.messages import progress
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.scoring.results import Results
from termsift.scoring.scorer import Scorer
from termsift.settings import Running

Result = TypeVar("Result")

INTERPRETER = 100 << 20  # Python and its libraries
LEAST_PER_WORKER = 150 << 20
# A counter needs this much less than its share, because flushing it copies it.
COUNTING_SHARE = 0.7


class LocalEngine:
    def __init__(self, running: Running) -> None:
        self.files = Files()
        self.running = running
        budget = running.memory or default_memory()
        self.memory = max(budget - INTERPRETER, budget // 4)
        self.workers = running.workers or max(1, min(usable_cores(), self.memory // LEAST_PER_WORKER))

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census:
        require_local([output])
        table, audit = self.table_of(corpus, analyser)
        self.save(table, output)
        return Census(table.header.totals, audit)

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, Iterable[Pairs] | None]:
        require_local([folder or ""])
        table, audit = self.table_of(source, analyser)
        totals = table.header.totals
        ranked = self.ranked_pairs(table, question)
        if folder:
            write_results(Results(totals, question, analyser).reader(ranked), folder, self.running.overwrite)
        return Census(totals, audit), None if folder else ranked

    def pagerank(
        self, graph: GraphInput, problem: Problem, folder: str | None
    ) -> tuple[Summary, Ranks | None]:
        require_local([folder or "", *(source.path for source in graph.sources)])
        if self.running.memory:
            raise TermsiftError(
                "the local engine holds a graph in memory; leave out --memory, or give --engine spark"
            )
        summary, ranks = rank_nodes(graph, problem, self.workers, self.running.quiet)
        ranks = ranks.best(problem.ranking.top)
        if folder:
            write_results(ranks.reader(problem.names), folder, self.running.overwrite)
        return summary, None if folder else ranks

    def table_of(self, corpus: Corpus | StoredTable, analyser: Analyser) -> tuple[Table, Audit]:
        if isinstance(corpus, StoredTable):
            return corpus.table(), Audit()
        require_local(source.path for source in corpus.sources)
        partials, census = Partials(self.running.temp_dir, self.memory // self.workers), Census()
        counters = self._fill_counters(corpus, analyser, partials, census.audit)
        for counter in counters:
            census.totals.add(counter.totals)
        census.audit.check(corpus.reading)
        header = Header.of(analyser, corpus.reading, census, corpus.origin)
        parts, classes = parts_for(census.totals.tokens), census.totals.classes
        parts = min(parts, _spill_buckets(corpus, analyser)) if partials.spilled else parts
        spill = partials.spilled or sum(counter.bytes for counter in counters) > self.memory // 2
        map_together(lambda counter: _flush(counter, partials, parts, spill), counters, self.workers)
        return Table(
            header, [partial(partials.part, index, parts, classes) for index in range(parts)]
        ), census.audit

    def _fill_counters(
        self, corpus: Corpus, analyser: Analyser, partials: Partials, audit: Audit
    ) -> list[TermCounter]:
        chunks = SharedStreams(corpus.streams())
        lock = threading.Lock()

        def work(stop: threading.Event) -> TermCounter:
            counter = TermCounter(analyser, corpus.reading, self.memory * COUNTING_SHARE / self.workers)
            for chunk in chunks:
                batches = chunk.parse()
                with lock:
                    advance(chunk.size)
                    for batch in batches:
                        audit.add(batch.audit)
                if audit.bad > corpus.reading.skip_bad:
                    stop.set()
                if stop.is_set():
                    break
                for batch in batches:
                    counter.add(batch)
                    if counter.full:
                        _flush(counter, partials, _spill_buckets(corpus, analyser), spill=True)
            return counter

        with progress("counting", corpus.size, self.running.quiet) as advance:
            return [work(threading.Event())] if corpus.bound_to_thread else run_together(work, self.workers)

    def ranked_pairs(self, table: Table, question: Question) -> Iterable[Pairs]:
        """In order, in one or more groups."""
        totals = table.header.totals
        scorer = Scorer(totals, question)
        most_pairs = len(totals.class_documents) * len(table.parts) * (question.most or totals.tokens)
        if question.direction == "positive":
            most_pairs = min(most_pairs, totals.class_tokens.total())
        if most_pairs * BYTES_PER_PAIR <= self.memory // 2:
            return [self._contenders(table, scorer).best(question.most)]
        runs = SortedRuns(len(table.parts), self.memory // 2, self.running.temp_dir)
        pieces = self.each_part("scoring", table, lambda _, counts: runs.spill(scorer.best_pairs(counts)))
        return runs.merge(list(chain.from_iterable(pieces)))

    def _contenders(self, table: Table, scorer: Scorer) -> Pairs:
        """The first parts show how strong a pair must be, and most cells of the others need no score."""
        cut = len(table.parts) // 8
        first = self.each_part("scoring", table, lambda _, counts: scorer.best_pairs(counts), slice(cut))
        least = scorer.least_n11(first)
        rest = self.each_part(
            "scoring", table, lambda _, counts: scorer.best_pairs(counts, least), slice(cut, None)
        )
        return Pairs.join(first + rest)

    def save(self, table: Table, output: str) -> None:
        layout = TableLayout(table.header, len(table.parts))
        with new_folder(output, self.running.overwrite) as folder:
            self.each_part("writing", table, lambda index, counts: layout.write_part(index, counts, folder))
            layout.write_marker(folder)

    def require_memory(self, what: str, needed: int, advice: str) -> None:
        if needed > self.memory:
            raise TermsiftError(f"{what} would need about {(needed + INTERPRETER) >> 20:,} MB; {advice}")

    def each_part(
        self, title: str, table: Table, function: Callable[[int, Counts], Result], some: slice = slice(None)
    ) -> list[Result]:
        lock, indices = threading.Lock(), range(len(table.parts))[some]

        def work(index: int) -> Result:
            result = function(index, table.parts[index]())
            with lock:
                advance(1)
            return result

        with progress(title, len(indices), self.running.quiet) as advance:
            return map_together(work, indices, self.workers)


def require_local(paths: Iterable[str]) -> None:
    for path in filter(is_remote, paths):
        raise TermsiftError(f"{path} is not on this machine; choose a cluster with --engine")


def _spill_buckets(corpus: Corpus, analyser: Analyser) -> int:
    """As many as the table can have parts, since each costs time at every spill. A word takes two bytes."""
    packed = any(source.compression or source.format == "parquet" for source in corpus.sources)
    if packed or analyser.token_pattern or not (corpus.sources and corpus.size):
        return MOST_PARTS
    shortest, longest = analyser.ngrams
    return parts_for(corpus.size // 2 * (longest - shortest + 1) * len(analyser.fields or [None]))


def _flush(counter: TermCounter, partials: Partials, buckets: int, spill: bool) -> None:
    for bucket, counts in enumerate(counter.flush(buckets)):
        partials.add(counts, bucket, buckets, spill)
