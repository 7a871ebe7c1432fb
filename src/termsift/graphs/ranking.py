"""What `pagerank` is asked, when an answer is close enough, and what is said of it."""

import math
from collections.abc import Collection, Set
from dataclasses import dataclass, field

from termsift.errors import TermsiftError, counted, listing
from termsift.graphs.doubts import Doubts
from termsift.graphs.findings import Findings
from termsift.graphs.names import NodeNames
from termsift.options.declaring import defaults_of
from termsift.options.own import PageRankOptions

DEFAULTS = defaults_of(PageRankOptions)
EPSILON = 2.0**-53
DIGITS = 12
# Ranks that sum to 1 move by at most this when they are rounded to those digits.
PRINTING_ERROR = 5e-12
# A step's roundings beside those of the sums over links.
OTHER_ROUNDINGS = 64


@dataclass(frozen=True)
class Ranking:
    damping: float = DEFAULTS["damping"]
    tolerance: float = DEFAULTS["tolerance"]
    iterations: int | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.damping, int | float) and 0 <= self.damping < 1):
            raise TermsiftError(f"--damping must be at least 0 and below 1, not {self.damping!r}")
        if not (isinstance(self.tolerance, int | float) and 0 < self.tolerance < math.inf):
            raise TermsiftError(f"--tolerance must be a positive number, not {self.tolerance!r}")
        if self.top == "all":  # type: ignore[comparison-overlap]
            object.__setattr__(self, "top", None)
        self.require_within_reach(0)

    def bound(self, change: float, roundings: float) -> float:
        """The L1 distance to the true vector, at most, after a power step that moved the ranks by `change`.

        A step shrinks any distance by the damping. `roundings` is the sum over nodes of rank times additions.
        """
        arithmetic = (roundings + OTHER_ROUNDINGS) * EPSILON
        return (self.damping * change + arithmetic) / (1 - self.damping) + PRINTING_ERROR

    def require_within_reach(self, roundings: float) -> None:
        """No number of steps helps once rounding alone exceeds the tolerance."""
        if self.iterations is None and self.bound(0, roundings) >= self.tolerance:
            raise self.unreachable(self.bound(0, roundings))

    def steps_from(self, bound: float) -> int:
        """How many more power steps are sure to be enough, rounding apart."""
        return math.ceil(math.log(self.tolerance / bound, self.damping)) if self.damping else 1

    def steps_at_pace(self, steps: int, bound: float) -> int:
        """How many more should be enough, if the bound goes on falling as it has in the steps so far."""
        pace = math.log(bound / self.bound(2, 0)) / steps if steps else 0
        likely = math.log(self.tolerance / bound) / pace if pace < 0 else math.inf
        return math.ceil(min(likely, self.steps_from(bound)))

    def is_done(self, steps: int, bound: float) -> bool:
        """`steps` counts the power steps so far."""
        if self.iterations is not None:
            return steps >= self.iterations
        if bound > self.tolerance and steps > 2 * max(0, self.steps_from(self.bound(2, 0))) + 20:
            raise self.unreachable(bound)
        return bound <= self.tolerance

    @property
    def extrapolates(self) -> bool:
        return self.iterations is None

    def unreachable(self, bound: float) -> TermsiftError:
        return TermsiftError(
            f"--tolerance {self.tolerance:g} cannot be reached at damping {self.damping}: "
            f"rounding keeps the error bound at {bound:.2g}; give a larger tolerance or a smaller damping"
        )


@dataclass(frozen=True)
class PageRankProblem:
    ranking: Ranking
    teleport: dict[str, float] | None = None
    names: NodeNames = field(default_factory=NodeNames)  # of the nodes that were listed
    doubts: Doubts = field(default_factory=Doubts)
    topics: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def teleports(self) -> list[dict[str, float] | None]:
        """One for each vector that is wanted. The first is the global one."""
        return [self.teleport, *self.topics.values()]

    @property
    def jump_targets(self) -> set[str]:
        return {node for teleport in self.teleports for node in teleport or ()}

    @property
    def sought(self) -> set[str]:
        """The ids of which an engine must tell whether they have a link."""
        return self.doubts.ids


@dataclass
class GraphSummary:
    nodes: int = 0
    links: int = 0
    dead_ends: int = 0
    findings: Findings = field(default_factory=Findings)
    unlinked: int = 0  # nodes without any link, if nodes were listed
    iterations: int = 0
    resumed: int = 0  # iterations taken from a checkpoint
    bound: float = 2.0  # no two distributions are farther apart

    def check(self, problem: PageRankProblem, found: Set[str], linked: Collection[str]) -> None:
        """`found` are the jump targets that the graph has, and `linked` the sought ids that have a link."""
        if self.nodes == 0:
            raise TermsiftError("the graph is empty: the input has no links and no nodes")
        problem.doubts.settle(set(linked))
        if not problem.names:  # a crawl has many such pages, and they are no sign of a wrong list
            self.unlinked = 0
        if unknown := sorted(set(problem.teleport or ()) - found):
            raise TermsiftError(
                f"--teleport names {listing(unknown, 5)}, which is not a node of the graph nor a file"
            )
        for topic, nodes in problem.topics.items():
            if unknown := sorted(nodes.keys() - found):
                raise TermsiftError(
                    f"the graph lacks {listing(unknown, 5)} of the topic {topic!r}; take those out of --topics, "
                    "add them with --nodes, or put the header topic,node above the right columns"
                )

    def notes(self) -> list[str]:
        unlinked = f"{counted(self.unlinked, 'node')} {'has' if self.unlinked == 1 else 'have'} no link"
        return [*self.findings.notes(), unlinked] if self.unlinked else self.findings.notes()

    def __str__(self) -> str:
        lines = self.findings.comments
        comments = f"; {counted(lines, 'line')} of header or comment" if lines else ""
        resumed = f" (resumed after {self.resumed})" if self.resumed else ""
        return (
            f"{self.nodes:,} nodes, {self.links:,} links, {self.dead_ends:,} dead ends; "
            f"{self.iterations:,} iterations{resumed}, L1 error at most {min(2, self.bound):.2g}{comments}"
        )
