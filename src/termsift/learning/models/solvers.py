"""Fits each kind of model to weighted documents. `members` is a sparse matrix of documents by classes."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from termsift.arrays import Array
from termsift.learning.models.bayes import WEIGHTING, Evidence, naive_bayes
from termsift.learning.models.linear import AnyLinear, Linear
from termsift.learning.models.neighbours import Neighbours
from termsift.learning.models.svm import Svm
from termsift.threads import map_together

ROCCHIO_AGAINST = 0.25
LLSF_RIDGE = 1.0
LARGEST_DENSE_SOLVE = 8000

Scorer = AnyLinear | Neighbours


@dataclass(frozen=True)
class Solver:
    name: str
    against_the_rest: bool
    smoothing: float
    neighbours: int
    workers: int

    def fit(self, features: Any, members: Any, own_terms: list[Array] | None = None) -> Scorer:
        """With `own_terms`, each class sees only its own columns."""
        if self.name == "knn":
            return Neighbours(sparse.csr_matrix(features.T), sparse.csr_matrix(members), self.neighbours)
        if own_terms is None:
            return self._linear(features, members)
        columns, members = sparse.csc_matrix(features), sparse.csc_matrix(members)
        return scattered(
            lambda index, terms: self._linear(columns[:, terms].tocsr(), members[:, [index]]),
            own_terms,
            features.shape[1],
        )

    def fit_and_score(
        self, features: Any, members: Any, own_terms: list[Array] | None, held: Array
    ) -> tuple[Scorer, Array]:
        """With the scores of some documents from a fit without them."""
        if self.name == "svm" and own_terms is None:
            return Svm(features, members, self.workers).fit(held)
        others = np.delete(np.arange(features.shape[0]), held)
        scores = self.fit(features[others], members[others], own_terms).scores(features[held])
        return self.fit(features, members, own_terms), scores

    def _linear(self, features: Any, members: Any) -> AnyLinear:
        if self.name == "svm":
            return Svm(features, members, self.workers).fit()[0]
        if self.name in WEIGHTING:
            return naive_bayes(
                self.name, Evidence.of(features, members), self.against_the_rest, self.smoothing
            )
        if self.name in ("centroid", "rocchio"):
            against = ROCCHIO_AGAINST if self.name == "rocchio" else 0
            return _prototypes(Evidence.of(features, members), against, signed=features.min() < 0)
        if self.name == "llsf":
            return _least_squares(features, members)
        return self._perceptrons(features, sparse.csc_matrix(members))

    def _perceptrons(self, features: Any, members: Any) -> Linear:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import SGDClassifier

        result = Linear(np.zeros((features.shape[1], members.shape[1])), np.zeros(members.shape[1]))

        def fit(index: int) -> None:
            inside = members[:, [index]].toarray().ravel() > 0
            if inside.all() or not inside.any():
                result.bias[index] = 1 if inside.any() else -1
                return
            solver = SGDClassifier(
                "perceptron",
                penalty=None,
                learning_rate="constant",
                eta0=1,
                average=True,
                max_iter=10,
                tol=None,
                random_state=0,
            )
            solver.fit(features, inside)
            result.weights[:, index], result.bias[index] = solver.coef_[0], solver.intercept_[0]

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            map_together(fit, range(members.shape[1]), self.workers)
        return result


def scattered(fit_one: Callable[[int, Array], AnyLinear], own_terms: list[Array], terms: int) -> Linear:
    """One model from those of single classes, each over its own terms."""
    result = Linear(np.zeros((terms, len(own_terms))), np.zeros(len(own_terms)))
    for index, own in enumerate(own_terms):
        fitted = fit_one(index, own)
        result.weights[own, index] = fitted.weights_at(np.arange(len(own)), np.zeros(len(own), int))
        result.bias[index] = fitted.bias[0]
    return result


def _prototypes(sums: Evidence, against: float, signed: bool) -> Linear:
    """The cosine with a class's mean, less a share of the mean of the rest."""
    inside = sums.inside.toarray(order="C")
    outside = (sums.overall[:, None] - inside) / np.maximum(sums.documents - sums.sizes, 1)
    weights = inside / np.maximum(sums.sizes, 1) - against * outside
    # Rocchio drops the negative weights of terms. A latent dimension's sign says nothing.
    weights = weights if signed else np.maximum(weights, 0)
    return Linear(weights / np.maximum(np.linalg.norm(weights, axis=0), 1e-300), np.zeros(len(sums.sizes)))


def _least_squares(features: Any, members: Any) -> Linear:
    """A ridge takes the place of the truncated SVD in Yang and Chute's method."""
    targets, no_bias = members.toarray().astype(float), np.zeros(members.shape[1])
    if min(features.shape) > LARGEST_DENSE_SOLVE:
        from sklearn.linear_model import Ridge

        fitted = Ridge(LLSF_RIDGE, fit_intercept=False, solver="sparse_cg").fit(features, targets)
        return Linear(np.atleast_2d(fitted.coef_).T.copy(), no_bias)
    by_terms = features.shape[1] <= features.shape[0]
    gram = (features.T @ features if by_terms else features @ features.T).toarray()
    gram[np.diag_indices_from(gram)] += LLSF_RIDGE
    solved = linalg.solve(
        gram, features.T @ targets if by_terms else targets, assume_a="pos", overwrite_a=True
    )
    return Linear(np.ascontiguousarray(solved if by_terms else features.T @ solved), no_bias)
