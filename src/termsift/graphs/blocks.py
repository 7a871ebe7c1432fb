"""A graph in blocks, for engines that keep each block where it is and send only sums between them.

A node belongs to the block of its id's hash, with its outgoing links. Blocks tell each other once which
nodes they link to. After that a message is a bare array of sums, in that order. Ids are sorted
throughout, so a block that is built again is the same.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, places_by_bucket, starts_of, to_numpy
from termsift.graphs.findings import Findings
from termsift.graphs.links import Links
from termsift.graphs.vectors import InLinks

GATHERED_BYTES = 64 << 20


def _by_block(ids: Texts, blocks: int) -> list[Array]:
    return places_by_bucket(_kernel.buckets_of(ids, blocks), blocks)


def _sorted_numbering(groups: Sequence[Texts]) -> tuple[Texts, list[Array]]:
    """The distinct ids in order, and the place of each id of each group."""
    numbering = _kernel.Numbering()
    numbers = [numbering.number(group) for group in groups]
    distinct = Texts(*numbering.release())
    order = to_numpy(pc.sort_indices(distinct.to_arrow())).astype(np.int64)
    place = np.argsort(order).astype(np.uint32)
    return distinct.take(order), [place[each] for each in numbers]


def partition_links(batches: Iterable[Links], blocks: int) -> Iterator[tuple[int, Links]]:
    """Sends each link to the block of its source."""
    batches = iter(batches)
    while True:
        gathered, size = [], 0
        while size < GATHERED_BYTES and (batch := next(batches, None)):
            gathered.append(batch)
            size += batch.sources.data.nbytes + batch.targets.data.nbytes + batch.sources.offsets.nbytes * 2
        if not gathered:
            return
        links = Links.join(gathered)
        for block, (own, listed) in enumerate(
            zip(_by_block(links.sources, blocks), _by_block(links.nodes, blocks), strict=True)
        ):
            yield block, replace(links.take(own), nodes=links.nodes.take(listed), findings=links.findings)


@dataclass(frozen=True)
class Outgoing:
    """A block's links, with a row for each distinct target. Rows `cuts[q] : cuts[q + 1]` lie in block q."""

    sources: Texts
    targets: Texts
    cuts: Array
    links: InLinks
    findings: Findings  # of the whole graph

    @classmethod
    def of(cls, received: Sequence[Links], blocks: int) -> "Outgoing":
        findings = sum((each.findings for each in received), Findings())
        sources, source_ids = _sorted_numbering(
            [each.sources for each in received] + [each.nodes for each in received]
        )
        targets, target_ids = _sorted_numbering([each.targets for each in received])
        groups = _by_block(targets, blocks)
        order = np.concatenate(groups)
        row = np.argsort(order).astype(np.uint32)
        lists = [
            (source_ids[n], row[target_ids[n]], each.weights)
            for n, each in enumerate(received)
            if len(target_ids[n])
        ]
        links = _kernel.group_by_target(lists, len(row), any(weights is not None for *_, weights in lists))
        return cls(
            sources,
            targets.take(order),
            starts_of(list(map(len, groups))),
            links,
            findings,
        )

    def routing_tables(self, own: int) -> Iterator[tuple[int, tuple[int, Texts]]]:
        for block, (start, end) in enumerate(pairwise(self.cuts)):
            yield block, (own, self.targets.take(np.arange(start, end)))

    def nodes(self, routes: dict[int, Texts]) -> tuple[Texts, list[Array]]:
        """The block's nodes; the places among them of its sources, and then of each sender's targets."""
        return _sorted_numbering([self.sources, *(routes[sender] for sender in sorted(routes))])
