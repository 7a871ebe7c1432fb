"""Counts a corpus, and scores or saves a table, on all cores."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from termsift.analysis import Analyser
from termsift.counting.counter import TermCounter
from termsift.counting.counts import Counts, add_counts
from termsift.counting.storage import StoredTable, TableLayout
from termsift.counting.table import Header, Table
from termsift.counting.totals import Census, Totals
from termsift.errors import TermsiftError
from termsift.filesystems import Files, is_remote
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks
from termsift.local.pagerank import rank_nodes
from termsift.local.workers import SharedStreams, map_together, run_together, usable_cores
from termsift.output.atomic import new_folder
from termsift.output.formats import write_results
from termsift.output.messages import progress
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.scoring.scorer import Scorer
from termsift.settings import Running

Result = TypeVar("Result")

BUCKETS = 64
TOKENS_PER_PART = 2_000_000


class LocalEngine:
    def __init__(self, running: Running) -> None:
        self.files = Files()
        self._workers = running.workers or usable_cores()
        self._overwrite = running.overwrite
        self._quiet = running.quiet

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census:
        _require_local([output])
        table, audit = self.table_of(corpus, analyser)
        self.save(table, output)
        return Census(table.header.totals, audit)

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, Pairs | None]:
        _require_local([folder or ""])
        table, audit = self.table_of(source, analyser)
        totals = table.header.totals
        scorer = Scorer(totals, question)
        pairs = Pairs.join(
            self.each_part("scoring", table, lambda _, counts: scorer.best_pairs(counts))
        ).best(question.most)
        if folder:
            write_results(pairs.reader(totals), folder, self._overwrite)
        return Census(totals, audit), None if folder else pairs

    def pagerank(
        self, graph: GraphInput, problem: Problem, folder: str | None
    ) -> tuple[Summary, Ranks | None]:
        _require_local([folder or "", *(source.path for source in graph.sources)])
        summary, ranks = rank_nodes(graph, problem, self._workers, self._quiet)
        ranks = ranks.best(problem.ranking.top)
        if folder:
            write_results(ranks.reader(problem.names), folder, self._overwrite)
        return summary, None if folder else ranks

    def table_of(self, corpus: Corpus | StoredTable, analyser: Analyser) -> tuple[Table, Audit]:
        if isinstance(corpus, StoredTable):
            return corpus.table(), Audit()
        _require_local(source.path for source in corpus.sources)
        chunks = SharedStreams(corpus.streams())
        audit = Audit()
        flushed: list[list[Counts]] = []
        lock = threading.Lock()

        def work(stop: threading.Event) -> Totals:
            counter = TermCounter(analyser)
            for chunk in chunks:
                batches = chunk.parse()
                with lock:
                    advance(chunk.size)
                    for batch in batches:
                        audit.add(batch.audit)
                if audit.bad > corpus.reading.skip_bad:
                    stop.set()
                if stop.is_set():
                    return counter.totals
                for batch in batches:
                    counter.add(batch)
                    if counter.full:
                        flushed.append(counter.flush(BUCKETS))
            if counter.totals.tokens:
                flushed.append(counter.flush(BUCKETS))
            return counter.totals

        totals = Totals()
        with progress("counting", corpus.size, self._quiet) as advance:
            shares = (
                [work(threading.Event())] if corpus.bound_to_thread else run_together(work, self._workers)
            )
        for share in shares:
            totals.add(share)
        audit.check(corpus.reading)
        return Table(Header.of(analyser, corpus.reading, totals), _parts(flushed, totals)), audit

    def save(self, table: Table, output: str) -> None:
        layout = TableLayout(table.header, len(table.parts))
        with new_folder(output, self._overwrite) as folder:
            self.each_part("writing", table, lambda index, counts: layout.write_part(index, counts, folder))
            layout.write_marker(folder)

    def each_part(self, title: str, table: Table, function: Callable[[int, Counts], Result]) -> list[Result]:
        lock = threading.Lock()

        def work(index: int) -> Result:
            result = function(index, table.parts[index]())
            with lock:
                advance(1)
            return result

        with progress(title, len(table.parts), self._quiet) as advance:
            return map_together(work, range(len(table.parts)), self._workers)


def _require_local(paths: Iterable[str]) -> None:
    for path in filter(is_remote, paths):
        raise TermsiftError(f"{path} is not on this machine; choose a cluster with --engine")


def _parts(flushed: Sequence[list[Counts]], totals: Totals) -> list[Callable[[], Counts]]:
    """Joins neighbouring buckets for a small corpus. The number of workers has no say in it."""
    step = BUCKETS
    while step > 1 and totals.tokens * step > TOKENS_PER_PART * BUCKETS:
        step //= 2
    classes = totals.classes
    return [
        partial(
            add_counts, [counts for buckets in flushed for counts in buckets[start : start + step]], classes
        )
        for start in range(0, BUCKETS, step)
    ]
