"""Naive Bayes with additive smoothing. It needs only the counts that a count table holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termsift.arrays import Array
from termsift.learning.models.model import Linear

WEIGHTING = {"multinomial-nb": "counts", "complement-nb": "counts", "bernoulli-nb": "binary"}


@dataclass(frozen=True)
class Evidence:
    """Documents for Bernoulli's model, and occurrences for the others."""

    inside: Array  # terms by classes
    overall: Array  # by term
    sizes: Array
    documents: int

    @classmethod
    def of(cls, features: Any, members: Any) -> "Evidence":
        return cls(
            (features.T @ members).toarray(),
            np.ravel(features.sum(axis=0)),
            np.ravel(members.sum(axis=0)),
            members.shape[0],
        )

    def of_one_class(self, index: int, terms: Array) -> "Evidence":
        return Evidence(
            self.inside[terms, index, None], self.overall[terms], self.sizes[[index]], self.documents
        )


def naive_bayes(name: str, evidence: Evidence, against_the_rest: bool, smoothing: float) -> Linear:
    """Scores are the log of P(class) · P(document | class), or the log odds of a class against the rest.

    The complement model (Rennie and others, 2003) has no prior, and scores how badly the rest fits.
    """

    def side(counts: Array, sizes: Array) -> Linear:
        prior = np.log(np.maximum(sizes, 1e-9) / evidence.documents) * (name != "complement-nb")
        weights = counts + smoothing
        np.log(weights, out=weights)
        if WEIGHTING[name] == "counts":
            weights -= np.log(counts.sum(axis=0) + smoothing * len(counts))
            return Linear(weights, prior)
        absent = np.log(sizes - counts + smoothing)
        return Linear(
            weights - absent, prior + absent.sum(axis=0) - len(counts) * np.log(sizes + 2 * smoothing)
        )

    def rest() -> Linear:
        return side(evidence.overall[:, None] - evidence.inside, evidence.documents - evidence.sizes)

    if against_the_rest:
        own, other = side(evidence.inside, evidence.sizes), rest()
        return Linear(own.weights - other.weights, own.bias - other.bias)
    if name == "complement-nb":
        other = rest()
        return Linear(-other.weights, other.bias)
    return side(evidence.inside, evidence.sizes)
