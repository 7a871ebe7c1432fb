"""A graph in blocks, for engines that keep each block where it is and send only sums between them.

A node belongs to a block by a hash of its id, with its outgoing links. Blocks tell each other once which
nodes they link to. After that a message is a bare array of sums, in that order. Ids are sorted
throughout, so a block that is built again is the same.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, keep_freed_memory, places_by_bucket, starts_of, to_numpy
from termsift.graphs.findings import Findings
from termsift.graphs.links import Links
from termsift.graphs.vectors import InLinks

GATHERED_LINKS = 1 << 21
LAST_BYTES = 3


def _blocks_of(ids: Texts, blocks: int) -> Array:
    """Ids that differ only in their last bytes share a block. They are often neighbours, whose sums need not travel."""
    stems = pc.binary_slice(ids.to_arrow().view(pa.large_binary()), 0, -LAST_BYTES)
    return _kernel.buckets_of(Texts.from_arrow(stems.view(pa.large_string())), blocks)


def _sorted_numbering(groups: Sequence[Texts]) -> tuple[Texts, list[Array]]:
    """The distinct ids in order, and the place of each id of each group."""
    numbering = _kernel.Numbering()
    numbers = [numbering.number(group) for group in groups]
    distinct = Texts(*numbering.release())
    order = to_numpy(pc.sort_indices(distinct.to_arrow())).astype(np.int64)
    place = _places_in(order, distinct.size)
    return distinct.take(order), [place[each] for each in numbers]


def _places_in(chosen: Array, count: int) -> Array:
    """For each number below `count` that is among the chosen, where it stands."""
    places = np.empty(count, np.uint32)
    places[chosen] = np.arange(len(chosen), dtype=np.uint32)
    return places


def _used(groups: Iterable[Array], count: int) -> Array:
    is_used = np.zeros(count, np.uint8)
    for numbers in groups:
        _kernel.mark(numbers, is_used)
    return np.flatnonzero(is_used)


@dataclass(frozen=True)
class Parcel:
    """Some links, and some nodes that may have none, as places among `ids`."""

    ids: Texts
    sources: Array
    targets: Array
    nodes: Array
    weights: Array | None
    findings: Findings

    @classmethod
    def gathered(cls, batches: Iterator[Links]) -> "Parcel | None":
        """Of the next batches."""
        numbering, ends, weights, findings, size = _kernel.Numbering(), [], [], Findings(), 0
        while size < GATHERED_LINKS and (batch := next(batches, None)):
            ends.append([numbering.number(each) for each in (batch.sources, batch.targets, batch.nodes)])
            weights += [] if batch.weights is None else [batch.weights]
            findings += batch.findings
            size += batch.sources.size + batch.nodes.size
        if not ends:
            return None
        sources, targets, nodes = map(np.concatenate, zip(*ends, strict=True))
        all_weights = np.concatenate(weights) if weights else None
        return cls(Texts(*numbering.release()), sources, targets, nodes, all_weights, findings)

    def divided(self, blocks: int) -> Iterator["Parcel"]:
        """One for each block, with the links from its nodes."""
        block_of = _blocks_of(self.ids, blocks)
        by_block = (places_by_bucket(block_of[each], blocks) for each in (self.sources, self.nodes))
        for links, listed in zip(*by_block, strict=True):
            ends = self.sources[links], self.targets[links], self.nodes[listed]
            used = _used(ends, self.ids.size)
            sources, targets, nodes = map(_places_in(used, self.ids.size).take, ends)
            weights = None if self.weights is None else self.weights[links]
            yield Parcel(self.ids.take(used), sources, targets, nodes, weights, self.findings)


def partition_links(batches: Iterable[Links], blocks: int) -> Iterator[tuple[int, Parcel]]:
    """Sends each link to the block of its source."""
    keep_freed_memory()
    batches = iter(batches)
    while parcel := Parcel.gathered(batches):
        yield from enumerate(parcel.divided(blocks))


@dataclass(frozen=True)
class Outgoing:
    """A block's links, with a row for each distinct target. Rows `cuts[q] : cuts[q + 1]` lie in block q."""

    sources: Texts
    targets: Texts
    cuts: Array
    links: InLinks
    findings: Findings  # of the whole graph

    @classmethod
    def of(cls, received: Sequence[Parcel], blocks: int) -> "Outgoing":
        # Adding them up refuses a graph that has weights on only some links.
        findings = sum((each.findings for each in received), Findings())
        ids, places = _sorted_numbering([each.ids for each in received])
        parcels = list(zip(received, places, strict=True))
        sources = _used((own[ends] for each, own in parcels for ends in (each.sources, each.nodes)), ids.size)
        targets = _used((own[each.targets] for each, own in parcels), ids.size)
        groups = places_by_bucket(_blocks_of(ids, blocks)[targets], blocks)
        targets = targets[np.concatenate(groups)]
        source_of, row_of = _places_in(sources, ids.size), _places_in(targets, ids.size)
        lists = [
            (source_of[own][each.sources], row_of[own][each.targets], each.weights)
            for each, own in parcels
            if len(each.targets)
        ]
        return cls(
            ids.take(sources),
            ids.take(targets),
            starts_of(list(map(len, groups))),
            _kernel.group_by_target(lists, len(targets), any(weights is not None for *_, weights in lists)),
            findings,
        )

    def routing_tables(self, own: int) -> Iterator[tuple[int, tuple[int, Texts]]]:
        for block, (start, end) in enumerate(pairwise(self.cuts)):
            yield block, (own, self.targets.between(start, end))

    def nodes(self, routes: dict[int, Texts]) -> tuple[Texts, list[Array]]:
        """The block's nodes; the places among them of its sources, and then of each sender's targets."""
        return _sorted_numbering([self.sources, *(routes[sender] for sender in sorted(routes))])
