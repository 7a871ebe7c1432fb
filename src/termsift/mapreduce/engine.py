"""What the rest of termsift knows of engines. Only `api` picks one."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from termsift.analysis.analyser import Analyser
from termsift.mapreduce.budget import Budget
from termsift.mapreduce.stages import Part
from termsift.reading.corpus import Corpus, Prepared
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.storage.storage import Storage
from termsift.table.table import Table
from termsift.table.totals import CorpusStats

if TYPE_CHECKING:  # a short score need not wait for them
    from termsift.graphs.graph_input import GraphInput
    from termsift.graphs.ranking import GraphSummary, PageRankProblem
    from termsift.graphs.ranks import Ranks
    from termsift.mapreduce.shuffling import CorpusJob

Result = TypeVar("Result")
Ranker = Callable[[Scoring], Iterable[ScoredPairs]]


class Application(NamedTuple):
    """As a cluster knows a job."""

    id: str
    url: str | None

    def __str__(self) -> str:
        return f"running as {self.id}" + (f"; follow it at {self.url}" if self.url else "")


class PartRunner(Protocol):
    """Runs stages over a table's parts, for what is built on a table: vocabularies, models and reports."""

    budget: Budget  # of this machine

    def map_parts(
        self,
        title: str,
        table: Table,
        function: Callable[[Part], Result],
        combine: Callable[[Sequence[Result]], Result] | None = None,
    ) -> list[Result]:
        """The results in order. With `combine`, those of any parts may be joined to one on the way.

        A cluster gets both functions by pickle, and its tasks share no memory.
        """

    def ranked_pairs(self, table: Table, scoring: Scoring) -> Iterable[ScoredPairs]:
        """In order, in one or more groups."""


class Engine(PartRunner, Protocol):
    """Runs whole jobs."""

    storage: Storage
    applications: list[Application]

    @property
    def task_memory(self) -> int:
        """Of one worker here, or of one task on a cluster."""

    def shuffled(self, corpus: Corpus, analyser: Analyser, job: "CorpusJob") -> Prepared:
        """The documents stay where they were made, until the command ends."""

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats: ...

    def table_of(self, source: Corpus | Table, analyser: Analyser) -> tuple[Table, CorpusStats]:
        """It stays where it was counted, until the command ends."""

    def score(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, Iterable[ScoredPairs] | None]:
        """Gives the ranked pairs, or writes them as parts in `folder`."""

    def ranker(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring
    ) -> tuple[CorpusStats, Ranker]:
        """The function answers that question for any classes and any `top`, without reading the input again."""

    def merged(self, plus: Sequence[Table], minus: Sequence[Table], allow_overlap: bool) -> Table:
        """Its parts are added up when they are needed."""

    def save(self, table: Table, output: str) -> None: ...

    def pagerank(
        self, graph: "GraphInput", problem: "PageRankProblem", folder: str | None
    ) -> "tuple[GraphSummary, list[Ranks] | None]":
        """Gives the ranks in order, of each topic if there are any, or writes them as parts in `folder`."""
