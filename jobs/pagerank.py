"""One iteration of PageRank. `pagerank --engine hadoop` runs it until the error bound holds.

    mapper    node, (rank, links)         ->  each target, its share of the rank
    combiner  node, the shares it got     ->  node, their sum
    reducer   node, shares and its links  ->  node, (d·sum + (1 − d + d·dead rank)·teleport share, links)

The driver tells it n and the rank that sat in dead ends, and reads the next such totals from the reducers' side files.

To need fewer iterations, a node also keeps its last moves. Every few iterations the driver finds from their dot
products how much of each move to take back, and the mappers do so.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import fsum
from typing import Any

from termsift.graphs.step import power_step
from termsift.jobs.streaming.job import Job, KeyValues
from termsift.jobs.streaming.protocol import WireProtocol


class PageRankJob(Job):
    INPUT_PROTOCOL = OUTPUT_PROTOCOL = WireProtocol

    def mapper(self, node: str, record: list[Any]) -> KeyValues:
        rank, links, moves = record
        rank = 1 / self.spec["nodes"] if rank is None else rank
        if take_back := self.spec["take_back"]:
            rank, moves = rank - fsum(share * move for share, move in zip(take_back, moves, strict=True)), []
        yield node, [rank, links, moves]  # the graph itself passes through to the next iteration
        for target, share in links:
            yield target, [rank * share]

    def combiner(self, node: str, values: Iterable[list[Any]]) -> KeyValues:
        received, own = _sum_and_record(values)
        yield node, [received]
        if own:
            yield node, own

    def reducer_init(self) -> None:
        self.totals: defaultdict[str, list[float]] = defaultdict(list)

    def reducer(self, node: str, values: Iterable[list[Any]]) -> KeyValues:
        received, (old_rank, links, moves) = _sum_and_record(values)
        teleport = self.spec["teleport"]
        teleport_share = teleport.get(node, 0) if teleport else 1 / self.spec["nodes"]
        rank = power_step(received, teleport_share, self.spec["dead_mass"], self.spec["damping"])
        moves = [*moves, rank - old_rank] if self.spec["window"] else []
        terms = {"nodes": 1, "change": abs(rank - old_rank), "dead_mass": 0 if links else rank}
        if len(moves) == self.spec["window"]:
            terms |= {f"dead_move {i}": 0 if links else move for i, move in enumerate(moves)}
            terms |= {
                f"product {i} {k}": move * moves[k] for i, move in enumerate(moves) for k in range(i + 1)
            }
        for name, term in terms.items():
            _accumulate(self.totals[name], term)
        yield node, [rank, links, moves]

    def reducer_final(self) -> None:
        self.leave_totals({name: fsum(terms) for name, terms in self.totals.items()})


def _sum_and_record(values: Iterable[list[Any]]) -> tuple[float, list[Any]]:
    contributions: list[float] = []
    own = []
    for value in values:
        if len(value) == 1:
            _accumulate(contributions, value[0])
        else:
            own = value
    return fsum(contributions), own


def _accumulate(terms: list[float], term: float) -> None:
    """Keeps a list short, and its `fsum` as it was: values come in no order, and the sum should not tell."""
    terms.append(term)
    if len(terms) > 4096:
        total = fsum(terms)
        terms[:] = [total, fsum([*terms, -total])]


if __name__ == "__main__":
    PageRankJob.run()
