"""A graph is read as its input declares it, or refused by name."""

import gzip
import io
import subprocess
import sys
import unicodedata
from pathlib import Path

import igraph
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse

import termsift
from termsift import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.links import LinkReading
from termsift.storage.storage import Storage
from tests.graphs import (
    both_ways,
    distance,
    engine_options,
    on_every_engine,
    parse_ranks,
    random_graph,
    ranks_of,
    true_ranks,
    write_links,
)
from tests.support import ROOT, error_of, output_of, run, write

CASES = ROOT / "tests/cases/graphs"
STAR = [("1", "2"), ("2", "3"), ("2", "4")]
CHAIN = [("a", "b"), ("b", "c")]
WEIGHTED = [("a", "b", 100), ("a", "c", 1), ("b", "a", 1), ("c", "a", 1)]
HASHTAGS = [("#ai", "#ml"), ("#ml", "bob"), ("bob", "#ai"), ("ann", "bob")]
READ = {
    "out.star": both_ways(STAR),
    "snap.ungraph.txt": both_ways(STAR),
    "gephi.csv": both_ways([("a", "b", 1), ("b", "c", 1), ("b", "d", 1)]),
    "out.bip": both_ways([("left:1", "right:1"), ("left:1", "right:2"), ("left:2", "right:1")]),
    "weighted.csv": WEIGHTED,
    "hashtags.tsv": HASHTAGS,
    "from-r.csv": CHAIN,
    "networkx.edgelist": [*CHAIN, ("c", "a")],
    "one-percent-real.mtx": [("2", "1", 0.5), ("3", "2", 1.5), ("4", "2", 2.5)],
}
MIXED = "Source,Target,Type,Label\na,b,Undirected,x\nb,c,Directed,\nc,d,undirected,\nd,e,,x\n"
MIXED_LINKS = [*both_ways([("a", "b"), ("c", "d")]), ("b", "c"), ("d", "e")]


def ranked(edges, **options):
    return ranks_of(termsift.pagerank(edges, **options))


def assert_graph(edges, links, **options):
    assert distance(ranked(edges, **options), true_ranks(links)) <= 1e-8


def refusal(edges, **options):
    with pytest.raises(TermsiftError) as caught:
        termsift.pagerank(edges, **options)
    return str(caught.value)


@pytest.mark.parametrize("name", READ)
def test_files_plain_compressed_and_piped(name):
    content = (CASES / name).read_bytes()
    assert_graph(CASES / name, READ[name])
    assert_graph(write("a.gz", gzip.compress(content.replace(b"\n", b"\r\n"))), READ[name])
    assert distance(parse_ranks(output_of("pagerank", "-", input=content)), true_ranks(READ[name])) <= 1e-8


@pytest.mark.parametrize("name", READ)
def test_a_file_split_at_any_byte_has_the_same_links(name):
    def links(batches):
        return sorted(
            link
            for each in batches
            for link in zip(each.sources.strings(), each.targets.strings(), strict=True)
        )

    content = (CASES / name).read_bytes()
    graph = GraphInput.find(CASES / name, LinkReading(), Storage())
    source = graph.splittable(graph.sources[0])
    for start in range(1, len(content)):
        cut = content.index(b"\n", start) + 1
        first = graph.split_batches(io.BytesIO(content[:cut]), source, 0)
        second = graph.split_batches(io.BytesIO(content[cut:]), source, start)
        assert links([*first, *second]) == sorted(link[:2] for link in READ[name])


@pytest.mark.parametrize(
    ("content", "links"),
    [
        (MIXED, MIXED_LINKS),
        ("from,to,directed\na,b,FALSE\nb,c,TRUE\n", [*CHAIN, ("b", "a")]),
        ("source,target,type\na,b,friend\nb,c,foe\n", CHAIN),
        ("# This graph is undirected.\na b\nb c\n", both_ways(CHAIN)),
        ("# directed: false\na b\nb c\n", both_ways(CHAIN)),
        ("# Directed graph (each unordered pair of nodes is saved once)\na b\nb c\n", CHAIN),
        ("% asym posweighted\n1 2 3 99\n1 3 1 99\n", [("1", "2", 3), ("1", "3", 1)]),
        ("% asym unweighted\n1 2 1 99\n1 3 1 99\n", [("1", "2"), ("1", "3")]),
        (
            "%%MatrixMarket matrix coordinate pattern symmetric\n%note\n4 4 3\n2 1\n3 2\n4 2\n",
            both_ways(STAR),
        ),
        ("%%MatrixMarket matrix coordinate integer general\n3 3 1\n1 2 3\n", [("1", "2", 3), ("3", "1", 0)]),
        ("# source target weight\na b 100\na c 1\nb a 1\nc a 1\n", WEIGHTED),
        ("#target,source\nb,a\nc,b\n", CHAIN),
        ("Boss;Worker;Weight\na;b;10,0\na;c;0,1\nb;a;1\nc;a;1\n", WEIGHTED),
        (
            "a b {'colour': 'dark red', 'weight': 100}\na c {}\nb a {'weight': np.float64(1.0)}\nc a {}\n",
            WEIGHTED,
        ),
        ("# tags\n#ai #ml\n# more tags\n#ml bob\nbob #ai\nann bob\n", HASHTAGS),
        ("#made today\n1 2\n#5 6\n2 3\n2 4\n", STAR),
        (",0,1\n0,a,b\n1,b,c\n", CHAIN),
        ('"","V1","V2"\n"1","a","b"\n"2","b","c"\n', CHAIN),
        ("0,1\na,b\nb,c\n", CHAIN),
        ("gene_a\tgene_b\na\tb\nb\tc\n", CHAIN),
        ("v1 v2\nv3 v4\n", [("v1", "v2"), ("v3", "v4")]),
        ("ann,bob\n" + "cy,dan\n" * 2000 + "bob,cy\n", [("ann", "bob"), ("cy", "dan"), ("bob", "cy")]),
        ("a\tb\t\nb\tc\t\n", CHAIN),
    ],
    ids=range(23),
)
def test_other_ways_to_write_a_graph(content, links):
    assert_graph(write("a.txt", content), links)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("staff.csv", "--header or --no-header"),
        ("g.net", "Pajek"),
        ("g.gml", "GML"),
        ("g.graphml", "GraphML"),
    ],
)
def test_files_that_are_refused(name, words):
    assert words in error_of("pagerank", CASES / name)
    assert words in error_of("pagerank", CASES / name, "--engine", "sim")
    if name != "staff.csv":
        assert words in refusal(CASES / name, format="adjacency")
        assert words in refusal(CASES / name, source_field=1, target_field=2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("% a star\n4 3\n2\n1 3 4\n2\n2\n", "METIS"),
        ("3 3\n2 3\n1 3\n1 2\n", "METIS"),
        ("3 2 001\n2 7\n1 7 3 9\n2 9\n", "METIS"),
        ("digraph {\na -> b\n}\n", "DOT"),
        ("c roads\np sp 2 1\na 1 2 5\n", "DIMACS"),
        ('{"source":"a","target":"b"}\n', "JSON"),
        (",a,b\na,0,1\nb,1,0\n", "adjacency matrix"),
        ("0 1 1\n1 0 0\n1 0 0\n", "adjacency matrix"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "as many rows as columns"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n", "dense"),
        ("3 4\n1 2\n2 3\n3 1\n1 3\n", "header=True or header=False"),
        ("u,v\nann,bob\nbob,cy\n", "header=True or header=False"),
        ("#ai\tbob\nann\tbob\n", "line 1: the line starts with #"),
        ("Employee,Manager\nAnn,Sales Manager\n", "header=True or header=False"),
        ("#ai\tbob\n", "line 1: the line starts with #"),
        ("ann\tbob\n" * 2000 + "#ai\tbob\n", "line 2001: the line starts with #"),
        ("# not an undirected graph\n1 2\n", "directed=True or undirected=True"),
        ("1 2\n# Undirected graph\n2 3\n", "line 2: the comment changes the direction"),
        ("1,2\n" * 2000 + "2,NA\n", "line 2001: a node's id is missing"),
        ("1,2.0\n2,3.0\n", "two spellings"),
        ("a\tZoë\n" * 2000 + "a\tZoe\u0308\n", "two spellings"),
        ("source,target,weight\na,b,-1\n", "weight_field='none'"),
        ("userId,movieId\n1,1\n1,2\n2,1\n", "two kinds of node"),
    ],
    ids=range(23),
)
def test_what_is_ambiguous_or_another_format_is_refused(content, words):
    assert words in refusal(write("a.txt", content))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["", "\n"])
def test_a_bad_line_has_its_number_whatever_ends_the_lines(end, last):
    content = end.join(["# links", "source,target", "a,b", "b,c", "c", "c,a"]) + last
    assert "a.csv, line 5:" in refusal(write("a.csv", content.encode()))


def test_the_options_that_refusals_name_settle_it():
    assert ranked(CASES / "staff.csv", header=True).keys() == {"Ann", "Bob", "Cy"}
    assert len(ranked(CASES / "staff.csv", header=False)) == 5
    path = write("a.tsv", "#ai\tbob\nann\tbob\n")
    assert ranked(path, comment="").keys() == {"#ai", "ann", "bob"}
    assert ranked(path, comment="#").keys() == {"ann", "bob"}
    assert len(ranked(write("a.txt", "3 3\n2 3\n1 3\n1 2\n"), format="edges")) == 3
    assert len(ranked(write("a.csv", "userId,movieId\n1,2\n2,1\n"), source_field=1, target_field=2)) == 2


@pytest.mark.parametrize("weighted", [False, True])
def test_undirected_is_as_in_igraph(weighted):
    links = [link for link in random_graph(7, weighted=weighted)[0] if link[0] != link[1]]
    graph = igraph.Graph.TupleList(links, weights=weighted).simplify(combine_edges="sum")
    expected = dict(
        zip(graph.vs["name"], graph.pagerank(weights="weight" if weighted else None), strict=True)
    )
    fields = ["--no-header", *(["--weight-field", 3] if weighted else [])]
    printed = output_of("pagerank", write_links("a.tsv", links), "--undirected", *fields)
    for found in (parse_ranks(printed), ranked(links, undirected=True), ranked(graph)):
        assert distance(found, expected) <= 1e-8


def test_a_self_link_counts_once_with_weights_or_without():
    for links in ([*CHAIN, ("a", "a")], [("a", "b", 1), ("b", "c", 1), ("a", "a", 1)]):
        assert_graph(links, [("a", "b"), ("b", "a"), ("b", "c"), ("c", "b"), ("a", "a")], undirected=True)


def test_each_file_declares_for_itself_and_options_overrule_all():
    files = [CASES / "out.star", write("b.txt", "4 5\n")]
    assert_graph(files, [*both_ways(STAR), ("4", "5")])
    assert_graph(files, [*STAR, ("4", "5")], directed=True)
    assert_graph(files, both_ways([*STAR, ("4", "5")]), undirected=True)
    assert_graph(write("c.csv", MIXED), [*CHAIN, ("c", "d"), ("d", "e")], directed=True)
    assert_graph(write("d.adj", "2 1 3 4\n"), both_ways(STAR), format="adjacency", undirected=True)
    assert "not both" in error_of("pagerank", *files, "--directed", "--undirected")


def forms_of(content):
    frame = pd.read_csv(io.StringIO(content))
    table = pa.Table.from_pandas(frame)
    pq.write_table(table, "a.parquet")
    indexed = frame.set_index(list(frame.columns[:2]))
    return ["a.parquet", frame, indexed, table, pl.from_arrow(table), list(frame.itertuples())]


def test_tables_have_weights_and_directions_too():
    for edges in forms_of(MIXED):
        assert_graph(edges, MIXED_LINKS)
    for edges in [*forms_of((CASES / "weighted.csv").read_text()), CASES / "weighted.csv", WEIGHTED]:
        assert_graph(edges, WEIGHTED)
        assert_graph(edges, both_ways(WEIGHTED), undirected=True)
        assert_graph(edges, [link[:2] for link in WEIGHTED], weight_field="none")
    matrix = scipy.sparse.coo_array(([5, 1, 0], ([0, 0, 1], [1, 2, 2])), (3, 3))
    assert_graph(matrix, both_ways([("0", "1"), ("0", "2")]), undirected=True, weight_field="none")
    assert "matrix" in refusal(pd.DataFrame(matrix.toarray()))
    assert "header" in refusal([("source", "target"), *CHAIN])
    assert "dict" in refusal({"a": ["b"], "b": ["c"]})
    assert "two kinds of node" in refusal(pd.DataFrame({"user_id": [1, 2], "item_id": [2, 1]}))


def test_graphs_of_networkx():
    networkx = pytest.importorskip("networkx")
    graph = networkx.karate_club_graph()
    graph.add_edge(0, 0, weight=9)
    graph.add_node("lonely")
    for each in (graph, networkx.DiGraph(list(graph.edges))):
        expected = {
            str(node): rank for node, rank in networkx.pagerank(each, tol=1e-14, max_iter=999).items()
        }
        assert distance(ranked(each), expected) <= 1e-8
    assert "pass the graph itself" in refusal(graph.edges(data="weight"))
    assert ranked(networkx.read_pajek(CASES / "g.net")).keys() == {"ann", "bob", "cy"}
    assert ranked(networkx.read_gml(CASES / "g.gml", label="id")).keys() == {"0", "1"}
    assert ranked(networkx.read_graphml(CASES / "g.graphml")).keys() == {"a", "b"}


def test_the_summary_mentions_what_may_surprise():
    said = run("pagerank", write("a.txt", "a b 0.5\nb A 2\n"), "--nodes", write("n.txt", "a\nx\ny\n")).stderr
    assert b"column '3' of a.txt is not used" in said
    assert b"2 nodes have no link" in said
    assert b"'A' and 'a' look alike" in said


@pytest.mark.parametrize(
    "content",
    [
        "user_id,name\n1,Ann\n2,Bob Lee\n9,Cy\n",
        "Name;Team;ID\nAnn;x;1\nBob Lee;x;2\nCy;y;9\n",
        ",id,label\n0,1,Ann\n1,2,Bob Lee\n2,9,Cy\n",
        "#id\tname\n1\tAnn\n2\tBob Lee\n9\tCy\n",
        "1,Ann\n2,Bob Lee\n9,Cy\n",
        '1 "Ann"\n2 "Bob Lee"\n9 "Cy"\n',
    ],
    ids=range(6),
)
def test_lists_of_nodes(content):
    table = pa.table({"name": ["Ann", "Bob Lee", "Cy"], "user_id": [1, 2, 9]})
    pq.write_table(table, "nodes.parquet")
    frames = [table, table.to_pandas(), table.to_pandas().set_index("user_id"), pl.from_arrow(table)]
    for nodes in (write("nodes.txt", content), "nodes.parquet", *frames):
        found = termsift.pagerank(STAR, nodes=nodes).sort_by("node")
        assert found["node"].to_pylist() == ["1", "2", "3", "4", "9"]
        assert found["name"].to_pylist() == ["Ann", "Bob Lee", "", "", "Cy"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Ann,1\nBob,2\n", "column 2 holds more of the graph's nodes"),
        ("Our staff\nid,name\n1,Ann\n", "title"),
        ("Our staff\n1\n2\n", "header or a title"),
        ("user,name\n8,Ann\n9,Bob\n", "header or a title"),
        ("Employee\nann\ncy\n", "header or a title"),
        ("1\n#tag\n", "comment=''"),
        ("1.0\n2.0\n", "two spellings"),
        (unicodedata.normalize("NFD", "Zoë\n"), "two spellings"),
    ],
    ids=range(8),
)
def test_lists_of_nodes_that_are_refused(content, words):
    assert words in refusal([*STAR, ("ann", "Zoë")], nodes=write("nodes.txt", content))


def test_a_list_of_nodes_may_hold_spaces_and_hashtags():
    links = [("New York", "#ai")]
    path = write("nodes.txt", "# places\nNew York\nSan Jose\n#ai\n")
    assert ranked(links, nodes=path).keys() == {"New York", "San Jose", "#ai"}
    assert_graph(links, links, teleport=write("teleport.txt", "New York\n#ai\n"))


def test_all_nodes_and_teleports_are_used():
    write_links("links.tsv", CHAIN)
    write("x.txt", "x\n")
    write("y.txt", "y\n")
    write("t.csv", "weight,page\n3,b\n1,x\n")
    expected = true_ranks([("a", "b", 1), ("b", "c", 1), ("x", "y", 0)], {"a": 1, "b": 3, "x": 1})
    lists = ["--nodes", "x.txt", "--nodes", "y.txt", "--teleport", "a", "--teleport", "t.csv"]
    for found in (
        parse_ranks(output_of("pagerank", "links.tsv", *lists)),
        ranked(CHAIN, nodes=["x.txt", "y"], teleport=["a", Path("t.csv")]),
        ranked(CHAIN, nodes=pa.array(["x", "y"]), teleport=[{"a": 1}, pd.read_csv("t.csv")]),
    ):
        assert distance(found, expected) <= 1e-8
    assert "cannot read missing" in error_of("pagerank", "links.tsv", "--nodes", "missing")
    assert "nor a file" in refusal(CHAIN, nodes=["x.txt", "missing.txt"])
    assert "input" in error_of("pagerank", "links.tsv", *lists, "-o", "t.csv")
    assert "to_dict()" in refusal(CHAIN, teleport=pd.Series({"a": 2.0}))
    write("a", "b\n")
    assert "both a file and a node" in refusal(CHAIN, teleport="a")


@on_every_engine
def test_every_engine_reads_alike(engine, request):
    names = ["out.star", "out.bip", "hashtags.tsv", "networkx.edgelist"]
    files = [*(CASES / name for name in names), write("mixed.csv", MIXED)]
    nodes = write("nodes.csv", "name,user_id\nAnn,ann\nLone,lone\nEve,e\n")
    options = ["--iterations", 1, *engine_options(engine, request)]

    finished = run("pagerank", *files, "--nodes", nodes, *options)
    links = [*(link for name in names for link in READ[name]), *MIXED_LINKS]
    assert distance(parse_ranks(finished.stdout), ranked(links, nodes=["lone"], iterations=1)) < 1e-11
    assert b"1 node has no link" in finished.stderr
    if engine == "hadoop":  # the driver makes these refusals, and it is the simulator's too
        return

    for arguments, words in (
        ([CASES / "weighted.csv", CASES / "from-r.csv"], b"has weights and"),
        ([CASES / "out.star", "--nodes", write("swapped.csv", "Ann,1\n")], b"column 2 holds more"),
    ):
        finished = run("pagerank", *arguments, *options)
        assert finished.returncode and words in finished.stderr


@pytest.mark.slow
def test_a_spark_frame_has_weights_and_directions(java):
    script = """
import termsift
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
rows = [("Undirected", 3.0, "a", "b"), ("Directed", 1.0, "a", "c")]
edges = spark.createDataFrame(rows, "Type string, Weight double, Source string, Target string")
nodes = spark.createDataFrame([("Lone", "d")], "name string, id string")
print("node\\trank")
for row in termsift.pagerank(edges, nodes=nodes, iterations=2).collect():
    print(row["node"], row["rank"], sep="\\t")
"""
    expected = ranked([("a", "b", 3), ("b", "a", 3), ("a", "c", 1)], nodes=["d"], iterations=2)
    assert distance(parse_ranks(subprocess.check_output([sys.executable, "-c", script])), expected) < 1e-11
