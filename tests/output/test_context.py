import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import termsift
from termsift.analysis import Tokeniser
from tests.formats import in_every_format
from tests.support import (
    error_of,
    output_of,
    random_corpus,
    refusal,
    rows_of,
    untidy_corpus,
    write,
    write_jsonl,
    write_records,
)

PIECES = [
    *"the of not Running runs ran don't U.S. 3.5 Straße STRASSE".split(),
    *"İstanbul IŞIK ılık résumé re\u00adsume #Tag @ann_b".split(),
    *(
        "我爱北京",
        "好ＯＢＵ好",
        "ไทยดี",
        "👍🏽",
        "🇩🇪",
        "ﷺ",
        "x" * 300,
        "<b>bo</b>ld",
        "http://a.b/c",
        "a!b",
        "\ud83d",
        "\0",
    ),
    *(".", "!", "\n\n", "\u200d", "-"),
]
ANALYSERS = [
    {},
    {"stem": "english", "stop_words": "english", "min_length": 2},
    {"ngrams": "2-3", "stop_words": ["of"]},
    {"phrases": True},
    {"phrases": True, "token_pattern": r"\S+"},
    {"stem": "turkish"},
    {"stop_words": "turkish", "token_pattern": r"[a-zşı]+(?:'t)?"},
    {"tokens": "social", "fold_accents": True, "ngrams": 2},
    {"token_pattern": r"\b\w\w+\b"},
    {"token_pattern": r"the \w+|(?<=#)\w+|\d*", "ngrams": 2},
    {"strip": ["html", "urls"]},
    {"text_field": ["text", "the title"], "by_field": True, "ngrams": 2},
]


def awkward_records(seed):
    generator = random.Random(seed)

    def text():
        return "".join(
            generator.choice(PIECES) + generator.choice(" " * 5 + "\n,") * generator.randrange(2)
            for _ in range(generator.randrange(30))
        )

    return [
        {"label": generator.sample("abc", generator.randrange(3)), "text": text(), "the title": text()}
        for _ in range(60)
    ]


def occurrences_in_table(table, **question):
    rows = table.score(measure="cf", top="all", **question).to_pylist()
    return Counter({(row["class"], row["term"]): row["score"] for row in rows})


def by_class(rows):
    return Counter(name for name in rows["class"].to_pylist() if name)


@pytest.mark.parametrize("options", ANALYSERS, ids=str)
def test_it_finds_exactly_what_a_table_counts(options):
    path = write_records("a.jsonl", awkward_records(1))
    table = termsift.count(path, **options)
    terms = sorted({term for _, term in occurrences_in_table(table) if "," not in term})
    generator = random.Random(2)
    for asked in (["*", "* *", "* * *"], *(generator.sample(terms, 4) for _ in range(4))):
        # So that both commands read a query by the same n-grams.
        found = termsift.context(path, terms=asked, **{"ngrams": 1} | options)
        expected = Counter()
        for (name, _), times in occurrences_in_table(table, terms=asked).items():
            expected[name] += times
        assert by_class(found) == expected
        assert expected


@pytest.mark.parametrize(
    "options", [each for each in ANALYSERS if not each.keys() & {"token_pattern", "by_field"}], ids=str
)
def test_each_match_is_its_term_as_it_was_written(options):
    records = [each | {"label": "ab"[number % 2]} for number, each in enumerate(awkward_records(3))]
    table = termsift.count(records, **options)
    analyser = table.contents().header.analyser
    tokenise = Tokeniser(analyser.of_words)
    asked = [" ".join("*" * length) for length in range(1, 6)]
    found = termsift.context(records, terms=asked, **{"ngrams": 1} | options)
    terms = Counter((row["class"], " ".join(tokenise(row["match"]))) for row in found.to_pylist())
    assert terms == occurrences_in_table(table, terms=asked)


@pytest.mark.parametrize(
    "options", [{"dedupe": "passages"}, {"group": "author"}, {"where": "era=x", "min_tokens": 9}], ids=str
)
def test_it_leaves_out_what_counting_does(options):
    path, asked = write_records("a.jsonl", untidy_corpus(2)), "sig*,w1,the"
    expected = Counter()
    for (name, _), times in occurrences_in_table(termsift.count(path, **options), terms=asked).items():
        expected[name] += times
    assert by_class(termsift.context(path, terms=asked, **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "One two,\n\tthree: KEY! four five six",
            {"terms": "key", "window": 2},
            [("two, three:", "KEY", "! four five")],
        ),
        ("(key)", {"terms": "key"}, [("(", "key", ")")]),
        ("a key b", {"terms": "key", "window": 0}, [("", "key", "")]),
        ("new hat in New\nYork", {"terms": "new york", "window": 1}, [("in", "New York", "")]),
        (
            "the Bank of England",
            {"terms": "bank of england", "stop_words": ["of", "the"]},
            [("the", "Bank of England", "")],
        ),
        ("昨晚阿森纳赢了森纳", {"terms": "阿森纳", "window": 2}, [("昨晚", "阿森纳", "赢了")]),
        ("阿森纳赢了", {"terms": "阿森纳*"}, [("", "阿森纳", "赢了")]),
        ("by E-mails", {"terms": "e-mail*"}, [("by", "E-mails", "")]),
        ("in 2010", {"terms": 2010}, [("in", "2010", "")]),
        ("a key", {"terms": iter(["key"])}, [("a", "key", "")]),
        ("It Launched", {"terms": "launching", "stem": "english"}, [("It", "Launched", "")]),
        ("IŞIK ILIK su", {"terms": "ılık", "stop_words": "turkish"}, [("IŞIK", "ILIK", "su")]),
        (
            "a\u00adb #c\u00add é",
            {"terms": "cd", "token_pattern": r"(?<=#)\w+"},
            [("a\u00adb #", "c\u00add", "é")],
        ),
        ("cut\ud83d key", {"terms": "key"}, [("cut\ufffd", "key", "")]),
        ("a" + "—" * 999 + "key", {"terms": "key", "window": 1}, [("—" * 66, "key", "")]),
    ],
)
def test_the_words_around_a_match(text, options, expected):
    assert [row[2:] for row in rows_of(termsift.context([("a", text)], **options))] == expected


@pytest.mark.parametrize(
    "written", ["ＫＥＹＳ", "Keys", "ke\u00adys", "kéys", "keyſ", "“KEYS”", "\ud83d ｋeys"]
)
def test_no_spelling_is_passed_over(written):
    found = termsift.context([("a", "“else”"), ("a", written)], terms="keys", fold_accents=True)
    assert found["id"].to_pylist() == ["2"]


def test_rows_come_in_order_with_their_ids_and_classes(monkeypatch):
    monkeypatch.setattr("termsift.reporting.context.WORDS_AT_ONCE", 20)
    records = [
        {"n": f"r{number}", "label": ["a", "b"][: number % 3], "text": f"key w{number}"}
        for number in range(3000)
    ]
    lines = [json.dumps(each, indent=None) for each in records]
    lines[4], lines[5] = "bad", lines[5].replace('"text"', '"t\\u0065xt"')
    path = write("a.jsonl", "\n".join(lines))
    expected = [
        (number, name) for number, each in enumerate(records) if number != 4 for name in each["label"] or [""]
    ]
    found = termsift.context(path, terms="key", skip_bad=1, workers=3, memory="1MB")
    assert [row[:2] for row in rows_of(found)] == [(str(number + 1), name) for number, name in expected]
    found = termsift.context(path, terms="key", skip_bad=1, id_field="n", classes="b")
    assert [row[:2] for row in rows_of(found)] == [
        (f"r{number}", name) for number, name in expected if name == "b"
    ]


def test_a_window_ends_with_its_field_and_a_file_is_named():
    found = termsift.context(
        [{"label": "a", "x": "one key", "y": "key two"}], text_field=["x", "y"], terms="key"
    )
    assert rows_of(found) == [("1", "a", "one", "key", ""), ("1", "a", "", "key", "two")]
    write("mail/spam/7.txt", "free key")
    assert rows_of(termsift.context("mail", terms="key")) == [("mail/spam/7.txt", "spam", "free", "key", "")]
    archive = shutil.make_archive("mail", "zip", base_dir="mail")
    assert termsift.context(archive, terms="key")["id"][0].as_py().endswith("spam/7.txt")


def test_it_needs_no_labels_and_takes_a_field_named_id():
    for inputs, options, name in (
        (write_records("a.jsonl", [{"id": "d7", "text": "a key"}]), {}, "d7"),
        (write("a.csv", "ID,Text\nd7,a key\n"), {}, "d7"),
        (write("a.txt", "a key\n"), {"format": "lines"}, "1"),
        ({"text": ["a key"]}, {}, "1"),
    ):
        assert rows_of(termsift.context(inputs, terms="key", **options)) == [(name, "", "a", "key", "")]
    # Among labelled records, one without a label is left out, as in a table.
    assert len(termsift.context([{"text": "key"}, {"label": "a", "text": "key"}], terms="key")) == 1


def test_every_format():
    documents = [(labels[0], text) for labels, text in random_corpus(10, 200) if labels]
    folder, found = in_every_format(documents), Counter()
    for path in sorted(Path(folder).glob("[0-9]*")):
        record = {"record": "doc"} if ".xml" in path.name else {}
        found += by_class(termsift.context(path, terms="topic*", **record))
    assert found == by_class(termsift.context(documents, terms="topic*")) != Counter()


def test_what_cannot_be_found_is_explained(capsys):
    assert "more than 8 words" in refusal(termsift.context, [("a", "x")], terms="a b c d e f g h i")
    termsift.context([("a", "x")], terms="股,the key,launchi*", stop_words=["the"], stem="en")
    notes = capsys.readouterr().err
    assert all(words in notes for words in ("'*股*'", "is read as 'key'", "against stems"))


def test_the_command(pets):
    assert output_of("context", pets, "--terms", "naps", "--window", 1).decode().splitlines() == [
        "id\tclass\tleft\tmatch\tright",
        "1\tcats\tcat\tnaps\t",
        "4\tdogs\tdog\tnaps\tand",
    ]
    for _ in range(2):
        output_of("context", pets, "--terms", "nothing", "-o", "found.parquet")
    assert len(pq.read_table("found.parquet")) == 0
    output_of("context", write_jsonl("a.jsonl", [("a", "=key()")]), "--terms", "key", "-o", "found.csv")
    assert "1,a,'=,key,()" in Path("found.csv").read_text()
    assert "give --terms" in error_of("context", pets)
    assert "no class 'cat'" in refusal(termsift.context, pets, terms="naps", classes="cat")
    for table in (termsift.count(pets), str(termsift.count(pets, "table"))):
        assert "count table" in refusal(termsift.context, table, terms="naps")
