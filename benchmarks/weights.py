"""Whether supervised term weights or selected bigrams help the SVM. It cross-validates on training data alone.

Usage: python -m benchmarks.weights. It needs TERMSIFT_SHARED.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import entr
from sklearn.feature_selection import chi2

import termsift
from benchmarks.models import splits
from termsift.learning.evaluation.splits import Sample, folds_of
from termsift.learning.features.weighting import idf_of, membership, relevance, weighted
from termsift.learning.models.svm import Svm
from termsift.limits import usable_cores

FOLDS = 3


def variants(counts: Any, members: Any, is_word: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Each is a weight for each term, in the place of its idf."""
    present, sizes = counts.sign(), np.ravel(members.sum(axis=0))
    frequency = present.getnnz(axis=0)
    idf = idf_of(counts) * (frequency > 0)
    yield "ltc", idf * is_word
    yield "ltc-rf", idf * is_word * relevance(counts, members, np.zeros(0, int))

    inside = (present[:, is_word].T @ members).toarray()
    rates = (inside + sizes / sizes.sum()) / sizes
    evenness = entr(rates / rates.sum(axis=1, keepdims=True)).sum(axis=1) / np.log(len(sizes))
    weights = idf * is_word
    weights[is_word] *= np.sqrt(np.maximum(1 - evenness, 0))
    yield "ltc by entropy", weights

    yield "bigrams in two documents", idf * (is_word | (frequency > 1))
    bigrams = np.flatnonzero(~is_word & (frequency > 1))
    chosen = is_word.copy()
    chosen[bigrams[np.argsort(-chi2(present[:, bigrams], members.toarray())[0])[: is_word.sum() // 4]]] = True
    yield "bigrams by chi-square", idf * chosen


def break_even(scores: np.ndarray, truth: np.ndarray) -> float:
    """With one class to a document, that is the accuracy."""
    if (truth.sum(axis=1) == 1).all():
        return truth[np.arange(len(truth)), scores.argmax(axis=1)].mean()
    return truth.ravel()[np.argpartition(-scores.ravel(), truth.sum())[: truth.sum()]].mean()


def main() -> None:
    for name, documents, _ in splits():
        words, both = (
            termsift.select(documents, top=10**7, quiet=True, **each)
            for each in ({}, {"ngrams": 2, "min_df": 2})
        )
        terms = sorted({*words["term"].to_pylist(), *both["term"].to_pylist()})
        sample = Sample(*termsift.matrix(documents, vocabulary=terms, ngrams=2, quiet=True).labelled())
        classes = sorted({label for labels in sample.labels for label in labels})
        is_word, figures = np.array([" " not in term for term in terms]), {}
        for train, test in folds_of(sample, FOLDS):
            members, truth = (membership(each.labels, classes) for each in (train, test))
            seen = members.getnnz(axis=0) > 0
            for variant, weights in variants(train.counts, members[:, seen], is_word):
                used = weights > 0
                own, other = (weighted(each.counts[:, used], "ltc", weights[used]) for each in (train, test))
                scores = Svm(own, members, usable_cores()).fit()[0].scores(other)
                figures[variant] = figures.get(variant, 0) + break_even(scores, truth.toarray() > 0) / FOLDS
        print(name, *(f"\n  {variant:<34}{figure:.4f}" for variant, figure in figures.items()), flush=True)


if __name__ == "__main__":
    main()
