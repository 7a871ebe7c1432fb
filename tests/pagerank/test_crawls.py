"""Links from WARC and WAT, and Common Crawl's own graphs."""

import gzip
import json
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest

import termsift
from tests.formats import warc_record
from tests.graphs import (
    distance,
    engine_options,
    on_every_engine,
    parse_ranks,
    random_graph,
    ranks_of,
    true_ranks,
)
from tests.support import ROOT, class_sizes, error_of, output_of, refusal, run, summary_of, write

PAGES = {
    "http://a.example/dir/one.html": """<A HREF="two.html#part">x</A> <a href='../up?x=1&amp;y=2'></a>
        <a href=//B.Example.:80/></a> <a href="#top"></a> <a href="mailto:me@c.example"></a>
        <a rel="noopener NoFollow" href="http://spam.example/"></a> <a href="javascript:go()"></a>
        <!-- <a href="http://comment.example/"> --> <script>"<a href='http://script.example/'>"</script>
        <link href="http://style.example/"> <img src="http://image.example/"> <a name="plain"></a>""",
    "https://b.example/": """<meta name=robots content="follow, max-image-preview: none"> <a href="early"></a>
        <base href="https://c.example/base/"> <base href="/other/">
        <area href=" https://user:secret@bücher.example/ä "> <a href="http://[bad/"></a> <a href="http://x y/"></a>""",
    "https://c.example/closed": '<meta name="ROBOTS" content="noindex, nofollow"> <a href="http://a.example/"></a>',
    "https://lone.example/": "No links.",
}
BETWEEN_PAGES = [
    ("http://a.example/dir/one.html", "http://a.example/dir/two.html"),
    ("http://a.example/dir/one.html", "http://a.example/up?x=1&y=2"),
    ("http://a.example/dir/one.html", "http://b.example/"),
    ("https://b.example/", "https://c.example/base/early"),
    ("https://b.example/", "https://xn--bcher-kva.example/%C3%A4"),
]
BETWEEN_HOSTS = [
    ("a.example", "b.example"),
    ("b.example", "c.example"),
    ("b.example", "xn--bcher-kva.example"),
]


def response(url, html, status="200 OK", kind="text/html; charset=utf-8"):
    content = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\n\r\n{html}".encode()
    return warc_record("response", url, "application/http; msgtype=response", content)


def described(url, links, head=None, status="200"):
    html = {"Head": head or {}, "Links": [{"path": "A@/href", **link} for link in links]}
    metadata = {"HTTP-Response-Metadata": {"Response-Message": {"Status": status}, "HTML-Metadata": html}}
    envelope = {"Container": {}, "Envelope": {"Payload-Metadata": metadata}}
    return warc_record("metadata", url, "application/json", json.dumps(envelope).encode())


def crawl():
    others = [
        response("http://gone.example/", '<a href="http://a.example/"></a>', "404 Not Found"),
        response("http://text.example/", '<a href="http://a.example/"></a>', kind="image/png"),
        warc_record(
            "request", "http://a.example/", "application/http; msgtype=request", b"GET / HTTP/1.1\r\n\r\n"
        ),
    ]
    return [*(response(*page) for page in PAGES.items()), *others]


def ranked(edges, **options):
    return ranks_of(termsift.pagerank(edges, quiet=True, **options))


def test_links_between_pages():
    path = write("a.warc", b"".join(crawl()))
    assert distance(ranked(path), ranked(BETWEEN_PAGES, nodes=list(PAGES))) < 2e-8
    assert "skipped 2 malformed URLs" in summary_of("pagerank", path)


@on_every_engine
def test_links_between_hosts(engine, request):
    files = [
        write("a.warc.gz", b"".join(map(gzip.compress, crawl()[:1]))),
        write("b.warc", b"".join(crawl()[1:])),
    ]
    finished = run("pagerank", *files, "--by", "host", "--iterations", 1, *engine_options(engine, request))
    expected = ranked(BETWEEN_HOSTS, nodes=["lone.example"], iterations=1)
    assert distance(parse_ranks(finished.stdout), expected) < 1e-11
    assert b"skipped 2 malformed URLs" in finished.stderr


def test_wat():
    links = [
        {"url": "b?x=1&#038;copy=2"},
        {"url": "//spam.example", "rel": "nofollow"},
        {"url": "//i.example", "path": "IMG@/src"},
    ]
    records = [
        warc_record("warcinfo", "", "application/warc-fields", b"software: none\r\n"),
        described("http://a.example/", links, {"Base": "http://b.example/dir/"}),
        described("http://c.example/", links, {"Metas": [{"name": "robots", "content": "none"}]}),
        described("http://gone.example/", links, status="404"),
        warc_record(
            "metadata", "http://a.example/", "application/json", b'{"Container": {}, "Envelope": {}}'
        ),
        warc_record("metadata", "http://cut.example/", "application/json", b'{"Container": {'),
    ]
    path = write("a.warc.wat.gz", b"".join(map(gzip.compress, records)))
    assert ranked(path) == ranked(
        [("http://a.example/", "http://b.example/dir/b?x=1&copy=2")], nodes=["http://c.example/"]
    )
    assert ranked(path, by="host") == ranked([("a.example", "b.example")], nodes=["c.example"])
    assert "skipped 1 page" in summary_of("pagerank", path)


def test_listed_nodes_are_spelled_as_links_are():
    path = write("a.warc", b"".join(crawl()))
    assert ranked(path, teleport="HTTPS://b.example:443#top")["https://b.example/"] > 0.5
    assert ranked(path, by="host", teleport="Bücher.example")["xn--bcher-kva.example"] == 1


def test_a_real_page_against_pythons_parser(shared):
    path, hosts = shared / "data/formats/commoncrawl/whirlwind.warc", set()

    class Anchors(HTMLParser):
        def handle_starttag(self, tag, pairs):
            attributes = dict(pairs)
            if tag == "a" and "nofollow" not in attributes.get("rel", ""):
                hosts.add(urlsplit(urljoin("https://an.wikipedia.org/", attributes.get("href"))).hostname)

    Anchors().feed(path.read_text(errors="replace"))
    assert len(hosts) > 20
    assert ranked(path, by="host").keys() == hosts - {None}


def test_what_is_no_crawl():
    assert "--by is for a crawl" in error_of("pagerank", write("a.txt", "a b\n"), "--by", "host")
    assert "without their links" in error_of("pagerank", write("a.wet", b"".join(crawl())))
    assert "a.warc" in error_of("pagerank", write("a.warc", b"".join(crawl())[:-40]))


def test_from_a_crawl_to_the_terms_of_highly_ranked_hosts():
    pages = ROOT / "examples/crawl.warc"
    output_of("pagerank", pages, "--by", "host", "-o", "ranks.tsv")
    options = {"label_from": "host", "labels": "ranks.tsv", "label_bins": "0.1"}
    assert class_sizes(pages, **options) == {"0.1 and up": 5, "below 0.1": 3}
    best = termsift.score(pages, top=1, quiet=True, **options)
    assert best["term"].to_pylist() == ["sources", "click"]


def common_crawl_graph():
    named, _ = random_graph(4, 60, weighted=False)
    names = [
        *sorted({f"example.{node.replace(' ', '-')}" for link in named for node in link}),
        "example.lone",
    ]
    links = sorted(
        {tuple(names.index(f"example.{node.replace(' ', '-')}") for node in link) for link in named}
    )
    for kind, rows in {"vertices": list(enumerate(names)), "edges": links}.items():
        parts = [f"graph/{kind}/part-{part}.txt.gz" for part in range(3)]
        for part, path in enumerate(parts):
            write(path, gzip.compress("".join(f"{a}\t{b}\n" for a, b in rows[part::3]).encode()))
        write(f"{kind}.paths.gz", gzip.compress("".join(f"{path}\n" for path in parts).encode()))
    return true_ranks([*((names[a], names[b], 1) for a, b in links), ("example.lone", names[0], 0)])


@pytest.mark.parametrize(
    "options",
    [
        {"edges": "graph"},
        {"edges": "graph/edges", "nodes": "graph/vertices"},
        {"edges": "graph/edges/*.gz", "nodes": "graph/vertices/*.gz"},
        {"files_from": "edges.paths.gz", "nodes": "vertices.paths.gz"},
    ],
)
def test_common_crawls_graphs_in_parts(options):
    expected = common_crawl_graph()
    found = termsift.pagerank(**options, quiet=True).to_pydict()
    assert distance(dict(zip(found["name"], found["rank"], strict=True)), expected) <= 1e-8


def test_a_glob_of_nodes_that_matches_nothing():
    assert "none/*.gz" in refusal(termsift.pagerank, [(1, 2)], nodes="none/*.gz")


def test_only_a_twin_of_the_edges_lists_vertices():
    files = [write("hedges/edges_a.tsv", "a\tb\n"), write("hedges/edges_new_vertices.tsv", "b\tc\n")]
    assert ranked("hedges") == ranked(files) == ranked([("a", "b"), ("b", "c")])
    write("domains/x-edges.txt", "0\t1\n"), write("domains/x-vertices.txt", "0\torg.a\t5\n1\torg.b\t2\n")
    assert termsift.pagerank("domains")["name"].to_pylist() == ["org.b", "org.a"]
