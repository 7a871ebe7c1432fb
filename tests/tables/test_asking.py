"""What is asked of a saved table, without counting again."""

import random
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd
import pytest

import termsift
from termsift.reading.labels import naturally_sorted
from tests import reference
from tests.support import error_of, output_of, random_corpus, refusal, rows_of, write, write_jsonl

CLASSES = ["sci.med", "sci.space", "rec.autos", "rec.[x]", "talk"]
RULES = ["science=sci.*", "talk=rec.[x]"]
NEW_NAMES = {"sci.med": "science", "sci.space": "science", "rec.[x]": "talk"}
EVERYTHING = {"top": "all", "direction": "both"}


def corpus(seed=1, most_labels=1):
    return random_corpus(seed, 200, CLASSES, most_labels=most_labels)


def relabelled(documents):
    return [(sorted({NEW_NAMES.get(name, name) for name in labels}), text) for labels, text in documents]


@pytest.mark.parametrize("options", [{}, {"stem": "english", "ngrams": 2}], ids=str)
def test_a_regrouped_table_equals_a_recount(options, monkeypatch):
    monkeypatch.setattr("termsift.local.partials.BYTES_PER_PART", 2000)
    table = termsift.count(corpus(), "table", **options)
    recount = termsift.count(relabelled(corpus()), "recount", **options)
    for question in (EVERYTHING | {"stats": True}, {"unit": "occurrences", "against": "talk"}):
        assert table.score(regroup=RULES, **question) == recount.score(**question)
    assert table.select(top=30, regroup=RULES) == recount.select(top=30)
    saved = termsift.merge(table, "saved", regroup=RULES)
    assert saved.classes == recount.classes
    assert pd.read_parquet("saved").equals(pd.read_parquet("recount"))


def test_a_corpus_is_regrouped_exactly_whatever_its_labels():
    documents = corpus(most_labels=3)
    expected = reference.score(relabelled(documents))
    assert rows_of(termsift.score(documents, regroup=RULES)) == expected
    assert (
        rows_of(termsift.score(documents, regroup={"science": ["sci.med", "sci.s*"], "talk": "rec.[x]"}))
        == expected
    )
    # A file of options may serve both commands.
    assert rows_of(termsift.count(documents, regroup=RULES).score(regroup=RULES)) == expected


def test_the_first_rule_wins_and_numbers_may_be_listed():
    table = termsift.count([(stars, "text") for stars in (1, 2, 2, 3, 10)])
    assert termsift.merge(table, regroup=["low=1, 2", "rest=*"]).classes == {"low": 3, "rest": 2}
    assert termsift.merge(table, regroup="low=1,2,high=3,10").classes == {"high": 2, "low": 3}
    assert "'4' matches no class" in refusal(table.score, regroup="high=3,4")
    assert "put it first" in refusal(table.score, regroup=["all=*", "low=1"])
    assert termsift.merge(table, regroup={"low": [1.0, 2]}).classes == {"10": 1, "3": 1, "low": 3}


def test_what_a_table_cannot_answer_exactly_is_refused():
    several = termsift.count(corpus(most_labels=3))
    assert "several classes" in refusal(several.score, regroup=RULES)
    assert (
        several.score(regroup="medicine=sci.med", classes="medicine")["term"]
        == several.score(classes="sci.med")["term"]
    )
    assert "dedupe" in refusal(termsift.count(corpus(), dedupe="documents").score, regroup=RULES)
    table = termsift.count(corpus(), "table")
    assert "'cci.*' matches no class; the classes are 'rec.[x]'" in error_of(
        "score", table, "--regroup", "a=cci.*"
    )
    assert "NEW=GLOB" in error_of("score", table, "--regroup", "sci.*")
    assert "input" in error_of("merge", table, "--regroup", RULES[0], "-o", table, "--overwrite")


def test_a_rule_that_matches_nothing_in_a_corpus_is_named(capsys):
    termsift.score(corpus(), regroup="science=cci.*")
    assert "gives the class 'science' no document" in capsys.readouterr().err


def test_a_model_regroups_later_documents_as_it_did_its_own():
    documents = [each for each in corpus() if each[0]]
    model = termsift.train(termsift.count(documents), model="multinomial-nb", regroup=RULES)
    assert set(termsift.evaluate(model, documents)["classes"]) == {"science", "talk", "rec.autos"}
    regrouped = termsift.count(documents, regroup=RULES)
    model = termsift.train(regrouped, model="multinomial-nb", regroup="other=talk,rec.autos")
    assert set(termsift.evaluate(model, documents)["classes"]) == {"science", "other"}


def without(rows, is_hidden, top):
    """As if the terms had never been listed."""
    kept = {}
    for row in rows:
        if not is_hidden(row[1]) and len(own := kept.setdefault(row[0], [])) < top:
            own.append((*row[:2], len(own) + 1, *row[3:]))
    return [row for own in kept.values() for row in own]


@pytest.mark.parametrize("ngrams", [1, 3])
def test_hidden_terms_leave_their_places_to_others(ngrams):
    documents, hidden = corpus(), write("hidden.txt", "# a remark\nTOPIC1\nStraße\nw1*\n")

    def is_hidden(term):
        return any(word in ("topic1", "strasse") or word.startswith("w1") for word in term.split())

    table = termsift.count(documents, ngrams=ngrams)
    expected = without(rows_of(table.score(top="all")), is_hidden, 5)
    assert rows_of(table.score(top=5, hide=hidden)) == expected
    assert rows_of(termsift.score(documents, ngrams=ngrams, top=5, hide=hidden)) == expected
    everything = table.select(top=10**6)["term"].to_pylist()
    assert (
        table.select(top=9, hide=hidden)["term"].to_pylist()
        == [term for term in everything if not is_hidden(term)][:9]
    )


@pytest.mark.parametrize("name", ["best.tsv", "best.csv", "best.jsonl", "best.parquet", "excel.csv", None])
def test_any_result_says_what_to_hide(name):
    table = termsift.count(corpus())
    best = table.score(top=2, output=name)
    if name == "excel.csv":
        write(name, "\ufeff" + Path(name).read_text().replace(",", ";").replace("term", "Term"))
    hidden = set(best["term"].to_pylist())
    expected = without(rows_of(table.score(top="all")), hidden.__contains__, 20)
    assert rows_of(table.score(hide=name or best)) == expected


def test_a_hidden_phrase_keeps_its_words_and_a_list_is_never_written_over():
    table = termsift.count([("a", "new york city"), ("b", "else")], "table", ngrams=3)
    assert table.score(hide=["New York"], classes="a")["term"].to_pylist() == [
        "city",
        "new",
        "york",
        "york city",
    ]
    table.score(output="best.tsv")
    assert "input" in refusal(table.score, hide="best.tsv", output="best.tsv")
    assert "cannot read" in refusal(table.score, hide="missing.parquet")


def test_only_what_is_listed_is_hidden():
    table = termsift.count(
        [("a", "reverse reverse"), ("a", "reverse Revere new york"), ("b", "else")], stem="en"
    )
    for best in (table.score(top=1, classes="a", output="best.tsv"), "best.tsv"):
        assert table.score(hide=best, classes="a")["term"].to_pylist() == ["new", "rever", "york"]
    assert table.score(hide=["new york"]) == table.score()


def test_trends_hide_terms_too():
    years = [(2021, "fax telex"), (2022, "fax chat"), (2023, "chat")]
    assert termsift.trend(years, hide=["fax"])["term"].to_pylist() == ["chat", "telex"]


@pytest.mark.parametrize("pattern", ["w1*", "*1", "*P*C*", "北*", "topic2,w5*", "nothing*"])
def test_a_wildcard_stands_for_the_terms_that_it_matches(pattern):
    table = termsift.count(corpus())
    every = table.select(top=10**6)["term"].to_pylist()
    named = [term for term in every if any(fnmatchcase(term, each) for each in pattern.lower().split(","))]
    assert table.score(terms=pattern) == table.score(terms=named or "nothing")


@pytest.mark.parametrize(
    ("options", "pattern", "expected"),
    [
        ({"ngrams": 2}, "encrypt*", {"encrypted", "encryption"}),
        ({"ngrams": 2}, "* KEYS", {"encryption keys"}),
        ({"stem": "english"}, "encryption*", {"encrypt"}),
        ({"fold_accents": True}, "CAFÉ*", {"cafes"}),
        ({"ngrams": 2}, "encryption-k*", {"encryption keys"}),
        ({}, "#encrypt*'*", {"encrypted", "encryption"}),
        ({"by_field": True}, "k*s", {"text:keys"}),
    ],
)
def test_a_wildcard_is_read_as_the_corpus_was(options, pattern, expected):
    table = termsift.count([("a", "Encrypted encryption keys"), ("b", "cafés")], **options)
    assert set(table.score(terms=pattern)["term"].to_pylist()) == expected


def test_natural_order():
    for names in (
        ["-10", "-2.5", "0", "2", "2.5", "10", "a"],
        ["below 2.5", "2.5 to 10", "10 and up"],
        ["topic 2", "topic 10", "topic b"],
        ["2023-12", "2024-02", "2024-10"],
    ):
        assert naturally_sorted(random.Random(0).sample(names, len(names))) == names


def test_files_keep_the_order_of_code_points():
    path = write_jsonl("a.jsonl", [(number, f"w{number}") for number in (2, 10, 1)])
    assert [line.split(b"\t")[0] for line in output_of("score", path).splitlines()[1:]] == [b"1", b"10", b"2"]


def test_one_class_has_commonest_terms_and_no_best_ones():
    table = termsift.count([("site", "tide tide chart"), ("site", "tide")])
    assert [row[1:4] for row in rows_of(table.score(measure="cf"))] == [("tide", 1, 3), ("chart", 2, 1)]
    assert "nothing to compare" in refusal(table.score)
    assert "nothing to compare" in refusal(termsift.train, table, model="multinomial-nb", measure="df", top=1)


def test_folders_for_training_and_testing_are_not_taken_for_classes_in_silence(capsys):
    for name in ("news-train/a/1", "news-test/b/1"):
        write(f"news/{name}", "text")
    termsift.score("news")
    assert "the classes are 'news-test', 'news-train'" in capsys.readouterr().err
