"""PageRank on one machine.

Gauss-Seidel sweeps with extrapolation come close in about a third of the power method's passes. Plain
power steps follow, and the error bound rests on those alone.
"""

from collections.abc import Iterator
from functools import partial
from operator import call

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem, Ranking
from termsift.graphs.ranks import Ranks
from termsift.graphs.spellings import refuse_invisible_differences
from termsift.graphs.step import jumping_rank, power_step
from termsift.graphs.vectors import linked_among, restart_vector, shares_per_rank
from termsift.local.graph import Graph, load_graph
from termsift.output.messages import progress
from termsift.threads import map_together

SWEEPS_PER_EXTRAPOLATION = 4
# Each power step moves the ranks less than the last, so this many without a new least move show only rounding.
PATIENCE = 100


def rank_nodes(
    source: GraphInput, problem: PageRankProblem, workers: int, quiet: bool
) -> tuple[GraphSummary, Ranks]:
    graph = load_graph(source, Texts.of(problem.names), workers)
    restart, found = restart_vector(graph.nodes, problem.teleport) if problem.teleport else (None, [])
    summary = GraphSummary(
        len(graph.nodes), sum(len(links[1]) for _, links in graph.ranges), findings=graph.findings
    )
    summary.check(problem, found, linked_among(graph.nodes, graph.ends(), problem.sought))
    refuse_invisible_differences(graph.nodes)
    ranking = problem.ranking
    solver = Solver(graph, ranking, restart, workers)
    summary.dead_ends = len(solver.dead_ends)
    steps = 0
    with progress("ranking", ranking.iterations, quiet) as advance:
        for _ in solver.sweeps() if ranking.iterations is None else ():
            summary.iterations += 1
            advance(1)
        while not ranking.is_done(steps, summary.bound):
            summary.bound = solver.take_step()
            steps += 1
            advance(1)
    summary.iterations += steps
    return summary, Ranks(graph.nodes, solver.ranks)


class Solver:
    """It takes the graph's links over, and changes them to index two shares for each node: the old and the new."""

    def __init__(self, graph: Graph, ranking: Ranking, restart: Array | None, workers: int) -> None:
        self._ranges, self._ranking, self._restart, self._workers = graph.ranges, ranking, restart, workers
        count = len(graph.nodes)
        self._share_per_rank, self._additions = shares_per_rank((links for _, links in graph.ranges), count)
        self._additions += np.concatenate([np.diff(links[0]) for _, links in graph.ranges])
        map_together(lambda each: _kernel.prepare_sweeps(each[1], each[0], count), graph.ranges, workers)
        self._shares = np.empty((2, count))
        self._least_change, self._stalled_steps = np.inf, 0
        self.dead_ends = np.flatnonzero(self._share_per_rank == 0)
        # From the teleport's own nodes, those that it cannot reach stay at exactly 0.
        self.ranks: Array = (
            np.full(count, 1 / count) if restart is None or ranking.iterations is not None else restart.copy()
        )

    def _jumps(self, total: float, dead: float) -> float:
        """The rank that follows the teleport vector: in all, or for each node if it is uniform."""
        mass = jumping_rank(self._ranking.damping, dead, total)
        return mass / len(self.ranks) if self._restart is None else mass

    def take_step(self) -> float:
        """Takes one power step, and gives the error bound after it."""
        self._shares[:] = self.ranks * self._share_per_rank
        ranks = np.concatenate(
            map_together(lambda each: _kernel.gather(each[1], self._shares), self._ranges, self._workers)
        )
        teleport = 1 / len(ranks) if self._restart is None else self._restart
        ranks = power_step(ranks, teleport, self.ranks[self.dead_ends].sum(), self._ranking.damping)
        change = np.abs(ranks - self.ranks).sum()
        roundings = (self._additions * np.maximum(ranks, self.ranks)).sum()
        self.ranks = ranks
        bound = self._ranking.bound(float(change), float(roundings))
        self._ranking.require_within_reach(float(roundings))
        self._stalled_steps = 0 if change < self._least_change else self._stalled_steps + 1
        self._least_change = min(change, self._least_change)
        if (
            self._stalled_steps > PATIENCE
            and self._ranking.iterations is None
            and bound > self._ranking.tolerance
        ):
            raise self._ranking.unreachable(bound)
        return bound

    def sweeps(self) -> Iterator[None]:
        """Sweeps until one power step should prove the bound, or for as long as the power method would take."""
        ranking, ranks = self._ranking, self.ranks
        moves = np.zeros((SWEEPS_PER_EXTRAPOLATION, len(ranks)))
        old_shares, new_shares = self._shares
        for count in range(ranking.steps_from(ranking.bound(2, 0))):
            move = moves[count % len(moves)]
            if count % len(moves) == 0:
                if count:
                    _extrapolate(ranks, moves)
                if count >= PATIENCE:  # by now the ranks tell how much rounding there will be
                    ranking.require_within_reach(float(self._additions @ ranks / ranks.sum()))
                total, dead = float(ranks.sum()), float(ranks[self.dead_ends].sum())
                np.multiply(ranks, self._share_per_rank, out=old_shares)
            rest = (ranking.damping, self._restart, self._jumps(total, dead), self._share_per_rank)
            sweeps = [
                partial(_kernel.sweep, links, first, *rest, self._shares, ranks, move)
                for first, links in self._ranges
            ]
            change, total, dead = map(sum, zip(*map_together(call, sweeps, self._workers), strict=True))
            old_shares[:] = new_shares
            yield
            if ranking.bound(change / total, 0) <= ranking.tolerance:
                break
        ranks /= ranks.sum()


def _extrapolate(ranks: Array, moves: Array) -> None:
    """Reduced rank extrapolation: goes to the mix of the last sweeps whose moves most nearly cancel."""
    weights = np.linalg.lstsq(moves @ moves.T, np.ones(len(moves)), rcond=1e-13)[0]
    if weights.sum() > 0:
        weights /= weights.sum()
        mixed = np.maximum(ranks - (np.cumsum(weights) - weights) @ moves, 0)
        if 0 < mixed.sum() < np.inf:
            ranks[:] = mixed
