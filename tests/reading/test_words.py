"""Words stay whole, in text, in markup and in any encoding of a page, and stop lists stop them."""

import gzip
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import Stemmer

import termsift
from tests.formats import warc_record
from tests.support import (
    CASES,
    PETS,
    error_of,
    output_of,
    refusal,
    summary_of,
    terms_by_class,
    totals_of,
    write,
    write_jsonl,
)


def terms_of(text, **options):
    return terms_by_class([("a", text), ("b", "zzz")], **options).get("a", {})


def response(body, *headers, kind="text/html"):
    head = "\r\n".join(["HTTP/1.1 200 OK", f"Content-Type: {kind}", *headers, "", ""])
    return warc_record("response", "http://x.test/", "application/http", head.encode() + body)


def terms_of_page(path, **options):
    return set(terms_by_class([f"a={path}", f"b={CASES / 'warc/plain.warc'}"], **options)["a"])


@pytest.mark.parametrize("pattern", [None, r"\w+", r"[\p{L}\p{M}]{2,}", r"\w\w+"])
def test_invisible_characters_cut_no_word(pattern):
    joined = terms_by_class(CASES / "text/joiners.jsonl", token_pattern=pattern)["a"]
    assert set(joined) == {"ශ්රී", "ලංකා", "ප්රශ්නය", "दर्या", "അവന്"}
    hyphened = terms_by_class(CASES / "text/soft-hyphens.jsonl", token_pattern=pattern)["a"]
    assert hyphened == {"bundesregierung": 2, "krankenhausbett": 1}
    assert terms_of("می\u200cخواهم میخواهم\u200f one\u200btwo", token_pattern=pattern) == {
        "میخواهم": 2,
        "one": 1,
        "two": 1,
    }


def test_a_variation_selector_changes_no_pair_and_stays_in_an_emoji():
    assert terms_of("葛\U000e0100城 葛城") == {"葛城": 2}
    assert set(terms_of("👨\u200d👩\u200d👧", token_pattern=r"\S+")) == {"👨\u200d👩\u200d👧"}


def test_turkish():
    path = CASES / "text/turkish.jsonl"
    assert terms_by_class(path)["a"] == {"için": 2, "ile": 2, "işık": 1, "ışık": 1, "insanlar": 2}
    assert terms_by_class(path, stop_words="turkish")["a"] == {"ışık": 2, "insanlar": 2}
    assert terms_of("Işık ışık IŞIK I\u0307p ip", stem="tr") == {"ışık": 3, "ip": 2}


def test_tags_within_words_of_xml():
    options = {"record": "PubmedArticle", "label_field": ".//DescriptorName", "text_field": ".//AbstractText"}
    assert terms_by_class(CASES / "records/abstracts.xml", **options)["Air"] == {
        "co2": 2,
        "and": 1,
        "hba1c": 1,
    }
    speeches = terms_by_class(CASES / "records/tei.xml", record="sp", label_field="@who", text_field=".")
    assert set(speeches["#a"]) == {"once", "the", "garden", "bloomed"}


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<a>one</a><b>two</b><i>three</i><sub2>four</sub2>", "one two three four"),
        ("<l>one</l><l>two</l>", "one two"),
        ("one<lb/>two<br/>three<note>four</note>five", "one two three four five"),
        ("intro<from>one</from><to>two</to>", "intro one two"),
        ("un<unclear>believ</unclear>able gar\n <lb break='no'/>\n den", "unbelievable garden"),
        ("<t><i>p</i><sub>1</sub></t><t>x</t>", "p1 x"),
    ],
)
def test_what_parts_words_in_xml(markup, words):
    path = write("a.xml", f"<r><d k='a'>{markup}</d><d k='b'>zzz</d></r>")
    assert set(terms_by_class(path, record="d", label_field="@k", text_field=".")["a"]) == set(words.split())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("shy", "bundestag once"),
        ("latin1", "cœur škoda"),
        ("gb2312", "中国 國家"),
        ("sjis", "1 東京"),
        ("win874", "ไท ทย"),
    ],
)
def test_pages_mean_what_they_mean_to_a_browser(name, words):
    assert terms_of_page(CASES / f"warc/{name}.warc") == set(words.split())


def test_pages_in_brotli():
    assert (
        terms_of_page(CASES / "warc/br.warc")
        == terms_of_page(CASES / "warc/br-latin1.warc")
        == {"hello", "brave", "new", "world"}
    )


CAFE = "<p>café</p>".encode()


@pytest.mark.parametrize(
    "record",
    [
        response(b"\xef\xbb\xbf" + CAFE, kind="text/html; charset=latin1"),
        response(b'<script charset="latin1"></script><meta charset="utf-8">' + CAFE),
        response(b"<meta charset=utf-16>" + CAFE),
        response("café".encode(), kind="text/html; charset=utf-8"),
        response(b"<meta charset=latin1>caf\xe9", kind="text/html; charset=nonsense"),
        response(pa.compress(CAFE, "zstd", asbytes=True), "Content-Encoding: zstd"),
        response(pa.compress(gzip.compress(CAFE), "brotli", asbytes=True), "Content-Encoding: gzip, br"),
        response(zlib.compress(CAFE), "Content-Encoding: deflate"),
        response(CAFE, "Content-Encoding: gzip"),
        response(b"%x\r\n%s\r\n0\r\n\r\n" % (len(CAFE), CAFE), "Transfer-Encoding: Chunked"),
        response(CAFE + "é".encode()[:1], kind="text/html; charset=utf-8"),
    ],
    ids=range(11),
)
def test_a_page_is_decoded_as_the_standards_say(record):
    assert terms_of_page(write("a.warc", record)) == {"café"}


def test_links_of_a_menu_are_words_of_their_own():
    page = b"<a>home</a><a>news</a> <span>Top</span><span>Story</span> "
    page += b"<span>D</span><span>rop</span> <a>link</a>s <span>1</span>Intro"
    assert terms_of_page(write("a.warc", response(page))) == {
        "home",
        "news",
        "top",
        "story",
        "drop",
        "links",
        "1",
        "intro",
    }


def test_an_undecodable_page_is_counted_and_stops_nothing():
    noise = np.random.default_rng(0).bytes(300)
    pages = [
        response(noise, kind="text/html; charset=utf-8"),
        response(noise, "Content-Encoding: br"),
        response(CAFE),
    ]
    write("a.warc", b"".join(pages))
    assert terms_of_page("a.warc") == {"café"}
    assert "2 skipped as undecodable" in summary_of("score", "a=a.warc", f"b={CASES / 'warc/plain.warc'}")


def test_the_logs_of_a_crawler_are_no_pages():
    log = warc_record("resource", "metadata://gnu.org/software/wget/warc/wget.log", "text/plain", b"saved")
    assert totals_of(write("a.warc", response(CAFE) + log), label_from="host")["class_documents"] == {
        "x.test": 1
    }


def test_stop_words_under_a_stemmer():
    text, path = "telescopes banks banking orbit", write("stop.txt", "telescop\nbank\norbits\n")
    assert terms_of(text + " comet", stem="english", stop_words=path) == {"comet": 1}
    assert terms_of("ton tonnes", stem="french", stop_words="french") == {"ton": 1}


def test_a_stop_word_that_can_match_nothing_is_named(pets):
    write("stop.txt", "the\ncat\ne-mail\nnew york\n")
    assert "match nothing, as they are not one word each: 'e-mail', 'new york'" in summary_of(
        "score", pets, "--stop-words", "stop.txt"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "one two"),
        ("a.txt", '\ufeff"One",\r\n\r\nTWO # word\r\n'),
        ("a.csv", "word\none\ntwo\n"),
        ("a.csv", "sep=;\ncount;Word\n7;one\n7;two\n"),
        ("a.tsv", "class\tterm\trank\nword\tone\t7\nword\ttwo\t7\n"),
    ],
)
def test_stop_lists_as_users_save_them(name, content):
    assert set(terms_of("one two 7 word", stop_words=write(name, content))) == {"7", "word"}


def test_every_stop_list_is_used():
    write("mine.txt", "cat")
    path = write_jsonl("a.jsonl", [("a", "the le cat dog english it"), ("b", "zzz")])
    printed = output_of(
        "score", path, *("--stop-words", "en", "--stop-words", "fr", "--stop-words", "mine.txt")
    )
    assert [line.split(b"\t")[1] for line in printed.splitlines()[1:]] == [b"dog", b"english", b"zzz"]
    for lists, left in [
        (["english", "french", "mine.txt"], "dog english"),
        (["en", "fr"], "cat dog english"),
        (["english", "dog", Path("mine.txt")], "le english"),
        ([["english", "dog"]], "the le cat it"),
        (["it"], "the le cat dog english"),
        ({"cat", "english"}, "the le dog it"),
    ]:
        assert set(terms_by_class(path, stop_words=lists)["a"]) == set(left.split())
    assert "'frnch' is unknown" in error_of("score", path, "--stop-words", "en", "--stop-words", "frnch")


@pytest.mark.parametrize(("code", "language"), [("no", "norwegian"), ("el", "greek"), ("cs", "czech")])
def test_languages_by_their_codes(code, language):
    option = (
        "stem" if language in Stemmer.algorithms() else "stop_words"
    )  # Czech stems came with Snowball 3.1
    assert termsift.score(PETS, **{option: code}) == termsift.score(PETS, **{option: language})


@pytest.mark.parametrize("name", ["v.tsv", "v.csv", "v.jsonl"])
@pytest.mark.parametrize(
    ("options", "flag"),
    [({"stem": "english"}, "`stem`"), ({"ngrams": 2}, "`ngrams`"), ({"by_field": True}, "by_field=True")],
)
def test_a_vocabulary_without_its_analyser_gives_the_same_matrix_or_is_refused(name, options, flag):
    chosen = termsift.select(PETS, top=30, output=name, **options)
    for given in (name, chosen.to_pandas()):
        assert flag in refusal(termsift.matrix, PETS, vocabulary=given)
        again = termsift.matrix(PETS, vocabulary=given, **options).to_scipy()
        assert (again != termsift.matrix(PETS, vocabulary=chosen).to_scipy()).nnz == 0


def test_stems_of_another_stemmer_are_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Stemmer, "version", lambda: "1.3.0")
        termsift.train(PETS, "model", stem="english")
        termsift.count(PETS, "table", stem="english")
        chosen = termsift.select(PETS, top=3, stem="english")
    assert "made by PyStemmer 1.3.0" in refusal(termsift.predict, "model", PETS)
    assert "made by PyStemmer 1.3.0" in refusal(termsift.matrix, PETS, vocabulary=chosen)
    assert termsift.score("table") == termsift.score(PETS, stem="english")


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("See<list-item>one</list-item>then<disp-quote>two</disp-quote>", {"see", "one", "then", "two"}),
        ("in mice<sup>12</sup> per km<sup>2</sup>", {"in", "mice", "12", "per", "km2"}),
        ("<p><span>NEWS</span><span>Sport</span></p>", {"news", "sport"}),
    ],
)
def test_unknown_tags_and_citations_part_words(markup, words):
    path = write(
        "a.xml",
        f"<all><d><label>a</label><text>{markup}</text></d><d><label>b</label><text>x</text></d></all>",
    )
    assert set(terms_by_class(path, record="d")["a"]) == words
    if "list-item" not in markup:
        assert terms_of_page(write("a.warc", response(markup.encode()))) == words


def test_pages_that_declare_nothing_or_are_cut_off():
    assert terms_of_page(write("a.warc", response("<p>café</p>".encode("cp850"))), encoding="cp850") == {
        "café"
    }
    quoting = response("<meta charset=koi8-r> café".encode(), kind="text/plain")
    assert "café" in terms_of_page(write("a.warc", quoting))
    cut = gzip.compress(" ".join(f"w{n}" for n in range(3000)).encode())[:2000]
    assert "w100" in terms_of_page(write("a.warc", response(cut, "Content-Encoding: gzip")))


def test_a_table_as_a_stop_list():
    table = pa.table({"term": ["the", "of"], "score": [2, 1]})
    for given in (table, table.to_pandas(), table.select(["term"]).rename_columns(["mine"])):
        assert terms_of("the end of it", stop_words=given) == {"end": 1, "it": 1}
    assert "needs one column" in refusal(terms_of, "x", stop_words=table.rename_columns(["a", "b"]))
