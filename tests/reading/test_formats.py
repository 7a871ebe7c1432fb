import csv
import gzip
import io
import json
import re
import shlex
from html.parser import HTMLParser
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings, strategies as st

import termsift
from termsift import TermsiftError
from tests import reference
from tests.formats import WRITERS, as_csv, warc_record
from tests.support import ROOT, error_of, output_of, parse_scores, random_corpus, rows_of, write

DOCUMENTS = [(labels[0], text) for labels, text in random_corpus(31) if labels]
DOCUMENTS += [
    ("pos", "good\nmovie"),
    ("NA", 'he said "no", twice'),
    ("null", "lone\rreturn;\u2028x"),
    ("007", "<b> & it's"),
]


def expected(documents, **options):
    return reference.score(
        [([label] if isinstance(label, str) else label, text) for label, text in documents], **options
    )


def scored(inputs, **options):
    return rows_of(termsift.score(inputs, **options))


def refused(inputs, **options):
    with pytest.raises(TermsiftError) as caught:
        termsift.score(inputs, **options)
    return str(caught.value)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_rows(suffix, monkeypatch):
    path = write(f"a.{suffix}", WRITERS[suffix](DOCUMENTS))
    assert scored(path, record="doc") == expected(DOCUMENTS)
    assert scored(path, record="doc", limit=31) == expected(DOCUMENTS[:31])
    for module in ("files", "formats.json"):
        monkeypatch.setattr(f"termsift.reading.{module}.BLOCK_SIZE", 300)
    assert scored(path, record="doc") == expected(DOCUMENTS)


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITERS if suffix != "csv"])
def test_a_cut_off_file_is_an_error(suffix):
    path = write(f"a.{suffix}", WRITERS[suffix](DOCUMENTS)[:-20])
    assert path.name in refused(path, record="doc")


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"sep=,\r\n" + data,
        lambda data: b"\r\n,\r\n" + data.replace(b"\r\nb,", b"\r\n\r\n,\r\nb,") + b",\r\n \r\n",
        lambda data: data.replace(b"\r\n", b",,\n"),
        lambda data: data.replace(b"label,text", b" Label ,TEXT").rstrip(),
        lambda data: data.replace(b"\r\nb,", b"\r\nlabel,text\r\nb,"),
        lambda data: data.replace(b"\n", b"\r").replace(b"\r\r", b"\r"),
    ],
    ids=range(7),
)
def test_csv_as_spreadsheets_save_it(save):
    assert scored(write("A.CSV", save(as_csv(DOCUMENTS)))) == expected(DOCUMENTS)


@given(
    texts=st.lists(st.text("ab ,;\"'\n\r\té", max_size=8), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
@settings(max_examples=150)
def test_any_text_survives_csv(tmp_path_factory, texts, delimiter, quoting):
    documents = [("x", "first"), *(("y", text) for text in texts)]
    path = write(
        tmp_path_factory.mktemp("csv") / "a.csv", as_csv(documents, delimiter=delimiter, quoting=quoting)
    )
    assert scored(path, measure="cf") == expected(documents, measure_name="cf")


def test_dialects_without_a_header():
    options = {"no_header": True, "label_field": 1, "text_field": 2}
    assert scored(write("a.csv", "a;'it''s; fine'\nb;plain\nb;more\n"), **options) == expected(
        [("a", "it s fine"), ("b", "plain"), ("b", "more")]
    )
    assert scored(write("a.tsv", 'a\t"open\nb\t5" lone\rreturn\n'), **options) == expected(
        [("a", "open"), ("b", "5 lone return")]
    )
    assert "`delimiter`" in refused(write("b.csv", "a;x,y\nb;z,w\n"), **options)
    assert "no_header=True" in refused("b.csv", delimiter=";")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('label,text\na,x\nb,"never closed\na,y\n', "line 3: a quote is never closed"),
        ('label,text\na,"two\nlines"\nb,"open\na,"next"\n', "line 4: a quote is never closed"),
        ("label,text\na,x\nb,y,z\n", "line 3: the row has 3 fields, not 2"),
        ("My export\n\nlabel,text\na,x\nb,y\n", "give --skip-lines 2"),
        ("kind,text\na,x\n", "--label-field from: 'kind', 'text'"),
        ("label,text,text\na,x,y\n", "2 columns are named 'text'"),
        (b"label,text\na,x\nb,caf\xe9\n", "line 3: the bytes are not valid utf-8; name the right --encoding"),
        ("label,text\na,x\n".encode("utf-16"), "--encoding"),
    ],
    ids=range(8),
)
def test_bad_csv_names_its_cause(content, words):
    assert words in error_of("score", write("a.csv", content))


def test_stray_quotes_in_tsv_do_not_swallow_rows():
    path = write("a.tsv", 'label\ttext\na\t"great\nb\tbad\na\tend"\nb\tno\n')
    assert "quote='none'" in refused(path)
    assert scored(path, quote="none") == expected([("a", "great"), ("b", "bad"), ("a", "end"), ("b", "no")])


def test_the_flags_that_mend_csv():
    path = write("a.csv", 'Title\nlabel,text\na,x\nb,"open\nb,y\n')
    assert scored(path, skip_lines=1, skip_bad=1) == expected([("a", "x"), ("b", "y")])
    assert scored(path, skip_lines=1, quote="none") == expected([("a", "x"), ("b", "open"), ("b", "y")])


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.csv", b'label,text\na,"'),
        ("a.json", b'[{"text": "'),
        ("a.xml", b"<a><doc><text>"),
        ("a.fasttext", b""),
    ],
)
def test_a_record_that_unpacks_past_the_limit(name, start):
    piece = gzip.compress((b"x" * 99 + b" \n"[name == "a.csv" :][:1]) * 100_000)
    assert "larger than 64 MB" in refused(
        write(f"{name}.gz", gzip.compress(start) + piece * 500), record="doc"
    )


def test_parquet_folders_are_fields():
    for label, lang, text in [
        ("a%2Fb", "en", "x"),
        ("c", "en", "y"),
        ("c", "de", "z"),
        ("__HIVE_DEFAULT_PARTITION__", "en", "w"),
    ]:
        pq.write_table(
            pa.table({"text": [text.encode()]}), write(f"data/label={label}/lang={lang}/0.parquet", "")
        )
    assert scored("data", where="lang=en") == expected([("a/b", "x"), ("c", "y")])


def test_plain_lines_take_their_label_from_outside():
    files = [write("pos.txt", "good film\n\nfine\r\n"), write("neg.txt.gz", gzip.compress(b"bad"))]
    assert scored(files, format="lines", label_from="file") == expected(
        [("pos", "good film"), ("pos", "fine"), ("neg", "bad")]
    )
    assert "label_from='file'" in refused(files, format="lines")


def test_xml_paths_and_entities():
    body = '<r><d k="a"><p><l>one <b>two</b></l><l>&e;</l></p><!-- no --></d>'
    body += '<d k="b"><p><l>fo<!-- no -->ur five</l></p></d></r>'
    options = {"record": "d", "label_field": "@k", "text_field": "p/l"}
    path = write("a.xml", '<!DOCTYPE r SYSTEM "absent.dtd" [<!ENTITY e "three">]>' + body)
    assert scored(path, **options) == expected([("a", "one two three"), ("b", "four five")])
    assert "from: '@k', 'p'" in refused(path, record="d")
    assert "`record`, from: " in refused(path)
    write("secret.txt", "secret")
    write("entities.dtd", '<!ENTITY e "secret">')
    for doctype in ('<!DOCTYPE r [<!ENTITY e SYSTEM "secret.txt">]>', '<!DOCTYPE r SYSTEM "entities.dtd">'):
        assert "needs a DTD" in refused(write("b.xml", doctype + body), **options)


def test_warc_and_wet():
    page = b"HTTP/1.1 %d X\r\nContent-Type: text/html; charset=latin-1\r\n\r\n"
    page += b"<p>caf\xe9</p><p><b>w</b>ord<script>no</script>"
    records = [
        warc_record("response", "https://A.example/1", "application/http", page % 200),
        warc_record("response", "https://a.example/2", "application/http", page % 404),
        warc_record("conversion", "http://b.example:80/", "text/plain", "plain é".encode()),
    ]
    path = write("a.warc.gz", b"".join(map(gzip.compress, records)))
    assert scored(path, label_from="host") == expected([("a.example", "café word"), ("b.example", "plain é")])
    assert "cut off" in refused(write("b.wet", b"".join(records)[:-8]), label_from="host")


class VisibleText(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.pieces, self.hidden = [], False
        self.feed(html)

    def handle_starttag(self, tag, _=None):
        self.hidden = tag in ("script", "style")
        self.pieces.append("" if tag in ("b", "i", "u", "em", "strong", "sub", "sup", "small") else " ")

    def handle_endtag(self, tag):
        self.handle_starttag(tag)
        self.hidden = False

    def handle_data(self, data):
        self.pieces.append("" if self.hidden else data)


def independently_read(folder):
    """Each sample's documents, by the standard library alone."""

    def rows(name, encoding, **dialect):
        return list(
            csv.reader(io.StringIO((folder / name).read_bytes().decode(encoding), newline=""), **dialect)
        )

    def payload(name, kind):
        record = (folder / "commoncrawl" / name).read_bytes().split(b"WARC-Type: " + kind)[1]
        header, _, rest = record.partition(b"\r\n\r\n")
        return rest[: int(re.search(rb"Content-Length: (\d+)", header)[1])].decode()

    reviews = map(json.loads, (folder / "amazon-reviews/All_Beauty_5.json").read_text().splitlines())
    questions = map(
        str.split, (folder / "fasttext-cooking/cooking.stackexchange.txt").read_text().strip().split("\n")
    )
    speeches = [
        speech
        for play in folder.glob("shakespeare/*.xml")
        for speech in ElementTree.parse(play).iter("SPEECH")
    ]
    page = "".join(VisibleText(payload("whirlwind.warc", b"response").partition("\r\n\r\n")[2]).pieces)
    return {
        "ag_news": [(label, f"{title} {text}") for label, title, text in rows("ag_news/test.csv", "utf-8")],
        "sms-spam": [row[:2] for row in rows("sms-spam/spam.csv", "cp1252")[1:]],
        "fasttext-cooking": [
            (
                [word[9:] for word in words if word.startswith("__label__")],
                " ".join(w for w in words if not w.startswith("__label__")),
            )
            for words in questions
        ],
        "amazon-reviews": [
            (
                "bad" if review["overall"] <= 2 else "good",
                f"{review.get('summary', '')} {review.get('reviewText', '')}",
            )
            for review in reviews
            if review["overall"] != 3
        ],
        "thucnews": [
            row[::-1] for row in rows("thucnews/dev.txt", "utf-8", delimiter="\t", quoting=csv.QUOTE_NONE)
        ],
        "shakespeare": [
            (
                [each.text.strip() for each in speech.findall("SPEAKER")],
                " ".join(" ".join(line.itertext()) for line in speech.findall("LINE")),
            )
            for speech in speeches
        ],
        "commoncrawl": [("page", page), ("extract", payload("whirlwind.warc.wet", b"conversion"))] * 2,
    }


def test_every_public_sample_by_the_command_in_the_manual(shared):
    folder = shared / "data/formats"
    commands = (
        (ROOT / "docs/input.md")
        .read_text()
        .split("## Public corpora")[1]
        .split("```sh\n")[1]
        .split("```")[0]
        .splitlines()
    )
    samples = independently_read(folder)
    assert sorted(samples) == sorted(path.name for path in folder.iterdir())
    for name, documents in samples.items():
        [command] = [command for command in commands if f"{name}/" in command]
        found = parse_scores(
            output_of(*shlex.split(command)[1:], "--measure", "cf", "--top", "all", cwd=folder)
        )
        documents = [([label] if isinstance(label, str) else label, text) for label, text in documents]
        present, occurrences = reference.count(documents)
        assert {(row[1], row[0]): (row[3], row[4], row[5]) for row in found} == {
            (term, label): (occurrences[term, label], n11, present[term, None] - n11)
            for (term, label), n11 in present.items()
            if label
        }, name
        assert sum(found[0][4:8]) == len(documents)


def test_an_element_with_the_name_of_the_root_is_no_record():
    path = write("a.xml", "<data><data><row l='a'><data>x</data></row></data><row l='b'>y</row></data>")
    assert scored(path, record="row", text_field=".", label_field="@l") == expected([("a", "x"), ("b", "y")])
    assert "name the element that is a document" in refused(path, record="doc")


def test_warc_records_whose_length_is_a_byte_short():
    records = (warc_record("conversion", f"http://{host}/", "text/plain", b"word.") for host in "ab")
    path = write("a.wet", b"".join(records).replace(b"Length: 5", b"Length: 4"))
    assert scored(path, label_from="host", direction="both") == expected(
        [("a", "word"), ("b", "word")], direction="both"
    )
