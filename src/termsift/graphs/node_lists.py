"""--nodes and --teleport: files of a node to a line, perhaps with a display name or a weight."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping

from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.layout import BLANKS
from termsift.graphs.links import weight_of
from termsift.graphs.tables import node_id
from termsift.graphs.text import small_table
from termsift.reading.files import Source, has_plain_lines, open_source
from termsift.reading.labels import BadRecord
from termsift.reading.options import undecodable
from termsift.reading.sources import suffix_of

HEADERS = {"id", "node", "vertex", "nodeid", "node_id", "node id"}


def read_nodes(nodes: object, graph: GraphInput) -> dict[str, str]:
    """Each node's display name, which may be empty."""
    if isinstance(nodes, str | os.PathLike):
        return {cells[0]: "".join(cells[1:2]) for _, cells in _rows(os.fspath(nodes), graph)}
    try:
        if isinstance(nodes, Mapping):
            return {node_id(node): str(name) for node, name in nodes.items()}
        return dict.fromkeys(map(node_id, nodes if isinstance(nodes, Iterable) else ()), "")
    except BadRecord as error:
        raise TermsiftError(f"--nodes: {error}") from None


def read_teleport(teleport: object, graph: GraphInput) -> dict[str, float] | None:
    """Each node's share of the jumps. None stands for all nodes alike."""
    if teleport is None:
        return None
    rows: Iterable[tuple[str, object, object]]
    if isinstance(teleport, Mapping):
        rows = (("--teleport", node, weight) for node, weight in teleport.items())
    elif isinstance(teleport, os.PathLike) or (isinstance(teleport, str) and os.path.isfile(teleport)):
        rows = ((place, cells[0], [*cells, 1][1]) for place, cells in _rows(os.fspath(teleport), graph))
    else:
        rows = (
            ("--teleport", node, 1)
            for node in (teleport if isinstance(teleport, list | tuple | set) else [teleport])
        )
    weights: dict[str, float] = {}
    for place, node, weight in rows:
        try:
            weights[node_id(node)] = weights.get(node_id(node), 0) + weight_of(weight)
        except BadRecord as error:
            raise TermsiftError(f"{place}: {error}") from None
    if (total := math.fsum(weights.values())) == 0:
        raise TermsiftError("--teleport needs a node with a weight above 0")
    return {node: weight / total for node, weight in weights.items()}


def _rows(path: str, graph: GraphInput) -> Iterator[tuple[str, list[str]]]:
    reading = graph.reading
    with open_source(Source(path, path, "edges")) as (stream, _):
        raw = stream.read()
    try:
        content = raw.decode(reading.encoding)
        rows = list(small_table(content, _delimiter(path, content, graph), reading.comment))
    except UnicodeError:
        raise TermsiftError(f"{path}: {undecodable(reading.encoding)}") from None
    except BadRecord as error:
        raise TermsiftError(f"{path}: {error}") from None
    for index, (number, cells) in enumerate(rows):
        if not cells[0]:
            raise TermsiftError(f"{path}, line {number}: a node's id is empty")
        if index or cells[0].lower() not in HEADERS:
            yield f"{path}, line {number}", cells


def _delimiter(path: str, content: str, graph: GraphInput) -> str:
    """One column says nothing of its delimiter, and ids may hold spaces or commas. The links' own is the guide."""
    if "\t" in content:
        return "\t"
    if suffix_of(path) == ".csv":
        return ";" if content.count(";") > content.count(",") else ","
    readable = (
        source for source in graph.sources if source.size and has_plain_lines(source, graph.reading.encoding)
    )
    layout = next((graph.layout_of(source) for source in readable if source.format != "parquet"), None)
    return layout.delimiter if layout else BLANKS
