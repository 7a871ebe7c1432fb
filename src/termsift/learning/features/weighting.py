"""Sparse matrices of documents: by their weighted terms, and by their classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array
from termsift.reading.labels import Labels

# For features that are already weighted, and only lack the last step of ltc.
COSINE = "cosine"


def weighted(counts: Any, weighting: str, idf: Array) -> Any:
    """ltc is 1 + ln(count), times ln(N / df), with each document scaled to length 1."""
    features = sparse.csr_matrix(counts, dtype=float, copy=True)
    if weighting == "binary":
        features.data[:] = 1
    if weighting == "ltc":
        features.data = (1 + np.log(features.data)) * idf[features.indices]
    if weighting in ("ltc", COSINE):
        lengths = np.sqrt(np.ravel(features.power(2).sum(axis=1)))
        features.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(features.indptr))
    return features


def idf_of(counts: Any) -> Array:
    return np.asarray(np.log(counts.shape[0] / np.maximum(counts.getnnz(axis=0), 1)))


def membership(labels: Sequence[Labels], classes: Sequence[str]) -> Any:
    """A sparse matrix of documents by classes."""
    number = {name: index for index, name in enumerate(classes)}
    columns = [number[label] for each in labels for label in each or ()]
    starts = np.cumsum([0, *(len(each or ()) for each in labels)])
    return sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(labels), len(classes)))
