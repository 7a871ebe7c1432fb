"""The k nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termsift import _kernel
from termsift.arrays import Array
from termsift.learning.features.weighting import kernel_rows

SIMILARITIES_AT_ONCE = 1 << 22
COMMON = 1 / 6  # a term in more than this share of the documents


@dataclass(frozen=True)
class Neighbours:
    """A class's score is the summed similarity of its members among the k nearest, over that of all k."""

    documents: Any  # sparse: features by documents
    members: Any  # sparse: documents by classes
    k: int

    def scores(self, features: Any) -> Array:
        nearest, similarities = self.nearest(features)
        votes = np.maximum(similarities, 0) ** 2
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
        rows = votes.ravel(), nearest.ravel(), np.arange(0, votes.size + 1, votes.shape[1])
        return np.asarray(
            (sparse.csr_matrix(rows, (len(votes), self.members.shape[0])) @ self.members).toarray()
        )

    def nearest(self, features: Any) -> tuple[Array, Array]:
        """Each document's neighbours in any order, and their similarities."""
        k = min(self.k, self.members.shape[0])
        if 2 * self.documents.nnz <= np.prod(self.documents.shape):
            nearest, similarities = _kernel.nearest(kernel_rows(features, np.float64), *self._index, k)
            return nearest.reshape(-1, k), similarities.reshape(-1, k)
        # Latent dimensions have no zeros, and a dense product is far faster.
        nearest, similarities = np.empty((features.shape[0], k), int), np.empty((features.shape[0], k))
        step = max(1, SIMILARITIES_AT_ONCE // self.members.shape[0])
        for rows in (slice(start, start + step) for start in range(0, len(nearest), step)):
            similar = features[rows].toarray() @ self._dense
            nearest[rows] = np.argpartition(similar, -k, axis=1)[:, -k:]
            similarities[rows] = np.take_along_axis(similar, nearest[rows], 1)
        return nearest, similarities

    @cached_property
    def _dense(self) -> Array:
        return np.asarray(self.documents.toarray())

    @cached_property
    def _index(self) -> tuple[Any, Any, Array]:
        """As `NeighbourIndex` in native/classifiers.hpp has it."""
        is_common = np.diff(self.documents.indptr) > COMMON * self.documents.shape[1]
        rare, common = (sparse.diags(chosen * 1.0) @ self.documents for chosen in (~is_common, is_common))
        lengths = np.sqrt(np.ravel(common.power(2).sum(axis=0)))
        return kernel_rows(rare, np.float64), kernel_rows(common.T, np.float64), lengths
