"""What the rest of termsift knows of engines. Only `api` picks one."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

from termsift.analysis.analyser import Analyser
from termsift.mapreduce.stages import Part
from termsift.reading.corpus import Corpus
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.storage.storage import Storage
from termsift.table.stored import StoredTable
from termsift.table.table import Table
from termsift.table.totals import CorpusStats

if TYPE_CHECKING:  # a short score need not wait for them
    from termsift.graphs.graph_input import GraphInput
    from termsift.graphs.ranking import GraphSummary, PageRankProblem
    from termsift.graphs.ranks import Ranks

Result = TypeVar("Result")


class Engine(Protocol):
    """Runs whole jobs."""

    storage: Storage

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats: ...

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, Iterable[ScoredPairs] | None]:
        """Gives the ranked pairs, or writes them as parts in `folder`."""

    def pagerank(
        self, graph: "GraphInput", problem: "PageRankProblem", folder: str | None
    ) -> "tuple[GraphSummary, Ranks | None]":
        """Gives the ranks in order, or writes them as parts in `folder`."""


class PartRunner(Protocol):
    """Runs stages over a table's parts, for what is built on a table: vocabularies, models and reports."""

    workers: int

    def map_parts(self, title: str, table: Table, function: Callable[[Part], Result]) -> list[Result]: ...

    def ranked_pairs(self, table: Table, scoring: Scoring) -> Iterable[ScoredPairs]:
        """In order, in one or more groups."""

    def require_memory(self, what: str, needed: int, advice: str) -> None:
        """Refuses to go on if `needed` bytes would pass the budget."""
