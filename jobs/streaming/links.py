"""The job before PageRank's iterations: links become one record for each node."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from hashlib import blake2b
from math import fsum
from typing import Any

from termsift.graphs.findings import Findings
from termsift.graphs.links import Links
from termsift.jobs.streaming.job import Job, KeyValues
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.split import JobSpec, Split

# What a mapper says of a node that it does not send a link from.
LINKED, LISTED = [True], [False]


@dataclass(frozen=True)
class LinkJobSpec(JobSpec):
    teleport: dict[str, float] | None = None
    sought: frozenset[str] = frozenset()  # the driver asks which of these have a link


class LinksJob(Job):
    OUTPUT_PROTOCOL = WireProtocol

    def map_pairs(self, pairs: KeyValues, step_num: int = 0) -> KeyValues:
        return self.mapper(None, Split(self).batches(self.spec.plan))

    def mapper(self, _: None, batches: Iterable[Links]) -> KeyValues:
        findings = Findings()
        for batch in batches:
            sources, targets, nodes = (
                ids.to_arrow().to_pylist() for ids in (batch.sources, batch.targets, batch.nodes)
            )
            weights = [None] * len(sources) if batch.weights is None else batch.weights.tolist()
            for source, target, weight in zip(sources, targets, weights, strict=True):
                yield source, [target, weight]
            yield from ((node, LINKED) for node in set(targets))
            yield from ((node, LISTED) for node in set(nodes))
            findings += batch.findings
        yield None, [asdict(findings)]

    def reducer_init(self) -> None:
        self.sizes: Counter[str] = Counter()
        self.findings: list[dict[str, Any]] = []
        self.teleport_found: list[str] = []
        self.linked: list[str] = []

    def reducer(self, node: str | None, values: Iterable[list[Any]]) -> KeyValues:
        if node is None:
            self.findings += [findings for [findings] in values]
            return
        repeats, linked = defaultdict(list), False
        for value in values:
            linked |= value != LISTED
            if value not in (LINKED, LISTED):
                target, weight = value
                repeats[target].append(weight)
        weights = {target: 1 if None in each else fsum(each) for target, each in sorted(repeats.items())}
        total = fsum(weights.values())
        links = [[target, weight / total] for target, weight in weights.items() if weight]
        self.sizes.update(nodes=1, links=len(weights), dead_ends=int(total == 0), unlinked=int(not linked))
        self.sizes["checksum"] += int.from_bytes(
            blake2b(repr((node, links)).encode(), digest_size=8).digest()
        )
        if node in (self.spec.teleport or ()):
            self.teleport_found.append(node)
        if linked and node in self.spec.sought:
            self.linked.append(node)
        yield node, [None, links, []]

    def reducer_final(self) -> None:
        self.leave_totals(
            {
                "sizes": self.sizes,
                "findings": self.findings,
                "teleport": self.teleport_found,
                "linked": self.linked,
            }
        )


if __name__ == "__main__":
    LinksJob.run()
