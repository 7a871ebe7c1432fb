"""Naive Bayes with additive smoothing. It needs only the counts that a count table holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array
from termsift.learning.models.linear import AnyLinear, Linear, SparseLinear

WEIGHTING = {"multinomial-nb": "counts", "complement-nb": "counts", "bernoulli-nb": "binary"}


@dataclass(frozen=True)
class Evidence:
    """Documents for Bernoulli's model, and occurrences for the others."""

    inside: Any  # sparse: terms by classes
    overall: Array  # by term
    sizes: Array
    documents: int

    @classmethod
    def of(cls, features: Any, members: Any) -> "Evidence":
        return cls(
            features.T @ members,
            np.ravel(features.sum(axis=0)),
            np.ravel(members.sum(axis=0)),
            members.shape[0],
        )

    def of_one_class(self, index: int, terms: Array) -> "Evidence":
        return Evidence(
            self.inside[:, [index]][terms], self.overall[terms], self.sizes[[index]], self.documents
        )

    def log_prior(self, sizes: Array) -> Array:
        return np.asarray(np.log(np.maximum(sizes, 1e-9) / self.documents))


def naive_bayes(name: str, evidence: Evidence, against_the_rest: bool, smoothing: float) -> AnyLinear:
    """Scores are the log of P(class) · P(document | class), or the log odds of a class against the rest.

    The complement model (Rennie and others, 2003) has no prior, and scores how badly the rest fits.
    """
    if name == "bernoulli-nb":
        return _bernoulli(evidence, against_the_rest, smoothing)
    is_complement = name == "complement-nb"
    # How much the class's own distribution of terms counts, and how much that of the rest counts against it.
    own, rest = float(against_the_rest or not is_complement), float(against_the_rest or is_complement)
    inside, overall = sparse.csr_matrix(evidence.inside, dtype=float, copy=True), evidence.overall
    totals, sizes, added = np.ravel(inside.sum(axis=0)), evidence.sizes, smoothing * len(overall)
    everywhere = np.repeat(overall, np.diff(inside.indptr))
    elsewhere = (everywhere - inside.data + smoothing) / (everywhere + smoothing)
    inside.data = own * np.log1p(inside.data / smoothing) - rest * np.log(elsewhere)
    by_class = own * np.log(smoothing / (totals + added)) + rest * np.log(overall.sum() - totals + added)
    prior = own * evidence.log_prior(sizes) - rest * evidence.log_prior(evidence.documents - sizes)
    return SparseLinear(
        inside, -rest * np.log(overall + smoothing), by_class, prior * (not is_complement)
    ).compact()


def _bernoulli(evidence: Evidence, against_the_rest: bool, smoothing: float) -> Linear:
    def side(counts: Array, sizes: Array) -> Linear:
        absent = np.log(sizes - counts + smoothing)
        bias = evidence.log_prior(sizes) + absent.sum(axis=0) - len(counts) * np.log(sizes + 2 * smoothing)
        return Linear(np.log(counts + smoothing) - absent, bias)

    own = side(inside := evidence.inside.toarray(order="C"), evidence.sizes)
    if not against_the_rest:
        return own
    rest = side(evidence.overall[:, None] - inside, evidence.documents - evidence.sizes)
    return Linear(own.weights - rest.weights, own.bias - rest.bias)
