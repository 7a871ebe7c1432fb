"""The answers on real corpora, as a person would read them."""

import re
from collections import Counter

import pytest

import termsift


def top_terms(inputs, **options):
    return termsift.score(inputs, quiet=True, **options).to_pylist()


@pytest.fixture
def training(newsgroups):
    return {"inputs": newsgroups / "20news-bydate-train", "encoding": "latin-1"}


def test_signatures_no_longer_decide(training):
    documents, in_address = Counter(), Counter()
    for path in training["inputs"].glob("*/*"):
        lines = path.read_text("latin-1").lower().split("\n")
        addresses = [line for line in lines if "@" in line or line.startswith(("organization", "nntp"))]
        for counter, own in ((documents, lines), (in_address, addresses)):
            counter.update(set(re.findall(r"[^\W_]+", " ".join(own))))
    literal, cleaned = top_terms(**training), top_terms(**training, dedupe="passages")
    counts = [
        sum(2 * in_address[row["term"]] > documents[row["term"]] for row in rows)
        for rows in (literal, cleaned)
    ]
    assert counts[0] > 90
    assert counts[1] <= 30
    assert [row["term"] for row in cleaned if row["class"] == "sci.med"][:3] == [
        "disease",
        "doctor",
        "patients",
    ]


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("fasttext-cooking/cooking.stackexchange.txt", {"format": "fasttext"}),
        ("thucnews/dev.txt", {"format": "tsv", "no_header": True, "text_field": 1, "label_field": 2}),
    ],
)
def test_a_corpus_with_little_repeated_text_keeps_its_terms(shared, path, options):
    literal, cleaned = (
        {
            (row["class"], row["term"])
            for row in top_terms(shared / "data/formats" / path, **options, dedupe=dedupe)
        }
        for dedupe in (None, "passages")
    )
    assert len(literal & cleaned) >= 0.95 * len(literal)


def test_phrases_do_not_repeat_each_other(shared, training):
    def repeats(row, higher):
        one, other = sorted((f" {each['term']} " for each in (row, higher)), key=len)
        fewer, more = sorted(each["n11"] for each in (row, higher))
        return row["class"] == higher["class"] and one in other and fewer >= 0.7 * more

    for corpus, real in (
        ({"inputs": shared / "data/reuters90/train.jsonl"}, {"crude oil", "central bank", "barrels per day"}),
        (training, {"clipper chip", "key escrow"}),
    ):
        rows = top_terms(**corpus, phrases=True)
        repeating = sum(
            any(repeats(row, other) for other in rows[max(0, at - 20) : at]) for at, row in enumerate(rows)
        )
        assert repeating < 0.02 * len(rows)
        assert real <= {row["term"] for row in rows}


def test_complaints(shared, capfd):
    reviews = {
        "inputs": shared / "data/formats/amazon-reviews/All_Beauty_5.json",
        "text_field": "reviewText",
        "label_field": "overall",
        "label_bins": "bad=1..2,good=4..5",
    }
    termsift.score(**reviews)
    assert "about 75% of the documents are copies" in capfd.readouterr().err
    rows = top_terms(**reviews, dedupe="documents", phrases=True, classes="bad")
    assert rows[0]["n11"] + rows[0]["n01"] == 56
    assert {"worse", "burned my scalp", "consistency of water", "no seal"} <= {row["term"] for row in rows}


def test_shuffled_labels_give_no_discoveries(shared):
    import random

    lines = (shared / "data/formats/ag_news/test.csv").read_text().splitlines()[:3000]
    runs = ([(random.Random(f"{seed} {line}").choice("ab"), line) for line in lines] for seed in range(20))
    assert sum(not top_terms(documents, max_q=0.05) for documents in runs) >= 18
