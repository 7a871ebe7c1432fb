"""The kernels for graphs against plain Python. test_sanitizers.py runs this file too."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift.graphs.layout import Layout
from termsift.graphs.links import LinkReading
from termsift.graphs.text import LinkLines
from tests.graphs import distance, random_graph, ranks_of, true_ranks
from tests.kernel.outcomes import outcome

PIECES = [
    b"a",
    b"1",
    b"2.5",
    b"-1",
    b"1e400",
    b"a-long-name.example",
    "é".encode(),
    b"\xff",
    b"\xef\xbb\xbf",
    b"\x01",
]
PIECES += [b" ", b" ", b"\t", b",", b",", b'"', b'"a"', b"#", b"\n", b"\r", b"\r\n"]


@given(
    block=st.lists(st.sampled_from(PIECES), max_size=9).map(b"".join),
    delimiter=st.sampled_from(" \t,"),
    columns=st.sampled_from([(0,), (2,), (3, 1, 0, 2)]),
)
@settings(max_examples=2000)
def test_the_scanner_of_links_equals_the_python_parser(block, delimiter, columns):
    chunk = LinkLines(LinkReading(), Layout(delimiter, *columns), "file", 0, 1, block)
    assert outcome(chunk.parse) == outcome(lambda: [chunk.parse_plainly()])


def spelled(batches):
    links = []
    for batch in batches:
        ends = zip(np.repeat(batch.sources, batch.run_lengths).tolist(), batch.targets.tolist(), strict=True)
        name = str if batch.ids is None else batch.ids.strings().__getitem__
        links += [(name(source), name(target)) for source, target in ends]
    return sorted(links)


IDS = st.sampled_from(
    [b"0", b"7", b"07", b"12345678", b"999999999", b"4294967295", b"1:", b"/", b"", *PIECES]
)


@given(
    lines=st.lists(st.tuples(IDS, IDS), min_size=1, max_size=3),
    repeats=st.sampled_from([1, 700]),
    delimiter=st.sampled_from(" \t,"),
    end=st.sampled_from([b"\n", b"\r\n"]),
    numeric=st.booleans(),
)
@settings(max_examples=1000)
def test_the_scanners_of_plain_links_equal_the_python_parser(lines, repeats, delimiter, end, numeric):
    block = b"".join(delimiter.encode().join(line) + end for line in lines) * repeats
    chunk = LinkLines(LinkReading(), Layout(delimiter, 2, numeric=numeric), "file", 0, 1, block)
    try:
        links = chunk.parse_plainly()
    except termsift.TermsiftError:
        with pytest.raises(termsift.TermsiftError):
            chunk.numbered()
    else:
        assert spelled(chunk.numbered()) == sorted(
            zip(links.sources.strings(), links.targets.strings(), strict=True)
        )


@pytest.mark.parametrize("count", [1, 3, 7, 15])
def test_sweeps_of_each_width(count):
    links, _ = random_graph(2, 200)
    found = termsift.pagerank(links, topics={topic: links[topic][0] for topic in range(count)}).to_pandas()
    ranks = found[found["topic"] == str(count - 1)].set_index("node")["rank"].to_dict()
    assert distance(ranks, true_ranks(links, {links[count - 1][0]: 1})) <= 1e-8


def test_sweeps_over_several_ranges(monkeypatch):
    monkeypatch.setattr("termsift.local.graph.RANGE_BITS", 6)
    monkeypatch.setattr("termsift.local.graph.LINKS_PER_RANGE", 90)
    for weighted in (False, True):
        links, teleport = random_graph(0, 500, weighted)
        assert (
            distance(ranks_of(termsift.pagerank(links, teleport=teleport)), true_ranks(links, teleport))
            <= 1e-8
        )
