"""PageRank on one machine.

Gauss-Seidel sweeps come close in about half the passes of the power method. Plain power steps follow,
and the error bound rests on those alone.
"""

from collections.abc import Iterator

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Ranking, Summary
from termsift.graphs.ranks import Ranks
from termsift.graphs.vectors import InLinks, restart_vector, shares_per_rank
from termsift.local.graph import Graph, load_graph
from termsift.local.workers import map_together
from termsift.output.messages import progress


def rank_nodes(source: GraphInput, problem: Problem, workers: int, quiet: bool) -> tuple[Summary, Ranks]:
    graph = load_graph(source, Texts.of(problem.names), workers)
    restart, found = restart_vector(graph.nodes, problem.teleport) if problem.teleport else (None, [])
    summary = Summary(
        len(graph.nodes), sum(len(links[1]) for _, links in graph.ranges), comments=graph.comments
    )
    summary.check(problem.teleport, found)
    ranking = problem.ranking
    solver = Solver(graph, ranking, restart, workers)
    summary.dead_ends = int(solver.dead_ends.sum())
    steps = 0
    with progress("ranking", ranking.iterations, quiet) as advance:
        for _ in solver.sweeps() if ranking.iterations is None else ():
            summary.iterations += 1
            advance(1)
        while not ranking.is_done(steps, summary.bound):
            summary.bound = solver.power_step()
            steps += 1
            advance(1)
    summary.iterations += steps
    return summary, Ranks(graph.nodes, solver.ranks)


class Solver:
    def __init__(self, graph: Graph, ranking: Ranking, restart: Array | None, workers: int) -> None:
        self._ranges, self._ranking, self._restart, self._workers = graph.ranges, ranking, restart, workers
        count = len(graph.nodes)
        self._share_per_rank, self._additions = shares_per_rank((links for _, links in graph.ranges), count)
        self._additions += np.concatenate([np.diff(links[0]) for _, links in graph.ranges])
        self.dead_ends = self._share_per_rank == 0
        # From the teleport's own nodes, those that it cannot reach stay at exactly 0.
        self.ranks: Array = (
            np.full(count, 1 / count) if restart is None or ranking.iterations is not None else restart.copy()
        )

    def _jumps(self, total: float, dead: float) -> float:
        """The rank that follows the teleport vector: in all, or for each node if it is uniform."""
        mass = (1 - self._ranking.damping) * total + self._ranking.damping * dead
        return mass / len(self.ranks) if self._restart is None else mass

    def power_step(self) -> float:
        """Gives the error bound after it."""
        shares = self.ranks * self._share_per_rank
        ranks = np.concatenate(
            map_together(lambda each: _kernel.gather(each[1], shares), self._ranges, self._workers)
        )
        ranks *= self._ranking.damping
        ranks += self._jumps(1, self.ranks[self.dead_ends].sum()) * (
            1 if self._restart is None else self._restart
        )
        change = np.abs(ranks - self.ranks).sum()
        roundings = (self._additions * np.maximum(ranks, self.ranks)).sum()
        self.ranks = ranks
        return self._ranking.bound(float(change), float(roundings))

    def sweeps(self) -> Iterator[None]:
        """Sweeps until one power step should prove the bound, or for as long as the power method would take."""
        ranking, ranks = self._ranking, self.ranks
        shares = [ranks * self._share_per_rank, np.zeros(len(ranks))]
        total, dead = 1.0, float(ranks[self.dead_ends].sum())

        def sweep(each: tuple[int, InLinks]) -> tuple[float, float, float]:
            first, links = each
            jumps = self._jumps(total, dead)
            return _kernel.sweep(
                links,
                first,
                ranking.damping,
                self._restart,
                jumps,
                self._share_per_rank,
                shares[0],
                shares[1],
                ranks,
            )

        for _ in range(ranking.steps_from(ranking.bound(2, 0))):
            change, total, dead = map(
                sum, zip(*map_together(sweep, self._ranges, self._workers), strict=True)
            )
            shares.reverse()
            yield
            if ranking.bound(change / total, 0) <= ranking.tolerance:
                break
        ranks /= ranks.sum()
