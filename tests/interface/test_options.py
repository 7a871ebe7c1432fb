"""Every value that a user gives is used, or refused."""

import random

import numpy as np
import pytest
from scipy import sparse

import termsift
from termsift import learn
from tests import reference
from tests.support import (
    PETS,
    output_of,
    parse_scores,
    random_corpus,
    refusal,
    rows_of,
    run,
    summary_of,
    write,
    write_jsonl,
)


@pytest.mark.parametrize(
    "arguments",
    [
        ["score", "--label-field", "a", "--label-field", "b"],
        ["score", "-o", "a.tsv", "--output", "b.tsv"],
        ["pagerank", "--header", "--no-header"],
    ],
)
def test_a_second_value_is_refused(pets, arguments):
    finished = run(*arguments, pets)
    assert finished.returncode == 2
    assert arguments[-1 if arguments[0] == "pagerank" else -2].encode() in finished.stderr.splitlines()[-1]


def test_values_that_python_would_misread(pets):
    assert "is for `count`" in refusal(termsift.score, pets, shard="1/2")
    assert "takes True or False" in refusal(termsift.score, pets, by_field="no")
    assert "takes True or False" in refusal(termsift.score, pets, stats="false")
    assert "takes one value" in refusal(termsift.score, pets, stem=["english", "french"])
    assert "are one option" in refusal(termsift.score, pets, config=write("a.toml", "min-df = 1\nmin_df = 2"))


def test_against_several_classes():
    documents = [(labels, text) for labels, text in random_corpus(1, most_labels=1) if labels]
    path, pooled = write_jsonl("a.jsonl", documents), {"a": "a", "b": "rest", "c": "rest"}
    expected = reference.score(
        [([pooled[label]], text) for [label], text in documents if label in pooled], direction="both"
    )
    printed = output_of(
        "score", path, "--against", "b", "--against", "c", "--class", "a", "--direction", "both"
    )
    assert parse_scores(printed) == [row for row in expected if row[0] == "a"]
    assert rows_of(termsift.score(path, against=["b", "c"], classes="a", direction="both")) == parse_scores(
        printed
    )
    assert "give `against` once" in refusal(termsift.score, random_corpus(1), against=["b", "c"])


def test_terms_say_how_they_were_read(pets):
    assert "'not barks' is read as 'barks'" in summary_of(
        "score", pets, "--terms", "not barks", "--stop-words", "en", "--ngrams", 2
    )
    summary = summary_of("score", pets, "--terms", "cat naps,Dog")
    assert "'cat naps' is read as 'cat', 'naps', since terms are single words" in summary
    assert "Dog" not in summary


@pytest.mark.parametrize("kind", [list, np.array, sparse.csr_matrix])
def test_rows_of_zeros_and_ones_are_an_indicator_matrix(kind):
    texts, y = [text for _, text in PETS], kind([[1, 0], [1, 1], [0, 1], [0, 1]])
    named = [["x"], ["x", "y"], ["y"], ["y"]]
    fitted, expected = (learn.TermSelector(top=5).fit(texts, labels) for labels in (y, named))
    assert fitted.scores_.tolist() == expected.scores_.tolist()
    assert learn.chi2(fitted.transform(texts), y) == pytest.approx(fitted.scores_)
    assert learn.chi2(fitted.transform(texts), named) == pytest.approx(fitted.scores_)


def test_occurrences_in_bursts_are_not_significant_by_chance():
    generator = np.random.default_rng(0)
    rates = 1 / np.arange(1, 301) * generator.gamma(0.3, size=(60, 300))
    speeches = [
        " ".join(f"w{word}" for word in generator.choice(300, 2000, p=row / row.sum())) for row in rates
    ]
    labels, shuffles_with_finds, missed = ["a", "b"] * 30, 0, []
    for seed in range(20):
        random.Random(seed).shuffle(labels)
        rows = termsift.score(
            list(zip(labels, speeches, strict=True)),
            unit="occurrences",
            stats=True,
            top="all",
            direction="both",
            classes="a",
        ).to_pandas()
        shuffles_with_finds += (rows.log10_p < np.log10(0.05 / len(rows))).any()
        missed.append(((rows.log_odds_low > 0) | (rows.log_odds_high < 0)).mean())
    assert shuffles_with_finds <= 1
    assert np.mean(missed) < 0.15


@pytest.mark.parametrize("against", [None, "b"])
def test_the_p_of_occurrences_is_that_of_documents(against):
    options = {"terms": "w1,w30,topic0,topic1", "stats": True, "against": against}
    tests = [
        {
            (row["class"], row["term"]): (row["log10_p"], row["test"])
            for row in termsift.score(random_corpus(2), unit=unit, **options).to_pylist()
        }
        for unit in ("documents", "occurrences")
    ]
    assert tests[0] == tests[1]
