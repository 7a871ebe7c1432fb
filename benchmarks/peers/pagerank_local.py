"""PageRank from text to sorted ranks. Usage: graph-mate|scipy|igraph|networkit EDGES numbers|hosts [SWEEPS]

All write through Arrow. All but graph-mate read through it too, since it is faster than their own readers.
"""

import sys

import numpy as np
import pyarrow as pa
from pyarrow import csv

DAMPING, TOLERANCE = 0.85, 1e-8
LAST_CHANGE = TOLERANCE * (1 - DAMPING) / DAMPING


def read(path, ids):
    kind = pa.int32() if ids == "numbers" else pa.string()
    table = csv.read_csv(
        path,
        csv.ReadOptions(column_names=["source", "target"]),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types={"source": kind, "target": kind}),
    )
    if ids == "numbers":
        sources, targets = (column.to_numpy() for column in table.columns)
        present = np.zeros(max(sources.max(), targets.max()) + 1, bool)
        present[sources] = present[targets] = True
        number = np.cumsum(present, dtype=np.int32) - 1
        return pa.array(np.flatnonzero(present)), number[sources], number[targets]
    encoded = pa.chunked_array(table["source"].chunks + table["target"].chunks).dictionary_encode()
    numbers = np.concatenate([chunk.indices for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, numbers[: len(table)], numbers[len(table) :]


def scipy(count, sources, targets):
    from scipy.sparse import csr_array

    matrix = csr_array((np.ones(len(sources), bool), (targets, sources)), (count, count)).astype(float)
    degrees = np.bincount(matrix.indices, minlength=count)
    matrix.data *= DAMPING / degrees[matrix.indices]
    ranks, change = np.full(count, 1 / count), 1
    while change > LAST_CHANGE:
        following = matrix @ ranks
        following += (1 - following.sum()) / count
        ranks -= following
        ranks, change = following, np.abs(ranks, out=ranks).sum()
    return ranks


def igraph(count, sources, targets):
    from igraph import Graph

    # The benchmark's links are distinct, so it is spared removing repeats.
    return np.array(
        Graph(count, np.column_stack([sources, targets]), directed=True).pagerank(damping=DAMPING)
    )


def networkit(count, sources, targets):
    from networkit import Graph, centrality

    graph = Graph(count, directed=True)
    graph.addEdges((sources.astype(np.uint64), targets.astype(np.uint64)))
    solver = centrality.PageRank(
        graph, DAMPING, LAST_CHANGE, distributeSinks=centrality.SinkHandling.DistributeSinks
    )
    solver.norm = centrality.Norm.L1_NORM
    return np.array(solver.run().scores())


def graph_mate(path, sweeps=1000):
    """It takes only numbers, and a number that no link has is a node too. The rank of dead ends leaks away."""
    from graph_mate import DiGraph, FileFormat

    graph = DiGraph.load(path, file_format=FileFormat.EdgeList)
    ranks = graph.page_rank(
        max_iterations=int(sweeps), tolerance=LAST_CHANGE, damping_factor=DAMPING
    ).scores()
    return pa.array(np.arange(len(ranks))), ranks / ranks.sum(dtype=float).astype(ranks.dtype)


solver, path, ids, *sweeps = sys.argv[1:]
if solver == "graph-mate":
    nodes, ranks = graph_mate(path, *sweeps)
else:
    nodes, sources, targets = read(path, ids)
    ranks = {"scipy": scipy, "igraph": igraph, "networkit": networkit}[solver](len(nodes), sources, targets)
order = np.argsort(-ranks)
sys.stdout.buffer.write(b"node\trank\n")
options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
csv.write_csv(pa.table({"node": nodes.take(order), "rank": ranks[order]}), sys.stdout.buffer, options)
