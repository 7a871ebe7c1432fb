"""Sparse weights, supervised weights of terms, and probabilities."""

import math
import random

import numpy as np
import pytest
from scipy import sparse

import termsift
from termsift.learning.features.weighting import relevance
from termsift.learning.models.linear import SparseLinear
from tests.support import refusal, rows_of, topical


@pytest.mark.parametrize("most_labels", [1, 3])
@pytest.mark.parametrize("name", ["svm", "multinomial-nb", "complement-nb"])
def test_sparse_weights_give_the_dense_answers(name, most_labels, monkeypatch):
    train, test = topical(1, most_labels), topical(2, most_labels)
    dense = termsift.train(train, model=name)
    for setting in ("linear.MOST_DENSE_WEIGHTS", "svm.MOST_DENSE_WEIGHTS", "svm.LEAST_SPARSE_WEIGHT"):
        monkeypatch.setattr(f"termsift.learning.models.{setting}", 1e-9)
    monkeypatch.setattr("termsift.learning.models.thresholds.SCORES_AT_ONCE", 1)
    termsift.train(train, "model", model=name)
    stored = termsift.Model.load("model")
    assert isinstance(stored.scorer, SparseLinear)
    found, expected = (
        termsift.predict(each, test, ranked=4, explain=1).to_pydict() for each in (stored, dense)
    )
    for column in ("score", "bias"):
        assert found[column] == pytest.approx(expected[column], abs=1e-4)
    assert [row[:2] for row in rows_of(stored.heaviest_terms(1))] == [
        row[:2] for row in rows_of(dense.heaviest_terms(1))
    ]


def test_one_fold_tunes_the_thresholds_of_a_huge_problem(monkeypatch):
    monkeypatch.setattr("termsift.learning.models.thresholds.MOST_PAIRS", 0)
    assert termsift.evaluate(termsift.train(topical(1, 3)), topical(2, 3))["micro_f1"] > 0.9


def test_relevance_frequency():
    counts = sparse.csr_matrix([[2, 1, 0], [1, 1, 0], [1, 1, 0], [0, 3, 0], [0, 0, 1]])
    members = sparse.csr_matrix([[1, 0], [1, 0], [1, 1], [0, 1], [0, 1]])
    expected = [math.log2(2 + ratio) ** 0.5 for ratio in (3, 3, 0)]
    assert relevance(counts, members, np.array([4])) == pytest.approx(expected)


def noisy(seed, most_labels, size=3000):
    """A document has each word of its classes a little more often than the others."""
    generator = random.Random(seed)
    for _ in range(size):
        labels = generator.sample("abcd", generator.randint(1, most_labels))
        kinds = generator.choices("abcd", [1 + 1.5 * (each in labels) for each in "abcd"], k=12)
        yield labels, " ".join(f"{kind}{generator.randrange(200)}" for kind in kinds)


def calibration_error(model, test, **options):
    rows = termsift.predict(model, test, probabilities=True, **options).to_pandas()
    right = np.array(
        [name in test[int(place) - 1][0] for place, name in zip(rows["id"], rows["class"], strict=True)]
    )
    bins = np.minimum(15 * rows["probability"], 14).astype(int)
    return np.abs(np.bincount(bins, right - rows["probability"])).sum() / len(rows)


@pytest.mark.parametrize("most_labels", [1, 2])
@pytest.mark.parametrize("name", ["svm", "complement-nb", "knn"])
def test_probabilities_come_true(name, most_labels):
    model = termsift.train(list(noisy(1, most_labels)), "model", model=name, calibrate=name != "svm")
    test = list(noisy(2, most_labels))
    assert calibration_error("model", test, ranked=4) < 0.04
    if most_labels == 1:
        chances = termsift.predict(model, test[:1], probabilities=True, ranked=4)["probability"].to_pylist()
        assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize("most_labels", [1, 2])
def test_copies_among_the_training_documents_make_it_no_surer(most_labels):
    model = termsift.train(list(noisy(1, most_labels, 1000)) * 4)
    assert calibration_error(model, list(noisy(2, most_labels)), ranked=4) < 0.05


def test_classes_that_are_too_rare_to_tune_flood_no_answer():
    documents = [([f"c{number}", f"c{number + 20}"], f"w{number}") for number in range(10)]
    model = termsift.train(documents)
    assert set(model.predict("w3")) == {"c3", "c23"}
    chances = termsift.predict(model, documents[:1], probabilities=True, ranked=20)["probability"].to_pylist()
    assert chances == sorted(chances, reverse=True)


def test_very_little_smoothing():
    assert (
        termsift.evaluate(
            termsift.train(topical(1, 1), model="complement-nb", smoothing=1e-20), topical(1, 1)
        )["accuracy"]
        > 0.9
    )


def test_what_cannot_be_calibrated():
    documents = topical(1, 1)
    model = termsift.train(documents, model="multinomial-nb")
    assert "again with calibrate=True" in refusal(termsift.predict, model, documents, probabilities=True)
    assert "needs the documents" in refusal(
        termsift.train, termsift.count(documents), model="multinomial-nb", calibrate=True
    )


def test_20_newsgroups(shared):
    from benchmarks.models import splits

    _, train, test = next(each for each in splits() if each[0] == "20 Newsgroups")
    model = termsift.train(train)
    assert termsift.evaluate(model, test)["accuracy"] >= 0.863
    assert calibration_error(model, test) < 0.05
