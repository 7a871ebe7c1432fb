"""Fits each kind of model to weighted documents. `members` is a sparse matrix of documents by classes."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from termsift.arrays import Array
from termsift.learning.models.bayes import WEIGHTING, Evidence, naive_bayes
from termsift.learning.models.model import Linear, Neighbours
from termsift.threads import map_together

ROCCHIO_AGAINST = 0.25
LLSF_RIDGE = 1.0
LARGEST_DENSE_SOLVE = 8000
SVM_COST = 1.0


@dataclass(frozen=True)
class Solver:
    name: str
    against_the_rest: bool
    smoothing: float
    neighbours: int
    workers: int

    def fit(self, features: Any, members: Any, own_terms: list[Array] | None = None) -> Linear | Neighbours:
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

    def _linear(self, features: Any, members: Any) -> Linear:
        if self.name in WEIGHTING:
            return naive_bayes(
                self.name, Evidence.of(features, members), self.against_the_rest, self.smoothing
            )
        if self.name in ("centroid", "rocchio"):
            against = ROCCHIO_AGAINST if self.name == "rocchio" else 0
            return _prototypes(Evidence.of(features, members), against, signed=features.min() < 0)
        if self.name == "llsf":
            return _least_squares(features, members)
        return self._each_against_the_rest(features, sparse.csc_matrix(members))

    def _each_against_the_rest(self, features: Any, members: Any) -> Linear:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import SGDClassifier
        from sklearn.svm import LinearSVC

        result = Linear(np.zeros((features.shape[1], members.shape[1])), np.zeros(members.shape[1]))

        def fit(index: int) -> None:
            inside = members[:, [index]].toarray().ravel() > 0
            if inside.all() or not inside.any():
                result.bias[index] = 1 if inside.any() else -1
                return
            if self.name == "svm":
                # The primal solver uses no random numbers, which liblinear's threads would share. Without a
                # seed, it would still draw one from the caller's generator.
                lift = np.sqrt(max(1, (~inside).sum() / inside.sum()))
                solver = LinearSVC(
                    C=SVM_COST, dual=False, class_weight={True: lift, False: 1}, tol=1e-3, random_state=0
                )
            else:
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


def scattered(fit_one: Callable[[int, Array], Linear], own_terms: list[Array], terms: int) -> Linear:
    """One model from those of single classes, each over its own terms."""
    result = Linear(np.zeros((terms, len(own_terms))), np.zeros(len(own_terms)))
    for index, own in enumerate(own_terms):
        fitted = fit_one(index, own)
        result.weights[own, index], result.bias[index] = fitted.weights[:, 0], fitted.bias[0]
    return result


def _prototypes(sums: Evidence, against: float, signed: bool) -> Linear:
    """The cosine with a class's mean, less a share of the mean of the rest."""
    outside = (sums.overall[:, None] - sums.inside) / np.maximum(sums.documents - sums.sizes, 1)
    weights = sums.inside / np.maximum(sums.sizes, 1) - against * outside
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
