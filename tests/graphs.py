"""Random graphs, and igraph as the oracle for PageRank."""

import csv
import io
import random

import igraph
import pytest

from tests.support import write

on_every_engine = pytest.mark.parametrize(
    "engine", ["local", "sim", *(pytest.param(name, marks=pytest.mark.slow) for name in ("spark", "hadoop"))]
)


def engine_options(engine, request, split=True):
    """It starts what the engine needs."""
    if needed := {"spark": "java", "hadoop": "hadoop"}.get(engine):
        request.getfixturevalue(needed)
    small_splits = ["--conf", "mapreduce.input.fileinputformat.split.minsize=1"] if split else []
    return ["--engine", engine, *{"sim": small_splits, "spark": ["--master", "local[2]"]}.get(engine, [])]


def random_graph(seed, size=40, weighted=True):
    """Has dead ends, self-links, repeated links and a closed loop. Gives the links and a teleport."""
    generator = random.Random(seed)
    nodes = [f"node {number}é" if number % 3 else str(number) for number in range(size)]
    links = [(generator.choice(nodes[: size * 3 // 4]), generator.choice(nodes)) for _ in range(size * 3)]
    links += [*links[:5], (nodes[0], nodes[0]), (nodes[1], "x"), ("x", "y"), ("y", "x")]
    teleport = {source: generator.random() for source, _ in links[:4]}
    return [(*link, generator.choice([0.5, 1, 7.25])) for link in links] if weighted else links, teleport


def true_ranks(links, teleport=None, damping=0.85):
    weighted = len(links[0]) == 3
    graph = igraph.Graph.TupleList(
        links if weighted else dict.fromkeys(links), directed=True, weights=weighted
    )
    reset = teleport and [teleport.get(name, 0) for name in graph.vs["name"]]
    ranks = graph.personalized_pagerank(damping=damping, reset=reset, weights="weight" if weighted else None)
    return dict(zip(graph.vs["name"], ranks, strict=True))


def both_ways(links):
    """A self-link is its own way back."""
    return [*links, *((target, source, *weight) for source, target, *weight in links if source != target)]


def distance(found, expected):
    assert found.keys() == expected.keys()
    return sum(abs(found[node] - expected[node]) for node in expected)


def write_links(path, rows):
    return write(path, "".join("\t".join(map(str, row)) + "\n" for row in rows))


def ranks_of(table):
    return dict(zip(table["node"].to_pylist(), table["rank"].to_pylist(), strict=True))


def parse_ranks(output):
    rows = csv.DictReader(io.StringIO(output.decode(), newline=""), delimiter="\t")
    return {row["node"]: float(row["rank"]) for row in rows}
