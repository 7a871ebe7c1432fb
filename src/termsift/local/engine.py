"""Counts a corpus, and scores or saves a table, on all cores and within a budget of memory."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, TypeVar

from termsift.analysis import Analyser
from termsift.analysis.encoder import WordCounter
from termsift.errors import TermsiftError
from termsift.local.partials import Partials, parts_of_sum
from termsift.local.pruning import best_ngrams, can_prune
from termsift.local.sorting import BYTES_PER_PAIR, SortedRuns
from termsift.local.spool import WordSpool
from termsift.mapreduce import stages
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.counter import TermCounter
from termsift.mapreduce.engine import Application, Ranker
from termsift.mapreduce.stages import Part
from termsift.output.formats import write_results
from termsift.output.messages import progress
from termsift.reading.corpus import Corpus, Prepared
from termsift.reading.scan import Scan
from termsift.scoring.bounds import bounds_after, is_bounded
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.settings import Execution
from termsift.storage.storage import Storage
from termsift.table.large_groups import totals_with_whole_groups
from termsift.table.stored import TableLayout
from termsift.table.table import Header, MemoryTable, Table
from termsift.table.totals import CorpusStats
from termsift.threads import map_together

if TYPE_CHECKING:  # a short score need not wait for them
    from termsift.graphs.graph_input import GraphInput
    from termsift.graphs.ranking import GraphSummary, PageRankProblem
    from termsift.graphs.ranks import Ranks
    from termsift.mapreduce.shuffling import CorpusJob

Result = TypeVar("Result")


class LocalEngine:
    def __init__(self, execution: Execution, storage: Storage) -> None:
        self.storage, self.execution, self.budget = storage, execution, Budget.of(execution)
        self.memory, self.workers = self.budget.memory, self.budget.workers
        self.applications: list[Application] = []

    @property
    def task_memory(self) -> int:
        return self.budget.per_worker

    def shuffled(self, corpus: Corpus, analyser: Analyser, job: "CorpusJob") -> Prepared:
        from termsift.local.shuffling import shuffled

        return shuffled(corpus, analyser, job, self.budget, self.execution.quiet)

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats:
        table, corpus_stats = self.table_of(corpus, analyser, for_saving=True)
        self.save(table, output)
        return corpus_stats

    def score(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, Iterable[ScoredPairs] | None]:
        corpus_stats, rank = self.ranker(source, analyser, scoring)
        ranked = rank(scoring)
        if folder:
            results = Results(corpus_stats.totals, scoring, analyser).reader(ranked)
            write_results(results, folder, self.storage, self.execution.overwrite)
        return corpus_stats, None if folder else ranked

    def ranker(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring
    ) -> tuple[CorpusStats, Ranker]:
        if not (isinstance(source, Corpus) and can_prune(analyser, scoring)):
            table, corpus_stats = self.table_of(source, analyser)
            return corpus_stats, partial(self.ranked_pairs, table)
        spool = WordSpool(analyser, source.reading, self.budget)
        header, corpus_stats = self._scanned(source, analyser, spool, spool.close_volume)
        return corpus_stats, lambda asked: best_ngrams(spool, header, asked, self, self.budget)

    def pagerank(
        self, graph: "GraphInput", problem: "PageRankProblem", folder: str | None
    ) -> "tuple[GraphSummary, list[Ranks] | None]":
        if self.execution.memory:
            raise TermsiftError(
                "the local engine holds a graph in memory; leave out --memory, or give --engine spark"
            )
        # Late, as a short score need not wait for them.
        from termsift.graphs.ranks import rows_of
        from termsift.local.pagerank import rank_nodes

        summary, ranks = rank_nodes(graph, problem, self.workers, self.execution.quiet)
        if folder:
            write_results(rows_of(ranks, problem), folder, self.storage, self.execution.overwrite)
        return summary, None if folder else ranks

    def table_of(
        self, source: Corpus | Table, analyser: Analyser, for_saving: bool = False
    ) -> tuple[Table, CorpusStats]:
        if not isinstance(source, Corpus):
            return source, CorpusStats(source.header.totals)
        partials = Partials(self.budget, for_saving)
        counter = TermCounter(analyser, source.reading, self.budget.for_counting)
        header, corpus_stats = self._scanned(source, analyser, counter, partial(partials.spill, counter))
        return partials.table(header, counter.totals.classes, counter), corpus_stats

    def _scanned(
        self,
        corpus: Corpus,
        analyser: Analyser,
        counter: "TermCounter | WordSpool",
        empty: Callable[[], None],
    ) -> tuple[Header, CorpusStats]:
        with progress("counting", corpus.size, self.execution.quiet) as advance:
            scan = Scan(corpus.reading, WordCounter(analyser), advance)
            scan.in_any_order(corpus, counter, empty, self.workers)
        counter.totals.note_left_out(scan.audit)
        corpus_stats = CorpusStats(totals_with_whole_groups(counter.totals), scan.audit)
        return Header.of(analyser, corpus.reading, corpus_stats, corpus.origin), corpus_stats

    def ranked_pairs(self, table: Table, scoring: Scoring) -> Iterable[ScoredPairs]:
        totals, parts = table.header.totals, len(table.parts)
        classes = len(totals.class_documents)
        most_pairs = classes * (scoring.top_k or totals.tokens)  # of a part, and of the result
        if scoring.direction == "positive" or not scoring.top_k:  # every pair then has a cell
            most_pairs = min(most_pairs, totals.class_tokens.total())
        parts_at_once = self.memory // 2 // (BYTES_PER_PAIR * max(1, most_pairs))
        if parts_at_once >= 2:
            return [self._best_pairs(table, scoring, parts_at_once if scoring.top_k else parts)]
        runs = SortedRuns(parts, self.memory // 2, self.budget.temp_dir)
        pieces = self.map_parts("scoring", table, lambda part: runs.spill(stages.score(part, scoring)))
        return runs.merge(list(chain.from_iterable(pieces)))

    def _best_pairs(self, table: Table, scoring: Scoring, parts_at_once: int) -> ScoredPairs:
        """The first parts show how strong a pair must be, and most cells of the others need no score."""
        parts = len(table.parts)
        first = min(parts_at_once, max(1, parts // 8)) if is_bounded(scoring) else parts_at_once
        best = ScoredPairs.join([])
        for start, end in pairwise([0, *range(first, parts, parts_at_once), parts]):
            bounds = bounds_after([best], table.header.totals, scoring) if start else None
            score = partial(stages.score, scoring=scoring, bounds=bounds)
            best = stages.rank(
                [best.subset(), *self.map_parts("scoring", table, score, some=slice(start, end))], scoring
            )
        return best

    def save(self, table: Table, output: str) -> None:
        if (parts := parts_of_sum([table], self.workers)) != len(table.parts):
            loaders = Partials.of([table], self.budget).parts(parts, table.header.totals.classes)
            table = MemoryTable(table.header, loaders)
        with self.storage.publish(output, self.execution.overwrite) as draft:
            self.map_parts("writing", table, partial(stages.write, folder=draft.folder()))

    def merged(self, plus: Sequence[Table], minus: Sequence[Table], allow_overlap: bool) -> MemoryTable:
        from termsift.local.merging import merged

        return merged(self.budget, plus, minus, allow_overlap)

    def map_parts(
        self,
        title: str,
        table: Table,
        function: Callable[[Part], Result],
        combine: Callable[[Sequence[Result]], Result] | None = None,
        some: slice = slice(None),
    ) -> list[Result]:
        loaders, lock = table.parts, threading.Lock()
        layout, buckets = TableLayout(table.header, len(loaders)), range(len(loaders))[some]
        results: dict[int, Result] = {}

        def work(bucket: int) -> None:
            result = function(Part(bucket, layout, loaders[bucket]()))
            with lock:
                results[0 if combine else bucket] = (
                    combine([*results.values(), result]) if combine else result
                )
                advance(1)

        table.expect(buckets)
        with progress(title, len(buckets), self.execution.quiet) as advance:
            map_together(work, buckets, self.workers)
        return [results[bucket] for bucket in sorted(results)]
