"""Reads a graph into memory on all cores: nodes are numbered, and links grouped by their target."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.arrays import Array, Texts, keep_freed_memory, to_arrow
from termsift.graphs.findings import Findings
from termsift.graphs.graph_input import GraphInput, LinkChunk, as_numbers
from termsift.graphs.links import Links
from termsift.graphs.numbered import NumberedLinks
from termsift.graphs.vectors import InLinks, out_weights_of
from termsift.reading.audit import TooManyBad
from termsift.threads import SharedStreams, map_together, run_together

# Ranges depend on the graph alone, so the number of workers changes no digit.
RANGE_BITS, MOST_RANGES_BITS = 15, 10
LINKS_PER_RANGE = 1 << 19  # or more in a very large graph
# Ids index an array if they are below so many times the number of links, or are small anyway.
SPARSEST, SMALL = 4, 1 << 20

Range = tuple[int, InLinks]  # the first node, and the links into it and the next ones


@dataclass(frozen=True)
class Graph:
    nodes: pa.Array  # texts, or numbers if all ids are
    ranges: list[Range]
    out_weights: Array
    additions: Array | None  # how often each outgoing weight was rounded, if links have weights
    findings: Findings

    @property
    def links(self) -> int:
        return sum(int(starts[-1] - starts[0]) for _, (starts, _, _) in self.ranges)

    def has_link(self) -> Array:
        has_incoming = np.concatenate(
            [np.zeros(0, bool), *(np.diff(links[0]) > 0 for _, links in self.ranges)]
        )
        return np.asarray(
            has_incoming | ((self.out_weights if self.additions is None else self.additions) > 0)
        )


class _List(NamedTuple):
    links: NumberedLinks  # without its ids
    known_as: Array | None  # the lexicon's number for each of those


def load_graph(graph: GraphInput, listed: Texts, workers: int) -> Graph:
    keep_freed_memory()
    lexicon = _kernel.Lexicon(False)
    lists, findings = _read(graph, listed, lexicon, workers)
    largest = max(map_together(lambda each: each.links.largest, lists, workers), default=0)
    number: Array | None
    if len(lexicon) or largest > max(SMALL, SPARSEST * sum(len(each.links.targets) for each in lists)):
        lists = map_together(
            lambda each: each if each.known_as is not None else _named(each.links, lexicon), lists, workers
        )
        nodes, number = _in_order_of_sight(lists, Texts(*lexicon.release()))
    else:
        nodes, number = _in_order_of_ids(lists, largest, workers)
    weighted = any(each.links.weights is not None for each in lists)
    ranges, degrees = _grouped(lists, number, len(nodes), weighted, workers)
    out_weights, additions = (
        out_weights_of((links for _, links in ranges), len(nodes)) if weighted else (degrees * 1.0, None)
    )
    return Graph(nodes, _evened(ranges), out_weights, additions, findings)


def _read(
    graph: GraphInput, listed: Texts, lexicon: _kernel.Lexicon, workers: int
) -> tuple[list[_List], Findings]:
    """In the order of the input."""
    streams = chain(graph.streams(), [iter([Links.of_nodes(listed)])])
    chunks = SharedStreams(_placed(index, stream) for index, stream in enumerate(streams))
    lists: dict[tuple[int, ...], _List] = {}
    refusals: dict[tuple[int, int], TooManyBad] = {}

    def work(stop: threading.Event) -> Findings:
        findings = Findings()
        for place, chunk in chunks:
            try:
                parsed = as_numbers(chunk)
            except TooManyBad as error:  # another worker may yet find an earlier line
                refusals[place], parsed = error, []
                stop.set()
            for part, links in enumerate(parsed):
                findings += links.findings
                if not links.is_empty:
                    lists[*place, part] = _List(links, None) if links.ids is None else _named(links, lexicon)
            if stop.is_set():
                break
        return findings

    on_this_thread = isinstance(graph.records, Iterator)  # such as a database cursor
    findings = [work(threading.Event())] if on_this_thread else run_together(work, workers)
    if refusals:
        raise refusals[min(refusals)]
    return [lists[place] for place in sorted(lists)], sum(findings, Findings())


def _placed(index: int, stream: Iterator[LinkChunk]) -> Iterator[tuple[tuple[int, int], LinkChunk]]:
    return (((index, number), chunk) for number, chunk in enumerate(stream))


def _named(links: NumberedLinks, lexicon: _kernel.Lexicon) -> _List:
    links = links.with_ids()
    return _List(replace(links, ids=None), _kernel.number_together(lexicon, cast(Texts, links.ids)))


def _in_order_of_ids(lists: list[_List], largest: int, workers: int) -> tuple[pa.Array, Array | None]:
    """The nodes, and the number of each id unless that is the id itself."""
    is_node = np.zeros(largest + 1, np.uint8)
    ends = [ids for links, _ in lists for ids in (links.sources, links.targets, links.nodes)]
    map_together(lambda ids: _kernel.mark(ids, is_node), ends, workers)
    number = None if is_node.all() else np.cumsum(is_node, dtype=np.uint32) - np.uint32(1)
    return to_arrow(np.flatnonzero(is_node)), number


def _in_order_of_sight(lists: list[_List], ids: Texts) -> tuple[pa.Array, Array]:
    """Sources as they first appear, which keeps a crawl's neighbours together, and then the rest."""
    number, count = np.full(ids.size, _kernel.NO_NUMBER, np.uint32), 0
    known_as = [cast(Array, each.known_as) for each in lists]
    for some in chain((own[each.links.sources] for own, each in zip(known_as, lists, strict=True)), known_as):
        count = _kernel.number_new(some, number, count)
    used, order = np.flatnonzero(number != _kernel.NO_NUMBER), np.empty(count, np.int64)
    order[number[used]] = used
    return ids.take_scattered(order).to_arrow(), number


def _grouped(
    lists: list[_List], number: Array | None, nodes: int, weighted: bool, workers: int
) -> tuple[list[Range], Array]:
    """And each node's number of outgoing links. It empties `lists` as it goes, so that their memory serves again."""
    bits = max(RANGE_BITS, nodes.bit_length() - MOST_RANGES_BITS)
    shuffle, waiting = _kernel.LinkShuffle(nodes, bits, len(lists), weighted), dict(enumerate(lists))
    lists.clear()

    def deal(index: int) -> None:
        links, known_as = waiting.pop(index)
        node_of = number if known_as is None or number is None else number[known_as]
        weights = np.zeros(0) if weighted and len(links.targets) == 0 else links.weights
        shuffle.add(index, links.sources, links.run_lengths, links.targets, weights, node_of)

    map_together(deal, list(waiting), workers)
    firsts = range(0, nodes, 1 << bits)
    ranges = list(zip(firsts, map_together(shuffle.links_into, range(len(firsts)), workers), strict=True))
    return ranges, shuffle.release_degrees()


def _evened(ranges: list[Range]) -> list[Range]:
    """Cuts up a range that has many links, as that of the hubs does, or one worker would be left with it."""
    most = max(LINKS_PER_RANGE, sum(len(links[1]) for _, links in ranges) >> MOST_RANGES_BITS)
    pieces: list[Range] = []
    for first, (starts, sources, weights) in ranges:
        cuts = sorted(
            {0, *np.searchsorted(starts, range(most, len(sources), most)).tolist(), len(starts) - 1}
        )
        pieces += [
            (first + start, (starts[start : end + 1], sources, weights)) for start, end in pairwise(cuts)
        ]
    return pieces
