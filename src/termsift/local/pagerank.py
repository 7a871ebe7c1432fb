"""PageRank on one machine.

Gauss-Seidel sweeps with extrapolation come close in about a quarter of the power method's passes. Plain
power steps follow, and the error bound rests on those alone.
"""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, aligned
from termsift.graphs.extrapolation import mixing_weights
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem, Ranking
from termsift.graphs.ranks import Ranks, ranks_of
from termsift.graphs.spellings import refuse_invisible_differences
from termsift.graphs.step import jumping_rank
from termsift.graphs.vectors import InLinks, Teleports, in_widths, places_of
from termsift.local.graph import Graph, load_graph
from termsift.output.iterations import watching
from termsift.threads import map_together

# Each power step moves the ranks less than the last, so this many without a new least move show only rounding.
PATIENCE = 100


def rank_nodes(
    source: GraphInput, problem: PageRankProblem, workers: int, quiet: bool
) -> tuple[GraphSummary, list[Ranks]]:
    summary, ranks = _solved(load_graph(source, problem.names.ids, workers), problem, workers, quiet)
    # The links are gone by now, and sorting takes their memory.
    return summary, map_together(lambda each: each.best(problem.ranking.top), ranks, workers)


def _solved(
    graph: Graph, problem: PageRankProblem, workers: int, quiet: bool
) -> tuple[GraphSummary, list[Ranks]]:
    ranking = problem.ranking
    nodes, places = len(graph.nodes), places_of(graph.nodes, problem.jump_targets)
    summary = GraphSummary(
        nodes, graph.links, int(np.count_nonzero(graph.out_weights == 0)), graph.findings, bound=0
    )
    has_link = graph.has_link() if problem.names or problem.sought else np.zeros(0, bool)
    summary.unlinked = len(has_link) - int(np.count_nonzero(has_link))
    sought = places_of(graph.nodes, problem.sought)
    summary.check(problem, places.keys(), [node for node, place in sought.items() if has_link[place]])
    refuse_invisible_differences(graph.nodes)
    map_together(lambda each: _kernel.prepare_sweeps(each[1], each[0], nodes), graph.ranges, workers)

    vectors: dict[int, Array] = {}
    for numbers in in_widths(len(problem.teleports)):
        teleports = Teleports.of([problem.teleports[number] for number in numbers], places, nodes)
        solver = Solver(graph, ranking, teleports, workers)
        with watching(ranking, quiet) as show:
            iterations, bound = 0, 2.0
            for iterations, bound in enumerate(solver.passes(), 1):
                show(iterations, bound)
        summary.iterations, summary.bound = max(summary.iterations, iterations), max(summary.bound, bound)
        vectors |= zip(numbers, solver.ranks(), strict=True)
    return summary, ranks_of(graph.nodes, list(vectors.values()))


class Solver:
    """Finds some vectors side by side, with one pass over the links for all. Those must be prepared for sweeps.

    A state has each node's share in each vector: its rank over its outgoing weight. A sweep makes the next state.
    """

    def __init__(self, graph: Graph, ranking: Ranking, teleports: Teleports, workers: int) -> None:
        self._graph, self._ranking, self._teleports, self._workers = graph, ranking, teleports, workers
        nodes = len(graph.nodes)
        self._some = np.append(teleports.some, nodes)
        self._dead_ends = np.flatnonzero(graph.out_weights == 0)
        self._weights = (graph.out_weights + (graph.out_weights == 0))[:, None]
        self._states = aligned((_kernel.MOVES + 1, nodes, len(teleports.for_all)))
        self._last = 0

    def passes(self) -> Iterator[float]:
        """Gives the bound after each. After a sweep it is only what a power step should then prove."""
        ranking, scale, steps, bound = self._ranking, np.ones(len(self._teleports.for_all)), 0, 2.0
        if ranking.extrapolates:
            scale = yield from self._sweeps()
        else:
            self._states[0] = 1 / len(self._weights) / self._weights
        least, stalled = np.inf, 0
        while not ranking.is_done(steps, bound):
            bound, steps, scale = self._take_step(scale), steps + 1, np.ones_like(scale)
            least, stalled = min(least, bound), 0 if bound < least else stalled + 1
            if stalled > PATIENCE and ranking.iterations is None and bound > ranking.tolerance:
                raise ranking.unreachable(bound)
            yield bound

    def ranks(self) -> Array:
        """A row for each vector."""
        shares = self._states[self._last]
        ranks = np.empty(shares.shape[::-1])

        def turn(own: slice) -> None:
            ranks[:, own] = (shares[own] * self._weights[own]).T

        self._by_nodes(turn)
        return ranks

    def _sweeps(self) -> Generator[float, None, Array]:
        """Until one power step should prove the bound. Returns what the ranks must be multiplied by to add up to 1."""
        ranking, teleports, states = self._ranking, self._teleports, self._states
        # From the teleport's own nodes, those that it cannot reach stay at exactly 0.
        self._by_nodes(lambda own: np.divide(teleports.for_all, self._weights[own], out=states[0, own]))
        states[0, teleports.some] += teleports.for_some / self._weights[teleports.some]
        total, dead = np.ones(states.shape[2]), self._dead_ranks()
        most_sweeps = ranking.steps_from(ranking.bound(2, 0))  # the power method would be done by then
        for sweeps in range(most_sweeps):
            if self._last == _kernel.MOVES:
                total, dead = self._extrapolate()
            jumps = jumping_rank(ranking.damping, dead, total)
            total, dead, change, additions = self._sweep(1, jumps)
            if sweeps >= PATIENCE:  # by now the ranks tell how much rounding there will be
                ranking.require_within_reach(float((additions / total).max()))
            yield (bound := ranking.bound(float((change / total).max()), 0))
            if bound <= ranking.tolerance:
                break
        return np.asarray(1 / total)

    def _take_step(self, scale: Array) -> float:
        """One power step from the ranks times `scale`. Gives the error bound after it."""
        ranking, states, last = self._ranking, self._states, self._last

        def start(own: slice) -> None:
            """The links point at two states, and here both must be the old one."""
            states[1, own] = np.multiply(states[last, own], scale, out=states[0, own])

        self._by_nodes(start)
        self._last = 0
        jumps = jumping_rank(ranking.damping, self._dead_ranks())
        _, _, change, roundings = self._sweep(2, jumps)
        if self._graph.additions is not None:
            roundings += self._graph.additions @ (states[0] * self._weights)
        ranking.require_within_reach(float(roundings.max()))
        return ranking.bound(float(change.max()), float(roundings.max()))

    def _sweep(self, further: int, jumps: Array) -> Array:
        """Writes the state that is `further` on. Gives the sums that `NodeRange` in native/sweeps.hpp names."""
        jumping = (jumps * self._teleports.for_all, self._some, jumps * self._teleports.for_some)
        rest = (self._graph.out_weights, self._ranking.damping, *jumping, self._states[self._last :], further)
        self._last += further
        return self._summed(lambda first, links: _kernel.sweep(links, first, *rest))

    def _extrapolate(self) -> tuple[Array, Array]:
        """Makes the first state. Gives its rank in all, and that of its dead ends."""
        rest = (self._graph.out_weights, self._states)
        products = self._summed(
            lambda first, links: _kernel.products_of_moves(first, len(links[0]) - 1, *rest)
        )
        weights = np.column_stack([mixing_weights(each.reshape(_kernel.MOVES, -1)) for each in products.T])
        total, dead, *_ = self._summed(
            lambda first, links: _kernel.mix_states(first, len(links[0]) - 1, *rest, weights)
        )
        self._last = 0
        return total, dead

    def _dead_ranks(self) -> Array:
        """NumPy adds along a row in pairs, which keeps rounding small."""
        return np.asarray(np.ascontiguousarray(self._states[self._last, self._dead_ends].T).sum(axis=1))

    def _summed(self, function: Callable[[int, InLinks], Array]) -> Array:
        return np.asarray(
            np.sum(map_together(lambda each: function(*each), self._graph.ranges, self._workers), axis=0)
        )

    def _by_nodes(self, function: Callable[[slice], object]) -> None:
        pieces = [slice(first, first + len(links[0]) - 1) for first, links in self._graph.ranges]
        map_together(function, pieces, self._workers)
