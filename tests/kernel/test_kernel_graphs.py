"""The kernels for graphs against plain Python. test_sanitizers.py runs this file too."""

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


def test_sweeps_over_several_ranges(monkeypatch):
    monkeypatch.setattr("termsift.local.graph.NODES_PER_RANGE", 70)
    for weighted in (False, True):
        links, teleport = random_graph(0, 500, weighted)
        assert (
            distance(ranks_of(termsift.pagerank(links, teleport=teleport)), true_ranks(links, teleport))
            <= 1e-8
        )
