"""Two ways from the counts of many terms to fewer features. Each is stored as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array
from termsift.learning.features.weighting import weighted


@dataclass(frozen=True)
class Clusters:
    """A feature counts the occurrences of all the terms of a cluster."""

    cluster_of_term: Array  # from 0

    @property
    def names(self) -> list[str]:
        return [f"c{number + 1}" for number in range(self.cluster_of_term.max() + 1)]

    def of_documents(self, counts: Any) -> Any:
        terms = len(self.cluster_of_term)
        indicator = sparse.csr_matrix((np.ones(terms, np.int64), (np.arange(terms), self.cluster_of_term)))
        return sparse.csr_matrix(counts @ indicator).sorted_indices()

    def term_weights(self, weights: Array) -> Array:
        return np.asarray(weights[self.cluster_of_term])


@dataclass(frozen=True)
class Dimensions:
    """A feature is the product of a document's ltc weights with an axis."""

    term_idf: Array
    axes: Array  # terms by dimensions

    @property
    def names(self) -> list[str]:
        return [f"d{number + 1}" for number in range(self.axes.shape[1])]

    def of_documents(self, counts: Any) -> Any:
        return sparse.csr_matrix(weighted(counts, "ltc", self.term_idf) @ self.axes)

    def term_weights(self, weights: Array) -> Array:
        return np.asarray(self.axes @ weights)


Projection = Clusters | Dimensions


def stored_projection(arrays: Mapping[str, Array], terms: int) -> Projection | None:
    if "cluster_of_term" in arrays:
        return Clusters(arrays["cluster_of_term"].reshape(terms))
    if "axes" in arrays:
        return Dimensions(arrays["term_idf"].reshape(terms), arrays["axes"].reshape(terms, -1))
    return None
