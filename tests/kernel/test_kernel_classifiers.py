"""The kernels for classifiers, against LIBLINEAR and a product of all pairs. test_sanitizers.py runs this file too."""

import numpy as np
import pytest
from scipy import sparse

from termsift.learning.features.weighting import COSINE, weighted
from termsift.learning.models import svm
from termsift.learning.models.neighbours import Neighbours


def documents(seed, count, terms=300):
    """Some terms are common, and some documents are empty."""
    random = np.random.default_rng(seed)
    present = random.random((count, terms)) < 1 / np.arange(1, terms + 1)
    present[::50] = False
    return weighted(sparse.csr_matrix(present * random.random((count, terms))), COSINE, None)


def classes_of(features, count):
    random = np.random.default_rng(0)
    scores = (
        features @ random.normal(size=(features.shape[1], count))
        + random.normal(size=(features.shape[0], count)) / 4
    )
    return scores > np.quantile(scores, 0.9, axis=0)


def test_the_svm_reaches_liblinears_weights(monkeypatch):
    from sklearn.svm import LinearSVC

    monkeypatch.setattr(svm, "TOLERANCE", 1e-4)
    truth = classes_of(features := documents(1, 400), 21)
    found, _ = svm.Svm(features, sparse.csr_matrix(truth, dtype=float), 2).fit(np.arange(0, 400, 7))
    for index, inside in enumerate(truth.T):
        lift = np.sqrt((~inside).sum() / inside.sum())
        expected = LinearSVC(dual=False, tol=1e-9, class_weight={True: lift, False: 1}).fit(features, inside)
        assert found.weights[:, index] == pytest.approx(expected.coef_[0], abs=2e-3)
        assert found.bias[index] == pytest.approx(expected.intercept_[0], abs=2e-3)


def test_workers_change_no_weight_and_held_documents_do_not_sway_their_scores():
    truth, held = classes_of(features := documents(2, 300), 37), np.arange(60)
    fits = [
        svm.Svm(features, sparse.csr_matrix(truth, dtype=float), workers).fit(held) for workers in (1, 2, 64)
    ]
    assert all(np.array_equal(each.weights, fits[0][0].weights) for each, _ in fits)
    truth[held] = truth[held][::-1]
    assert np.array_equal(
        svm.Svm(features, sparse.csr_matrix(truth, dtype=float), 1).fit(held)[1], fits[0][1]
    )


@pytest.mark.parametrize("k", [1, 30, 5000])
def test_the_neighbours_are_those_of_all_pairs(k):
    known, queries = documents(3, 1000), documents(4, 60)
    nearest, similarities = Neighbours(known.T.tocsr(), sparse.eye(1000).tocsr(), k).nearest(queries)
    expected = (queries @ known.T).toarray()
    assert np.sort(similarities) == pytest.approx(np.sort(expected)[:, -k:])
    assert similarities == pytest.approx(np.take_along_axis(expected, nearest, 1) * (similarities > 0))
