import json
import random
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

import pytest

import termsift
from termsift import TermsiftError
from tests import reference
from tests.support import (
    PETS,
    error_of,
    output_of,
    random_corpus,
    untidy_corpus,
    write,
    write_jsonl,
    write_records,
)


def contents(path):
    return json.loads(
        re.search('id="data" type="application/json">(.*?)</script>', Path(path).read_text(), re.S)[1]
    )


def passages(page, term):
    return [passage[1:] for own, _, found in page["passages"] if own == term for passage in found]


def giveaways(page):
    return {
        (group["name"], group["rows"][place][0]): phrase
        for group in page["classes"]
        for place, _, phrase in group["giveaways"]
    }


def test_every_list_is_that_of_score(monkeypatch):
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 300 * 4)
    table = termsift.count(random_corpus(1), "table")
    page = contents(termsift.report(table, "page.html", top=7, min_df=2))
    assert len(page["measures"]) == 9
    for column, measure in enumerate(page["measures"], 2):
        for direction in ("positive", "negative")[: 1 + (measure not in ("df", "cf"))]:
            expected = termsift.score(
                table, measure=measure, direction=direction, top=7, min_df=2
            ).to_pylist()
            shown = [
                (group["name"], group["rows"][place])
                for group in page["classes"]
                for place in group["lists"].get(f"{measure} {direction}", [])
            ]
            assert [(name, row[0], row[2 + page["measures"].index("df")], row[1]) for name, row in shown] == [
                (row["class"], row["term"], row["n11"], row["n10"]) for row in expected
            ]
            assert [row[column] for _, row in shown] == pytest.approx(
                [row["score"] for row in expected], 1e-3
            )


@pytest.mark.parametrize(
    ("text", "options", "term", "expected"),
    [
        ("Write to Ann@example.org,\n  today", {}, "ann", ["Write to ", "Ann", "@example.org, today"]),
        ("the cat/a dog", {}, "a", ["the cat/", "a", " dog"]),
        ("Die Straße hier", {}, "strasse", ["Die ", "Straße", " hier"]),
        ("They were Running, fast", {"stem": "english"}, "run", ["They were ", "Running", ", fast"]),
        ("new hat in New\nYork now", {"ngrams": 2}, "new york", ["new hat in ", "New York", " now"]),
        ("bank of England", {"ngrams": 2, "stop_words": ["of"]}, "bank england", ["", "bank of England", ""]),
        ("我爱北京天安门", {}, "北京", ["我爱", "北京", "天安门"]),
        (
            "今天天气很好。" * 60 + "研究生招生",
            {"ngrams": 2},
            "研究 究生",
            ["…" + ("今天天气很好。" * 4)[2:], "研究生", "招生"],
        ),
        ("好ＯＢＵ好", {}, "obu", ["好", "ＯＢＵ", "好"]),
        ("runway/running", {"stem": "english"}, "run", ["runway/", "running", ""]),
        ("in New York now", {"token_pattern": r"new york|\w+"}, "new york", ["in ", "New York", " now"]),
        ("a tag #tag", {"token_pattern": r"(?<=#)\w+"}, "tag", ["a tag #", "tag", ""]),
        ("use c++ daily", {"token_pattern": r"\w+\+*"}, "c++", ["use ", "c++", " daily"]),
        ("one " * 99 + "two" + " six" * 99, {}, "two", ["…" + "one " * 19, "two", " six" * 19 + "…"]),
    ],
)
def test_a_passage_marks_the_term_as_it_was_written(text, options, term, expected):
    page = contents(termsift.report([("a", text), ("b", "else")], "page.html", **options))
    assert passages(page, term)[0] == expected


def test_passages_come_only_from_what_was_counted():
    records = [
        {"label": "a", "lang": "fr", "title": "", "body": "filtered word"},
        {"lang": "en", "title": "", "body": "unlabelled word"},
        {"label": "a", "lang": "en", "title": "titled word", "body": "counted word"},
        {"label": "b", "lang": "en", "title": "", "body": "else"},
    ]
    options = {"where": "lang=en", "text_field": ["title", "body"], "by_field": True}
    termsift.report(write_records("in.jsonl", records), "page.html", **options)
    assert {before for before, *_ in passages(contents("page.html"), "body:word")} == {"counted "}
    assert not re.search("filtered word|unlabelled", Path("page.html").read_text())


def test_without_passages_the_page_quotes_nothing_and_names_no_path(pets, tmp_path):
    output_of("report", pets.resolve(), "--passages", 0, "-o", "plain.html")
    output_of("report", "-", "--format", "jsonl", "-o", "piped.html", input=pets.read_bytes())
    assert contents("plain.html")["passages"] == contents("piped.html")["passages"] == []
    assert str(tmp_path) not in Path("plain.html").read_text()


@pytest.mark.parametrize("options", [{}, {"passages": 9000}, {"top": 1}, {"ngrams": 2}], ids=str)
def test_a_signature_is_told_from_a_subject(options):
    generator, signature = random.Random(0), "ann lee at host example"
    documents = []
    for number in range(200):
        words = [f"w{generator.randrange(300)}" for _ in range(12)]
        words[generator.randrange(12)] = "puck" if number % 4 == 0 else "game"
        documents.append(("ab"[number % 2], " ".join(words) + f" -- {signature}" * (number % 8 == 1)))
    found = giveaways(contents(termsift.report(documents, "page.html", **options)))
    assert found == {("a", "puck"): None, **{("b", word): signature for word in signature.split()}}


def test_giveaways_are_quoted_as_written_and_written_as_a_table():
    documents = [("a", f"w{number} puck x{number}" * (number % 2) + " else") for number in range(40)]
    documents += [
        ("b", f"w{number} -- Running Bears, Hunting Lodges Limited" * (number % 2)) for number in range(40)
    ]
    path = write_jsonl("a.jsonl", documents)
    for _ in range(2):
        output_of("report", path, "--stem", "english", "--giveaways", "found.tsv")
    lines = [line.rpartition("\t")[0] for line in Path("found.tsv").read_text().splitlines()]
    assert lines[:3] == [
        "class\tterm\tmark\tn11\tn10\tphrase",
        "a\tels\tgiveaway\t40\t0\t",
        "a\tpuck\texclusive\t20\t0\t",
    ]
    assert "b\trun\tgiveaway\t20\t0\tRunning Bears, Hunting Lodges Limited" in lines
    assert len(termsift.report(path, stem="english").giveaways) == len(lines) - 1 == 7
    assert len(termsift.report(path, stem="english", hide="found.tsv").giveaways) == 0
    assert "input" in error_of("report", path, "--giveaways", path, "--overwrite")


def test_phrases_are_folded_as_in_score():
    records = untidy_corpus(6, 80)
    page = contents(termsift.report(records, "page.html", phrases=True, top=4))
    for measure in ("chi2", "pmi", "df"):
        shown = [
            group["rows"][place][0]
            for group in page["classes"]
            for place in group["lists"][f"{measure} positive"]
        ]
        assert shown == termsift.score(records, phrases=True, top=4, measure=measure)["term"].to_pylist()
    assert any(group["covers"] for group in page["classes"])


@pytest.mark.parametrize("options", [{"per": "year"}, {"per": "year", "baseline": "2019..2020"}], ids=str)
def test_trends_are_those_of_the_command(options):
    records = untidy_corpus(6)
    page = contents(termsift.report(records, "page.html", label_field="date", **options))
    rows = termsift.trend(records, label_field="date", **options).to_pylist()
    for direction in ("rising", "falling"):
        expected = [(row["term"], row["score"]) for row in rows if row["direction"] == direction]
        assert [(row["term"], row["score"]) for row in page["trends"][direction]] == expected != []
    years = Counter(each["date"][:4] for each in records)
    assert {group["name"]: group["documents"] for group in page["classes"]} == years
    assert {label for _, label, _ in page["passages"]} == {None, *years}
    table = termsift.count(records, label_field="date")
    assert contents(termsift.report(table, "table.html", **options))["trends"] == page["trends"]


def test_the_plot_has_every_common_term_with_its_counts():
    page = contents(termsift.report(random_corpus(3), "page.html", top=1))
    found = {
        (group["name"], page["common"][term][0]): (inside, page["common"][term][1] - inside)
        for group in page["classes"]
        for term, inside in zip(accumulate(group["common"][::2]), group["common"][1::2], strict=True)
    }
    assert found == {row[:2]: row[4:6] for row in reference.score(random_corpus(3), "df", "all")}


def test_every_listed_term_of_reuters_has_a_passage(shared):
    page = contents(termsift.report(shared / "data/reuters90/train.jsonl", "page.html", measure="mi"))
    quoted = {(term, label) for term, label, _ in page["passages"]}
    assert Path("page.html").stat().st_size < 10_000_000
    assert all(
        quoted & {(row[0], group["name"]), (row[0], None)}
        for group in page["classes"]
        for row in group["rows"]
    )
    assert len(page["common"]) > 5000


def test_the_page_is_the_same_for_any_number_of_workers():
    path = write_jsonl("a.jsonl", random_corpus(4, 9000, vocabulary=3000))
    assert len({termsift.report(path, workers=workers, memory="2MB").page for workers in (1, 3)}) == 1


def test_a_stem_is_shown_with_its_field():
    records = [{"label": "a", "title": "dogs", "body": "dogs"}, {"label": "b", "title": "", "body": "cat"}]
    page = contents(
        termsift.report(records, "page.html", text_field=["title", "body"], by_field=True, stem="en")
    )
    assert {"title:dogs", "body:dogs"} <= {row[-1] for row in page["classes"][0]["rows"]}


def test_a_class_of_nearly_all_documents_owns_no_common_term():
    documents = [("common", "the usual")] * 990 + [("rare", "the usual")] * 10
    assert giveaways(contents(termsift.report(documents, "page.html"))) == {}


def test_posters_stand_out_in_newsgroups(newsgroups):
    found = giveaways(
        contents(termsift.report(newsgroups / "20news-bydate-train", "page.html", encoding="latin-1"))
    )
    assert found["sci.med", "geb"] and found["alt.atheism", "livesey"] and found["alt.atheism", "solntze"]
    assert found["rec.sport.hockey", "hockey"] is None


def test_a_thousand_classes_stay_under_10_mb():
    generator = random.Random(1)
    words = [f"достопримечательность{number}" for number in range(30_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    tokens = generator.choices(words, weights, k=5000 * 60)
    documents = [(f"class {number % 1000}", " ".join(tokens[number::5000])) for number in range(5000)]
    page = contents(termsift.report(documents, "page.html"))
    assert Path("page.html").stat().st_size < 10_000_000
    assert len(page["classes"]) == 1000
    assert all(len(group["lists"]["chi2 positive"]) >= 9 for group in page["classes"])
    assert len(page["passages"]) > 3000


def test_a_page_that_would_be_too_large_has_shorter_lists(monkeypatch):
    whole = Path(termsift.report(random_corpus(2), "whole.html")).stat().st_size
    monkeypatch.setattr("termsift.api.reports.LARGEST_PAGE", whole // 2)
    assert whole // 2 - 999 < Path(termsift.report(random_corpus(2), "cut.html")).stat().st_size <= whole // 2
    assert 1 < contents("cut.html")["top"] < 50


@pytest.mark.parametrize("name", ["sweep.tsv", "sweep.csv", "sweep.jsonl", "sweep.parquet", "parts/"])
def test_a_sweep_is_read_from_any_file_of_results(name):
    trials = termsift.sweep(PETS, PETS, top="2,all", output=name)
    direct, saved = (
        contents(termsift.report(PETS, "page.html", sweep=each))["sweep"] for each in (trials, name)
    )
    assert direct == saved
    assert direct["metrics"][0]["models"][0][0] == "multinomial-nb"


def test_what_is_refused(pets):
    assert "every document is in the class 'a'" in error_of(
        "report", termsift.count([("a", "x")], "single"), "-o", "page.html", "--quiet"
    )
    assert "no documents" in error_of("report", write_jsonl("empty.jsonl", []), "-o", "page.html")
    assert ".html" in error_of("report", pets, "-o", "notes.txt")
    assert "evaluate --json" in error_of("report", pets, "-o", "page.html", "--evaluation", pets)
    assert "termsift sweep" in error_of(
        "report", pets, "-o", "page.html", "--sweep", write("s.tsv", "a\tb\n1\t2\n")
    )
    assert "cannot read" in error_of("report", pets, "-o", "page.html", "--sweep", "missing.tsv")
    with pytest.raises(TermsiftError, match="`measure`"):
        termsift.report(pets, "page.html", measure="best")
    assert not Path("page.html").exists()
