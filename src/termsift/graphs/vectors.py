"""The vectors beside the links that the local and Spark engines both need."""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, strings, take, to_numpy

InLinks = tuple[Array, Array, Array | None]  # starts, sources, weights


def shares_per_rank(groups: Iterable[InLinks], nodes: int) -> tuple[Array, Array]:
    """One over each node's outgoing weight, or 0 at a dead end; and how often that sum was rounded."""
    weights, additions = np.zeros(nodes), np.zeros(nodes)
    for starts, sources, link_weights in groups:
        _kernel.add_outgoing((starts, sources, link_weights), weights)
        if link_weights is not None:
            _kernel.add_outgoing((starts, sources, None), additions)
    return np.divide(1, weights, out=weights, where=weights > 0), additions


def restart_vector(nodes: pa.Array, teleport: dict[str, float]) -> tuple[Array, list[str]]:
    """The teleport's share for each of `nodes`, and which of its nodes are among them."""
    places = pc.index_in(nodes, strings(teleport))
    listed = to_numpy(places.is_valid())
    shares = np.zeros(len(nodes))
    shares[listed] = np.array(list(teleport.values()))[to_numpy(places.drop_null())]
    return shares, nodes.filter(places.is_valid()).to_pylist()


def linked_among(nodes: pa.Array, ends: Iterable[Array], sought: Collection[str]) -> list[str]:
    """Those of `sought` that have a link. `ends` are places in `nodes` at which links start or end."""
    if not sought:
        return []
    linked = np.zeros(len(nodes), bool)
    for places in ends:
        linked[places] = True
    candidates = take(nodes, np.flatnonzero(linked))
    found: list[str] = candidates.filter(pc.is_in(candidates, strings(sought))).to_pylist()
    return found
