"""The vectors beside the links that the local and Spark engines both need."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, strings, take, to_numpy

InLinks = tuple[Array, Array, Array | None]  # starts, sources, weights
WIDEST = 16  # the kernel takes 1, 2, 4, 8 or 16 vectors at once


def out_weights_of(groups: Iterable[InLinks], nodes: int) -> tuple[Array, Array]:
    """Each node's outgoing weight, and how often that sum was rounded."""
    weights, additions = np.zeros(nodes), np.zeros(nodes)
    for starts, sources, link_weights in groups:
        _kernel.add_outgoing((starts, sources, link_weights), weights)
        if link_weights is not None:
            _kernel.add_outgoing((starts, sources, None), additions)
    return weights, additions


@dataclass(frozen=True)
class Teleports:
    """Where the walk jumps, for each of some vectors. Few nodes have a share of their own, so only those have rows."""

    for_all: Array  # each node's share, in a vector that is uniform
    some: Array  # places among the nodes, in order
    for_some: Array

    @classmethod
    def of(
        cls, teleports: Sequence[dict[str, float] | None], places: dict[str, int], nodes: int
    ) -> "Teleports":
        """`places` has the nodes that are here, in order, and `nodes` is the number of all."""
        for_all = np.array([0 if teleport else 1 / nodes for teleport in teleports])
        rows, for_some = dict(zip(places, count(), strict=False)), np.zeros((len(places), len(teleports)))
        for column, teleport in enumerate(teleports):
            here = {rows[node]: share for node, share in (teleport or {}).items() if node in rows}
            for_some[list(here), column] = list(here.values())
        return cls(for_all, np.array(list(places.values()), np.int64), for_some)

    def dense(self, nodes: int) -> Array:
        """A row for each vector."""
        shares = np.repeat(self.for_all[:, None], nodes, axis=1)
        shares[:, self.some] += self.for_some.T
        return shares


def in_widths(vectors: int) -> Iterator[list[int]]:
    """The numbers of the vectors in groups that the kernel takes. The last of a group is repeated to fill it."""
    for first in range(0, vectors, WIDEST):
        size = min(WIDEST, vectors - first)
        yield [first + min(place, size - 1) for place in range(1 << (size - 1).bit_length())]


def places_of(nodes: pa.Array, sought: Collection[str]) -> dict[str, int]:
    """Of those that are among the nodes, in order."""
    if not sought:
        return {}
    ids = nodes.cast(pa.large_string())
    places = np.flatnonzero(to_numpy(pc.is_in(ids, strings(sought))))
    return dict(zip(take(ids, places).to_pylist(), places.tolist(), strict=True))
