"""The job before PageRank's iterations: links become one record for each node."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import fsum
from typing import Any

from termsift.jobs.base import Pairs
from termsift.jobs.protocol import WireProtocol
from termsift.jobs.reading import InputJob


class LinksJob(InputJob):
    OUTPUT_PROTOCOL = WireProtocol

    def mapper(self) -> Pairs:
        for batch in self.batches(self.orders.plan):
            sources, targets, nodes = (
                ids.to_arrow().to_pylist() for ids in (batch.sources, batch.targets, batch.nodes)
            )
            weights = [None] * len(sources) if batch.weights is None else batch.weights.tolist()
            for source, target, weight in zip(sources, targets, weights, strict=True):
                yield source, [target, weight]
            for node in {*targets, *nodes}:
                yield node, []  # so that a node without links of its own exists
            if batch.comments:
                yield None, [batch.comments]

    def reducer_init(self) -> None:
        self.totals: Counter[str] = Counter()
        self.teleport_found: list[str] = []

    def reducer(self, node: str | None, values: Iterable[list[Any]]) -> Pairs:
        if node is None:
            self.totals["comments"] += sum(count for [count] in values)
            return
        repeats = defaultdict(list)
        for target, weight in filter(None, values):
            repeats[target].append(weight)
        weights = {target: 1 if each[0] is None else fsum(each) for target, each in sorted(repeats.items())}
        total = fsum(weights.values())
        self.totals.update(nodes=1, links=len(weights), dead_ends=int(total == 0))
        if node in (self.orders.teleport or ()):
            self.teleport_found.append(node)
        yield node, [None, [[target, weight / total] for target, weight in weights.items() if weight]]

    def reducer_final(self) -> None:
        self.leave_totals({"sizes": self.totals, "teleport": self.teleport_found})


if __name__ == "__main__":
    LinksJob.run()
