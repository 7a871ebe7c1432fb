"""Graphs in memory: those of NetworkX and igraph, SciPy matrices, tables and tuples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.arrays import Texts, to_arrow
from termsift.errors import TermsiftError
from termsift.graphs.columns import choose_columns, numbered_names
from termsift.graphs.findings import Findings
from termsift.graphs.links import LinkReading, Links, node_id
from termsift.graphs.tables import ROWS, LinkRows, read_link_batches, read_link_frame, read_link_tuples
from termsift.reading.labels import BadRecord


def is_graph_object(data: object) -> bool:
    """Whether it must not be taken for paths or records, as its iteration would suggest."""
    is_graph = hasattr(type(data), "is_directed") or hasattr(type(data), "tocoo")
    return is_graph or isinstance(data, Mapping) or type(data).__module__.startswith("networkx")


def read_link_objects(data: Any, reading: LinkReading) -> Iterator[LinkRows | Links]:
    kind = type(data)  # a pandas table has an attribute for each column
    if hasattr(kind, "tocoo"):
        return _read_matrix(data, reading)
    if hasattr(kind, "get_edgelist"):
        return _read_igraph(data, reading)
    if hasattr(kind, "is_multigraph"):
        return _read_networkx(data, reading)
    if kind.__module__.startswith("networkx"):
        raise TermsiftError("a view of a NetworkX graph does not tell its direction; pass the graph itself")
    if isinstance(data, Mapping) or hasattr(kind, "is_directed"):
        raise TermsiftError(
            f"cannot read links from a {kind.__name__}; pass (source, target) tuples, a table, "
            "a SciPy matrix, or a graph of NetworkX or igraph"
        )
    if isinstance(data, np.ndarray) and data.shape == (len(data), len(data)):
        raise TermsiftError(
            "a square array may be a matrix or rows of links; pass a SciPy sparse matrix, or its tolist()"
        )
    if hasattr(kind, "iloc"):
        return read_link_frame(data, reading)
    if hasattr(kind, "__arrow_c_stream__"):
        batches = pa.RecordBatchReader.from_stream(data)
        return read_link_batches(batches, batches.schema.names, reading, "the table")
    return read_link_tuples(iter(data), reading)


def _read_matrix(matrix: Any, reading: LinkReading) -> Iterator[LinkRows | Links]:
    """Entry (i, j) is the weight of the link from node i to node j."""
    if matrix.shape[0] != matrix.shape[-1] or len(matrix.shape) != 2:
        raise TermsiftError(f"the matrix must be square, not {matrix.shape}")
    yield Links.numbered(range(matrix.shape[0]), Findings())
    entries, name = matrix.tocoo(), "the matrix's entries"
    columns = [entries.row, entries.col, entries.data.astype(float)]
    if reading.drops_weights:
        columns = [column[entries.data != 0] for column in columns]
    chosen = choose_columns(numbered_names(3), reading, name, usual_weight=2)
    for start in range(0, len(columns[0]), ROWS):
        used = [to_arrow(columns[index][start : start + ROWS]) for index in chosen.used]
        yield LinkRows(name, start + 1, chosen, used, reading.both_ways)


def _read_networkx(graph: Any, reading: LinkReading) -> Iterator[LinkRows | Links]:
    edges = list(graph.edges(data=reading.fields[2] or "weight"))
    return _read_graph(list(graph), edges, graph.is_directed(), reading)


def _read_igraph(graph: Any, reading: LinkReading) -> Iterator[LinkRows | Links]:
    nodes = graph.vs["name"] if "name" in graph.vs.attributes() else list(range(graph.vcount()))
    attribute = reading.fields[2] or "weight"
    weights = graph.es[attribute] if attribute in graph.es.attributes() else [None] * graph.ecount()
    edges = [
        (nodes[source], nodes[target], weight)
        for (source, target), weight in zip(graph.get_edgelist(), weights, strict=True)
    ]
    return _read_graph(nodes, edges, graph.is_directed(), reading)


def _read_graph(
    nodes: list[Any], edges: list[tuple[Any, Any, Any]], directed: bool, reading: LinkReading
) -> Iterator[LinkRows | Links]:
    """An edge without a weight weighs 1, as in NetworkX."""
    try:
        ids = list(map(node_id, nodes))
    except BadRecord as error:
        raise TermsiftError(f"the graph: {error}") from None
    if len(set(ids)) < len(ids):
        raise TermsiftError("two nodes of the graph have the same id as text; give them distinct names")
    weighted = not reading.drops_weights and any(weight is not None for *_, weight in edges)
    if any(reading.fields[:2]) or (reading.fields[2] and not weighted):
        raise TermsiftError(
            "a graph has no columns; give no field but weight_field, with an attribute of its edges"
        )
    links: Iterable[tuple[Any, ...]] = (
        (source, target, 1 if weight is None else weight) if weighted else (source, target)
        for source, target, weight in edges
    )
    undirected = not directed if reading.both_ways is None else reading.both_ways
    yield Links.of_nodes(Texts.of(ids))
    for rows in read_link_tuples(iter(links), LinkReading(header=False, undirected=undirected)):
        yield replace(rows, source="the graph")
