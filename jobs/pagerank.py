"""One iteration of PageRank. Its input and output are both: node, [rank, [[target, share], ...]].

The driver gives it n and the rank that sat in dead ends, and reads the same two totals back from
the reducers' side files.
"""

from collections.abc import Iterable
from math import fsum
from typing import Any

from termsift.jobs.base import Job, Pairs
from termsift.jobs.protocol import WireProtocol


class PageRankJob(Job):
    INPUT_PROTOCOL = OUTPUT_PROTOCOL = WireProtocol

    def mapper(self, node: str, record: list[Any]) -> Pairs:
        rank, links = record
        rank = 1 / self.orders["nodes"] if rank is None else rank
        yield node, [rank, links]  # the graph itself passes through to the next iteration
        for target, share in links:
            yield target, [rank * share]

    def combiner(self, node: str, values: Iterable[list[Any]]) -> Pairs:
        received, own = _sum_and_record(values)
        yield from [(node, [received])] + [(node, own)] * bool(own)

    def reducer_init(self) -> None:
        self.changes: list[float] = []
        self.dead_ranks: list[float] = []

    def reducer(self, node: str, values: Iterable[list[Any]]) -> Pairs:
        received, (old_rank, links) = _sum_and_record(values)
        damping, teleport = self.orders["damping"], self.orders["teleport"]
        jumping = 1 - damping + damping * self.orders["dead_mass"]
        rank = damping * received + jumping * (
            teleport.get(node, 0) if teleport else 1 / self.orders["nodes"]
        )
        _accumulate(self.changes, abs(rank - old_rank))
        _accumulate(self.dead_ranks, 0 if links else rank)
        yield node, [rank, links]

    def reducer_final(self) -> None:
        self.leave_totals({"change": fsum(self.changes), "dead_mass": fsum(self.dead_ranks)})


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
