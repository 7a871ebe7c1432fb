"""--topics: many teleport vectors at once, each against igraph."""

import csv
import io

import pandas as pd
import pytest

import termsift
from tests.graphs import distance, random_graph, true_ranks, write_links
from tests.support import error_of, output_of, refusal, write

LINKS, _ = random_graph(8, 120)
NODES = sorted({source for source, *_ in LINKS})
PAIRS = [("art", NODES[0]), ("art", NODES[1]), ("sport", NODES[2]), ("sport", NODES[1]), ("sport", NODES[-1])]


def topics_of(count):
    return {f"topic {number:02}": dict.fromkeys(NODES[number : 2 * number + 1], 1) for number in range(count)}


def check(rows, topics):
    overall = true_ranks(LINKS)
    assert list(dict.fromkeys(row["topic"] for row in rows)) == list(topics)
    for topic, teleport in topics.items():
        own = [row for row in rows if row["topic"] == topic]
        assert distance({row["node"]: float(row["rank"]) for row in own}, true_ranks(LINKS, teleport)) <= 1e-8
        lifts = [float(row["rank"]) / overall[row["node"]] for row in own]
        assert [float(row["lift"]) for row in own] == pytest.approx(lifts, rel=1e-5)


def ranked(topics, **options):
    return termsift.pagerank(LINKS, topics=topics, quiet=True, **options)


@pytest.mark.parametrize("count", [1, 2, 6, 15, 16, 20])
def test_each_topic_is_within_the_bound(count):
    check(ranked(topics_of(count)).to_pylist(), topics_of(count))


def test_top_applies_to_each_topic_and_workers_change_no_digit(monkeypatch):
    monkeypatch.setattr("termsift.local.graph.RANGE_BITS", 4)
    rows = ranked(PAIRS, workers=1).to_pylist()
    assert ranked(PAIRS, top=3, workers=3).to_pylist() == rows[:3] + rows[len(rows) // 2 :][:3]


def test_files_as_users_save_them():
    frame = pd.DataFrame(PAIRS, columns=["topic", "node"])
    frame[["node", "topic"]].rename(columns=str.title).to_csv(
        "a.csv", sep=";", index=False, encoding="utf-8-sig"
    )
    frame.to_parquet("a.parquet")
    frame.to_csv("indexed.csv")
    for given in (frame, "a.csv", "a.parquet", "indexed.csv", write_links("a.tsv", [*PAIRS, PAIRS[0]])):
        assert ranked(given) == ranked(PAIRS)


def test_bad_topics():
    links = write("links.txt", "a b\n")
    message = error_of("pagerank", links, "--topics", write("t.csv", "topic,node\nart,a\nart,zz\n"))
    assert "lacks 'zz' of the topic 'art'" in message
    assert "add them with --nodes" in message
    assert "leave out --teleport" in error_of("pagerank", links, "--topics", "t.csv", "--teleport", "a")
    assert "--topics" in error_of("pagerank", links, "--topics", "t.csv", "--engine", "sim")
    assert "no rows" in refusal(ranked, [])


def test_lift_shows_what_is_particular_to_music(shared):
    folder = shared / "data/graphs/wikispeedia"
    rows = (
        line.split("\t")
        for line in (folder / "categories.tsv").read_text().splitlines()
        if line[:1] not in "#"
    )
    music = {article for article, category in rows if category.startswith("subject.Music")}
    options = {"topics": {"music": sorted(music)}, "nodes": folder / "articles.tsv", "quiet": True}
    found = termsift.pagerank(folder / "links.tsv", **options).to_pandas()
    others = found[~found["node"].isin(music)]
    assert others["node"].iloc[0] == "United_States"
    assert others["lift"].iloc[0] < 2
    assert list(others.nlargest(3, "lift")["node"]) == ["Top_of_the_Pops", "Celine_Dion", "Paul_McCartney"]


@pytest.mark.slow
def test_topics_on_spark(java):
    topics = topics_of(17)
    listed = write_links(
        "topics.tsv", [("topic", "node"), *((topic, node) for topic in topics for node in topics[topic])]
    )
    links = write_links("links.tsv", [("source", "target", "weight"), *LINKS])
    output = output_of("pagerank", links, "--topics", listed, "--engine", "spark", "--master", "local[2]")
    check(list(csv.DictReader(io.StringIO(output.decode()), delimiter="\t")), topics)


@pytest.mark.parametrize(
    "content",
    [
        "id,topic,node\n1,7,4\n2,7,3\n",
        "page_id,category_id\n4,7\n3,7\n",
        "topic,year,user_id\n7,1,4\n7,2,3\n",
        "topic node weight\n7 4 2\n7 3 2\n",
    ],
)
def test_columns_are_told_by_their_names(content):
    links = [(1, 2), (2, 3), (3, 1), (4, 1)]
    assert termsift.pagerank(links, topics=write("t.txt", content)) == termsift.pagerank(
        links, topics={7: [3, 4]}
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("topic,node\nx,a,b\n", "3 fields, not 2"),
        ("x,a,5\ny,b,1\n", "3 fields, not 2"),
        ("group,a\nfood,b\n", "may be a header"),
        ("topic,year,page\nx,a,b\n", "call two columns topic and node"),
    ],
)
def test_a_file_that_could_be_misread(content, words):
    assert words in refusal(termsift.pagerank, [("a", "b")], topics=write("t.csv", content))
