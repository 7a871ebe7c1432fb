"""What Hadoop and Spark do alike. Each adds how it counts a corpus, and how it runs a job over a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from termsift.analysis.analyser import Analyser
from termsift.mapreduce import ranking, stages
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.dividing import Divider, Work
from termsift.mapreduce.engine import Application, Ranker
from termsift.mapreduce.parts import Combine, TableJob, answer_parts, write_parts
from termsift.mapreduce.plan import TASK_MEMORY
from termsift.mapreduce.sizing import USUAL_TASK, Sizing, buckets_for
from termsift.mapreduce.stages import Part
from termsift.output.formats import format_of, write_results
from termsift.reading.corpus import Corpus
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.settings import Execution
from termsift.storage.storage import Storage
from termsift.storage.workspace import Workspace
from termsift.table.headers import merged_header
from termsift.table.regrouped import underlying
from termsift.table.stored import StoredTable
from termsift.table.sums import SumOfTables
from termsift.table.table import Table
from termsift.table.totals import CorpusStats

Result = TypeVar("Result")

MANY_PAIRS = 1 << 20  # more are sorted by many tasks
BYTES_PER_PAIR = 256  # of a task's size, while it sorts
BYTES_PER_TOKEN = 7


class ClusterEngine(ExitStack, ABC):
    """What it leaves in the cluster for later jobs goes when it is closed."""

    def __init__(self, execution: Execution, storage: Storage) -> None:
        super().__init__()
        self.execution, self.storage, self.budget = execution, storage, Budget.of(execution)
        self.applications: list[Application] = []
        self._shared: dict[str, StoredTable] = {}

    @property
    def task_memory(self) -> int:
        return self.execution.memory or TASK_MEMORY

    @abstractmethod
    def _table_of_corpus(self, corpus: Corpus, analyser: Analyser) -> tuple[Table, CorpusStats]: ...

    @abstractmethod
    def divider(self, workspace: Workspace) -> Divider: ...

    @abstractmethod
    def sizing(self, work: Work, analyser: Analyser) -> Sizing: ...

    @abstractmethod
    def table_tasks(self, table: Table, buckets: range) -> list[range]: ...

    @abstractmethod
    def _score_corpus(
        self, corpus: Corpus, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, list[ScoredPairs] | None]:
        """Counts and scores in one job, with no table kept between."""

    @abstractmethod
    def _run_on(self, table: Table, buckets: range, job: TableJob, output: str | None = None) -> list[Any]:
        """Gives the job's last messages in the order of their keys. Its files become `output`."""

    @abstractmethod
    def _is_small(self, corpus: Corpus) -> bool:
        """Whether one more job would cost more than it can gain."""

    @abstractmethod
    def _least_ranges(self) -> int:
        """Of a sort."""

    def table_of(self, source: Corpus | Table, analyser: Analyser) -> tuple[Table, CorpusStats]:
        if isinstance(source, Corpus):
            return self._table_of_corpus(source, analyser)
        return source, CorpusStats(source.header.totals)

    def score(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, Iterable[ScoredPairs] | None]:
        if isinstance(source, Corpus) and (not has_many_pairs(scoring, classes=2) or self._is_small(source)):
            return self._score_corpus(source, analyser, scoring, folder)
        table, corpus_stats = self.table_of(source, analyser)
        if folder is None:
            return corpus_stats, self.ranked_pairs(table, scoring)
        if has_many_pairs(scoring, len(table.header.totals.class_documents)):
            self._run_on(table, _all_of(table), self._sorting(table, scoring, format_of(folder)), folder)
        else:
            rows = Results(corpus_stats.totals, scoring, analyser).reader(self.ranked_pairs(table, scoring))
            write_results(rows, folder, self.storage, self.execution.overwrite)
        return corpus_stats, None

    def ranker(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring
    ) -> tuple[CorpusStats, Ranker]:
        table, corpus_stats = self.table_of(source, analyser)
        return corpus_stats, partial(self.ranked_pairs, table)

    def ranked_pairs(self, table: Table, scoring: Scoring) -> list[ScoredPairs]:
        Margins(table.header.totals, scoring)  # so that a wrong question is refused before any job
        if has_many_pairs(scoring, len(table.header.totals.class_documents)):
            return [
                each.pairs
                for each in self._run_on(table, _all_of(table), self._sorting(table, scoring, None))
            ]
        best = partial(stages.best_of, scoring.top_k)
        return [best(self.map_parts("scoring", table, partial(stages.score, scoring=scoring), best))]

    def map_parts(
        self,
        title: str,
        table: Table,
        function: Callable[[Part], Result],
        combine: Combine | None = None,
        some: slice = slice(None),
    ) -> list[Result]:
        job = TableJob(partial(answer_parts, function, combine))
        return [answer.value for answer in self._run_on(table, _all_of(table)[some], job)]

    def merged(self, plus: Sequence[Table], minus: Sequence[Table], allow_overlap: bool) -> Table:
        header = merged_header(plus, minus, allow_overlap)
        expected = buckets_for(header.totals.tokens * BYTES_PER_TOKEN, header.analyser.ngrams[1])
        buckets = max(expected, *(len(table.parts) for table in (*plus, *minus)))
        return SumOfTables(header, cast(list[StoredTable], plus), cast(list[StoredTable], minus), buckets)

    def save(self, table: Table, output: str) -> None:
        self._run_on(table, _all_of(table), TableJob(write_parts), output)

    def _sorting(self, table: Table, scoring: Scoring, suffix: str | None) -> TableJob:
        header, pairs_per_range = table.header, (self.execution.task_size or USUAL_TASK) // BYTES_PER_PAIR
        Margins(header.totals, scoring)  # so that a wrong question is refused before any job
        sample = partial(ranking.sampled_cuts, scoring, max(1, pairs_per_range), self._least_ranges())
        [cuts] = self.map_parts("sampling", table, sample, some=slice(1))
        reducer = partial(
            ranking.finish_range, scoring, Results(header.totals, scoring, header.analyser), suffix
        )
        return TableJob(partial(ranking.score_to_ranges, scoring, cuts), reducer, len(cuts) + 1)

    def _as_tasks_see(self, table: Table, workspace: Workspace) -> Table:
        """A local table is sent once, however many jobs read it."""
        if isinstance(table, SumOfTables):
            plus, minus = (
                [self._share(each, workspace) for each in own] for own in (table.plus, table.minus)
            )
            return replace(table, plus=plus, minus=minus)
        return self._share(table, workspace) if isinstance(table, StoredTable) else table

    def _share(self, table: StoredTable, workspace: Workspace) -> StoredTable:
        if table.folder not in self._shared:
            folder = workspace.share(table.folder)
            self._shared[table.folder] = replace(table, folder=folder, storage=self.storage)
        return self._shared[table.folder]


def stored_size(table: Table) -> int:
    table = underlying(table)
    return table.size if isinstance(table, StoredTable | SumOfTables) else 0


def _all_of(table: Table) -> range:
    return range(len(table.parts))


def has_many_pairs(scoring: Scoring, classes: int) -> bool:
    is_open = scoring.terms is None or bool(scoring.terms.patterns)
    return is_open and (scoring.top_k is None or scoring.top_k * classes > MANY_PAIRS)
