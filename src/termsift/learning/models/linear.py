"""Linear scorers. Their weights are features by classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array

# It does not depend on the budget, or --memory would change a model.
MOST_DENSE_WEIGHTS = 1 << 25


@dataclass(frozen=True)
class Linear:
    weights: Array
    bias: Array

    def scores(self, features: Any) -> Array:
        """SciPy would widen all the weights to the type of the features."""
        return np.asarray(features.astype(self.weights.dtype, copy=False) @ self.weights + self.bias)

    def weights_at(self, features: Array, classes: Array) -> Array:
        return np.asarray(self.weights[features, classes])

    def of_class(self, index: int) -> tuple[Array, Array]:
        """The features that may speak for a class, and their weights."""
        return np.arange(len(self.weights)), self.weights[:, index]

    @cached_property
    def means(self) -> Array:
        """Of each feature's weights."""
        return np.asarray(self.weights @ np.ones(len(self.bias), self.weights.dtype) / len(self.bias))


@dataclass(frozen=True)
class SparseLinear:
    """A weight is the sum of three parts, as a smoothed count is. The first is 0 for most pairs."""

    own: Any  # compressed sparse rows
    by_feature: Array
    by_class: Array
    bias: Array

    def compact(self) -> "Linear | SparseLinear":
        """Dense, if that is small enough."""
        if np.prod(self.own.shape) > MOST_DENSE_WEIGHTS:
            return self
        weights = self.own.toarray()
        weights += self.by_feature[:, None]
        weights += self.by_class
        return Linear(weights, self.bias)

    def scores(self, features: Any) -> Array:
        shared = np.column_stack(
            [features @ self.by_feature, features.sum(axis=1), np.ones(features.shape[0])]
        )
        scores = np.asarray(shared) @ np.array([np.ones_like(self.bias), self.by_class, self.bias])
        scores += (features.astype(self.own.dtype, copy=False) @ self.own).toarray()
        return np.asarray(scores)

    def weights_at(self, features: Array, classes: Array) -> Array:
        own = np.ravel(self.own[features, classes]) if len(features) else 0
        return np.asarray(own + self.by_feature[features] + self.by_class[classes])

    def of_class(self, index: int) -> tuple[Array, Array]:
        own = slice(*self._columns.indptr[index : index + 2])
        features = self._columns.indices[own]
        return features, self._columns.data[own] + self.by_feature[features] + self.by_class[index]

    @cached_property
    def means(self) -> Array:
        return np.asarray(np.ravel(self.own.mean(axis=1)) + self.by_feature + self.by_class.mean())

    @cached_property
    def _columns(self) -> Any:
        return sparse.csc_matrix(self.own)


AnyLinear = Linear | SparseLinear
