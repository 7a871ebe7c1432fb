import csv
import gzip
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse
from hypothesis import given, settings, strategies as st

import termsift
from termsift import TermsiftError, _kernel
from tests.graphs import distance, parse_ranks, random_graph, ranks_of, true_ranks, write_links
from tests.support import TERMSIFT, error_of, output_of, run, write

TRIANGLE = [("0", "1"), ("0", "2"), ("1", "2")]


def ranked(edges, **options):
    return ranks_of(termsift.pagerank(edges, **options))


def close(expected):
    return pytest.approx(expected, abs=6e-6)


def test_small_graphs_on_which_others_go_wrong():
    assert ranked([(0, 1)]) == close({"0": 0.35088, "1": 0.64912})
    assert ranked([(0, 1)], teleport=0) == close({"0": 0.54054, "1": 0.45946})
    assert ranked([("0", "1"), *TRIANGLE])["1"] == close(0.28155)
    chain = ranked([(0, 1), (1, 2)], nodes=range(2000))
    assert [round(2000 * chain[node], 3) for node in "012"] == [0.999, 1.848, 2.569]


def test_ids_are_printed_as_typed_and_ties_go_by_id():
    printed = output_of(
        "pagerank", write("a.txt", "7 007\n007 9999999999999999999999\n9999999999999999999999 7")
    )
    assert printed == b"node\trank\n" + b"".join(
        b"%s\t0.333333333333\n" % id for id in (b"007", b"7", b"9" * 22)
    )


@given(
    seed=st.integers(0, 10_000),
    weighted=st.booleans(),
    teleports=st.booleans(),
    damping=st.sampled_from([0, 0.5, 0.85, 0.99]),
    tolerance=st.sampled_from([1e-2, 1e-5, 1e-10]),
)
@settings(max_examples=60)
def test_the_distance_to_igraph_is_within_the_bound(seed, weighted, teleports, damping, tolerance):
    links, teleport = random_graph(seed, weighted=weighted)
    teleport = teleport if teleports else None
    found = ranked(links, teleport=teleport, damping=damping, tolerance=tolerance)
    assert distance(found, true_ranks(links, teleport, damping)) <= tolerance
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_workers_change_no_digit(monkeypatch):
    monkeypatch.setattr("termsift.reading.files.BLOCK_SIZE", 500)
    monkeypatch.setattr("termsift.local.graph.RANGE_BITS", 7)
    monkeypatch.setattr("termsift.local.graph.LINKS_PER_RANGE", 200)
    links, _ = random_graph(1, 1000)
    files = [write_links(f"{index}.tsv", links[index::3]) for index in range(3)]
    one, *others = (termsift.pagerank(files, weight_field=3, workers=workers) for workers in (1, 2, 5))
    assert others == [one, one]
    assert distance(ranks_of(one), true_ranks(links)) <= 1e-8
    assert termsift.pagerank(files, weight_field=3, top=700) == one[:700]


@pytest.mark.parametrize(
    "content",
    [
        "# comment\r\n0\t1\r0\t2\n\n1\t2",
        "\ufeff0 1\n  0   2 \n1\t2\n",
        "% asym\n% 3 3\n0 1\n0 2\n1 2\n",
        "source,target\n0,1\n0, 2\n,\n1,2,\n",
        '"Target";"Kind";"SOURCE"\n"1";"a;b";"0"\n2;;0\n2;x;1\n',
        '"from" "to"\n"0" "1"\n"0" "2"\n"1" "2"\n',
        "source,target\r\n0,1\r\nsource,target\r\n0,2\r\n1,2\r\n",
        "source;target;weight\n0;1;2,5\n0;2;2,500\n1;2;0,5\n",
        "alpha beta\n0 1\n0 2\n1 2\n",
        "0 1 0.5\n0 2 7\n1 2 1\n",
    ],
    ids=range(10),
)
def test_edge_lists_as_they_are_published(content):
    for path in (write("a.txt", content), write("b.txt.gz", gzip.compress(content.encode()))):
        assert distance(ranked(path), true_ranks(TRIANGLE)) <= 1e-8


def test_a_first_row_of_nodes_is_a_link():
    assert list(ranked(write("a.txt", "node1 node2\nnode2 node3\nnode3 node1")).values()) == close(
        [1 / 3] * 3
    )
    assert ranked(write("a.csv", "user_id,friend_id\na,b\n")).keys() == {"a", "b"}
    assert ranked(pd.DataFrame({"source": ["a", "b"], "target": [" b", "a "]})).keys() == {"a", "b"}
    for content in ("0: 1 2\n1: 2\n", "0\t1,2\n1\t2\n"):
        assert ranked(write("a.adj", content), format="adjacency") == ranked(TRIANGLE)
    with pytest.raises(TermsiftError, match="square array"):
        ranked(np.ones((3, 3), int))


def test_ids_may_hold_spaces_commas_and_quotes():
    assert ranked(write("a.tsv", 'New York\ta,"b"\n')).keys() == {"New York", 'a,"b"'}
    assert ranked(write("a.csv", '"a,""b""",New York\n')).keys() == {"New York", 'a,"b"'}
    assert ranked(write("a.txt", "#a #b\n"), comment="").keys() == {"#a", "#b"}


def test_adjacency_lists_parquet_tables_and_matrices():
    expected = ranked(TRIANGLE)
    columns = {"dst": [1, 2, 2], "src": [0, 0, 1]}
    pq.write_table(pa.table(columns), "a.parquet")
    matrix = scipy.sparse.csr_array(([1, 1, 1], (columns["src"], columns["dst"])), (3, 3))
    for edges in (
        "a.parquet",
        pa.table(columns),
        pd.DataFrame(columns),
        pl.DataFrame(columns),
        matrix,
        iter(TRIANGLE),
    ):
        assert ranked(edges) == expected
    assert ranked(write("a.adj", "0 1 2\n1 2\n2\n"), format="adjacency") == expected
    assert parse_ranks(output_of("pagerank", "-", input=b"0 1\n0 2\n1 2")) == expected


def test_nodes_names_teleport_files_and_the_summary():
    write("links.csv", "From,To,W\na,b,1\na,b,2\na,c,1\nc,a,0\n")
    write("nodes.csv", "id,label\na,Alpha\nlonely,\n")
    write("teleport.txt", "# weights\na,3\nlonely,1\n")
    finished = run(
        "pagerank", "links.csv", "--weight-field", "w", "--nodes", "nodes.csv", "--teleport", "teleport.txt"
    )
    expected = true_ranks([("a", "b", 3), ("a", "c", 1), ("lonely", "c", 0)], {"a": 3, "lonely": 1})
    assert distance(parse_ranks(finished.stdout), expected) <= 1e-8
    assert finished.stdout.splitlines()[1].endswith(b"\tAlpha")
    summary = re.match(
        rb"4 nodes, 3 links, 3 dead ends; \d+ iterations, L1 error at most ([^;]+); 1 line", finished.stderr
    )
    assert float(summary[1]) <= 1e-8


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("0 1\n1 2 3\n2\n", [], "line 2: the line has 3 fields, not 2; give --format adjacency"),
        ("0 1 2\n1 0 2\n", [], "--format adjacency"),
        ("0 1 1\n1 2 -1\n", ["--weight-field", 3], "line 2: the weight '-1'"),
        ("# x\n0 1 1\n1 2 nan\n", ["--weight-field", 3], "line 3: the weight 'nan'"),
        ("a,b\nc,\n", [], "line 2: a node's id is empty"),
        ("0 1\n", ["--teleport", "9"], "'9'"),
        ("0 1\n", ["--damping", 1], "not 1.0"),
        ("0 1\n", ["--tolerance", 1e-16], "cannot be reached"),
        ("from to\n0 1\n", ["--weight-field", "w"], "from: 'from', 'to'"),
        ("a,b,NaN\nc,d,1\n", ["--weight-field", 3], "line 1: the weight 'NaN'"),
        ("a\tb,c\nb\tc\n", ["--format", "adjacency"], "parted alike"),
        ("# nothing\n", [], "the graph is empty"),
        ("My links\nsource target\na b\n", [], "line 1 looks like a title"),
    ],
    ids=range(13),
)
def test_bad_input(content, options, words):
    assert words in error_of("pagerank", write("a.txt", content), *options)


def test_a_bound_that_rounding_keeps_out_of_reach_is_an_error():
    star = [(leaf, "hub") for leaf in range(200_000)]
    with pytest.raises(TermsiftError, match="rounding keeps the error bound"):
        termsift.pagerank(star, tolerance=6e-12)


def test_a_star_at_high_damping_is_refused_at_once(monkeypatch):
    firsts, sweep = [], _kernel.sweep
    monkeypatch.setattr(_kernel, "sweep", lambda *given: firsts.append(given[1]) or sweep(*given))
    star = pa.table({"source": np.arange(1, 250_000), "target": np.zeros(249_999, int)})
    for undirected in (False, True):
        with pytest.raises(TermsiftError, match="rounding keeps the error bound"):
            termsift.pagerank(star, damping=0.999, undirected=undirected)
    assert 0 < firsts.count(0) < 250
    assert ranked(star, damping=0.999, tolerance=1e-6, top=1) == close({"0": 0.49975})
    assert "rounding" in error_of(
        "pagerank", write("a.txt", "0 1"), "--damping", 0.9999999, "--engine", "sim"
    )


@pytest.mark.slow
def test_spark_refuses_a_star_at_high_damping_at_once(java):
    star = write_links("star.tsv", ((leaf, 0) for leaf in range(1, 250_000)))
    finished = run(
        "pagerank", star, "--damping", 0.999, "--engine", "spark", "--master", "local[1]", timeout=120
    )
    assert b"rounding keeps the error bound" in finished.stderr


@pytest.mark.parametrize(
    ("graph", "name"),
    [
        ("Wiki-Vote.txt", "wiki-vote"),
        ("web-Google_10k.txt", "web-google-10k"),
        ("wikispeedia/links.tsv", "wikispeedia"),
    ],
)
def test_published_graphs(shared, graph, name):
    expected = parse_ranks((shared / f"expected/{name}-pagerank-top100.tsv").read_bytes())
    assert (
        distance(parse_ranks(output_of("pagerank", shared / "data/graphs" / graph, "--top", 100)), expected)
        <= 1e-8
    )


@pytest.mark.parametrize(
    ("graph", "answer", "steps"),
    [
        ("example/example-directed-input", "example/example-directed-PR", 2),
        ("example/example-directed.e", "example/example-directed-PR", 2),
        ("example/example-undirected-input", "example/example-undirected-PR", 2),
        ("pr/dir-input", "pr/dir-output", 14),
        ("pr/undir-input", "pr/undir-output", 26),
    ],
)
def test_ldbc(shared, graph, answer, steps):
    folder = shared / "data/graphs/ldbc"
    expected = {
        node: float(rank)
        for node, rank in csv.reader((folder / answer).read_text().splitlines(), delimiter=" ")
    }
    found = ranked(folder / graph, iterations=steps, format="adjacency" if graph.endswith("input") else None)
    assert found == pytest.approx(expected, rel=1e-4)  # LDBC's own margin


def cluster_command(seed):
    links, teleport = random_graph(seed)
    write("a.tsv", "# links\nsource\ttarget\tweight\n" + write_links("draft", links[:80]).read_text())
    write(
        "b.tsv.gz", gzip.compress(b"source\ttarget\tweight\n" + write_links("draft", links[80:]).read_bytes())
    )
    lists = [
        "--teleport",
        write_links("teleport.tsv", teleport.items()),
        "--nodes",
        write("nodes.tsv", "extra\tName"),
    ]
    command = ["pagerank", "a.tsv", "b.tsv.gz", "--weight-field", "weight", *lists]
    return command, lambda damping: true_ranks([*links, ("extra", "x", 0)], teleport, damping)


SPLIT = ["--conf", "mapreduce.job.reduces=2", "--conf", "mapreduce.input.fileinputformat.split.minsize=1"]


def test_the_simulator_loops_until_the_bound_holds():
    command, truth = cluster_command(2)
    finished = run(*command, "--engine", "sim", "--damping", 0.4, "--tolerance", 1e-3, *SPLIT)
    assert distance(parse_ranks(finished.stdout), truth(0.4)) <= 1e-3
    assert run(*command).stderr.split(b";")[0] in finished.stderr


def test_the_simulator_names_a_bad_line_and_writes_parts():
    path = write("a.txt", "0 1\n" * 50 + "0\n")
    assert error_of("pagerank", path, "--engine", "sim", "--conf", "mapreduce.map.maxattempts=1") == error_of(
        "pagerank", path
    )
    termsift.pagerank(TRIANGLE, engine="sim", iterations=1, output="parts/")
    assert ranks_of(pq.read_table("parts")) == ranked(TRIANGLE, iterations=1)


@pytest.mark.slow
def test_two_iterations_on_hadoop_equal_the_simulators(hadoop):
    command = [*cluster_command(3)[0], "--iterations", 2]
    simulated = output_of(*command, "--engine", "sim", *SPLIT)
    assert output_of(*command, "--engine", "hadoop", *SPLIT) == simulated
    assert distance(parse_ranks(simulated), parse_ranks(output_of(*command))) < 1e-11


@pytest.mark.slow
def test_spark_keeps_the_bound_and_writes_parts(java):
    command, truth = cluster_command(4)
    output_of(*command, "--engine", "spark", "--master", "local[2]", "--damping", 0.6, "-o", "parts.tsv/")
    parts = [parse_ranks(path.read_bytes()) for path in Path("parts.tsv").glob("part-*")]
    assert len(parts) == 2
    assert distance(parts[0] | parts[1], truth(0.6)) <= 1e-8


@pytest.mark.slow
def test_a_killed_run_on_spark_resumes(java):
    links, _ = random_graph(5, weighted=False)
    command = ["pagerank", write_links("a.tsv", links), "--iterations", 25]
    on_spark = [*command, "--engine", "spark", "--master", "local[2]", "--checkpoint", "saved"]
    with subprocess.Popen([*TERMSIFT, *map(str, on_spark)], start_new_session=True) as process:
        while not list(Path().glob("saved/*/10/_SUCCESS")):
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    finished = run(*on_spark)
    assert re.search(b"resumed after [12]0", finished.stderr)
    assert distance(parse_ranks(finished.stdout), parse_ranks(output_of(*command))) < 1e-11
    assert os.listdir("saved") == []


def test_the_first_bad_line_is_named_whatever_the_workers():
    lines = [f"{number} {number + 1}\n" for number in range(300_000)]
    lines[170_000] = lines[-1] = "alone\n"
    assert "line 170001" in error_of("pagerank", write("a.txt", "".join(lines)), "--workers", 5)
