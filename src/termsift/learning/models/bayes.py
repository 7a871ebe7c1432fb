"""Naive Bayes with add-one smoothing. It needs only the counts that a count table holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termsift.arrays import Array
from termsift.learning.models.model import Linear

WEIGHTING = {"multinomial-nb": "counts", "bernoulli-nb": "binary"}


@dataclass(frozen=True)
class Evidence:
    """Occurrences for the multinomial model, and documents for Bernoulli's."""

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


def naive_bayes(name: str, evidence: Evidence, against_the_rest: bool) -> Linear:
    """Scores are the log of P(class) · P(document | class), or the log odds of a class against the rest."""

    def side(counts: Array, sizes: Array) -> tuple[Array, Array]:
        prior = np.log(np.maximum(sizes, 1e-9) / evidence.documents)
        weights = np.log1p(counts)
        if name == "multinomial-nb":
            weights -= np.log(counts.sum(axis=0) + len(counts))
            return weights, prior
        absent = np.log1p(sizes - counts)
        return weights - absent, prior + absent.sum(axis=0) - len(counts) * np.log(sizes + 2)

    weights, bias = side(evidence.inside, evidence.sizes)
    if not against_the_rest:
        return Linear(weights, bias)
    other_weights, other_bias = side(
        evidence.overall[:, None] - evidence.inside, evidence.documents - evidence.sizes
    )
    return Linear(weights - other_weights, bias - other_bias)
