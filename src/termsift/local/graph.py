"""Reads a graph into memory on all cores: nodes are numbered, and links grouped by their target."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, keep_freed_memory, take, to_numpy
from termsift.graphs.findings import Findings
from termsift.graphs.graph_input import GraphInput, LinkChunk, parsed
from termsift.graphs.vectors import InLinks
from termsift.threads import SharedStreams, map_together, run_together

# Ranges depend on the graph alone, so the number of workers changes no digit.
NODES_PER_RANGE = 1 << 18
MOST_RANGES = 64
NEVER = 2**62


@dataclass(frozen=True)
class Graph:
    nodes: pa.Array
    ranges: list[tuple[int, InLinks]]  # the first node of each, and the links into its nodes
    findings: Findings

    def ends(self) -> Iterator[Array]:
        """The nodes at which links start or end."""
        for first, (starts, sources, _) in self.ranges:
            yield sources
            yield first + np.flatnonzero(np.diff(starts))


@dataclass
class _Numbered:
    place: tuple[int, int, int]  # in the input
    worker: int
    sources: Array  # one for each run of links from the same node
    run_lengths: Array
    targets: Array
    weights: Array | None


def load_graph(graph: GraphInput, listed: Texts, workers: int) -> Graph:
    keep_freed_memory()
    lists, numberings, findings = _read(graph, workers)
    numbering = numberings.pop(0)
    places: list[Array] = [np.arange(len(numbering))]
    while numberings:
        places.append(numbering.number(Texts(*numberings.pop(0).release())))
    numbering.number(listed)
    nodes = Texts(*numbering.release()).to_arrow()

    order = _node_order(nodes, lists, places)
    number = np.empty(len(nodes), np.uint32)
    number[order] = np.arange(len(nodes))
    places = [number[each] for each in places]

    def renumbered(each: _Numbered) -> tuple[Array, Array, Array | None]:
        each.targets[:] = places[each.worker].take(each.targets)
        return np.repeat(places[each.worker].take(each.sources), each.run_lengths), each.targets, each.weights

    links = map_together(renumbered, lists, workers)
    size = max(NODES_PER_RANGE, -(-len(nodes) // MOST_RANGES))
    weighted = any(each.weights is not None for each in lists)

    def group(first: int) -> tuple[int, InLinks]:
        return first, _kernel.group_by_target(links, first, min(size, len(nodes) - first), weighted)

    return Graph(take(nodes, order), map_together(group, range(0, len(nodes), size), workers), findings)


def _read(graph: GraphInput, workers: int) -> tuple[list[_Numbered], list[_kernel.Numbering], Findings]:
    """Each worker numbers the ids that it meets by itself."""
    chunks = SharedStreams(_placed(index, stream) for index, stream in enumerate(graph.streams()))
    lists: list[_Numbered] = []
    worker_numbers = iter(range(workers))

    def work(stop: threading.Event) -> tuple[int, _kernel.Numbering, Findings]:
        worker, numbering, findings = next(worker_numbers), _kernel.Numbering(), Findings()
        for place, chunk in chunks:
            for part, links in enumerate(parsed(chunk)):
                findings += links.findings
                numbering.number(links.nodes)
                sources, targets = numbering.number_runs(links.sources), numbering.number(links.targets)
                if len(targets):
                    lists.append(_Numbered((*place, part), worker, *sources, targets, links.weights))
            if stop.is_set():
                break
        return worker, numbering, findings

    on_this_thread = isinstance(graph.records, Iterator)  # such as a database cursor
    results = sorted(
        [work(threading.Event())] if on_this_thread else run_together(work, workers),
        key=lambda result: result[0],
    )
    return (
        sorted(lists, key=lambda each: each.place),
        [result[1] for result in results],
        sum((result[2] for result in results), Findings()),
    )


def _placed(index: int, stream: Iterator[LinkChunk]) -> Iterator[tuple[tuple[int, int], LinkChunk]]:
    return (((index, number), chunk) for number, chunk in enumerate(stream))


def _node_order(nodes: pa.Array, lists: list[_Numbered], places: list[Array]) -> Array:
    """Sources as they first appear, which keeps a crawl's neighbours together, and then the rest by id."""
    first_seen, start = np.full(len(nodes), NEVER), 0
    sources = []
    for each in lists:
        heads, positions = places[each.worker][each.sources], start + np.arange(len(each.sources))
        np.minimum.at(first_seen, heads, positions)
        sources.append(heads[first_seen[heads] == positions])
        start += len(heads)
    rest = np.flatnonzero(first_seen == NEVER)
    return np.concatenate([*sources, rest[to_numpy(pc.sort_indices(take(nodes, rest)))]])
