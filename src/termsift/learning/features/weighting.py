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
    """ltc is 1 + ln(count), times ln(N / df), with each document scaled to length 1. For ltc-rf, `idf` has the rf."""
    counts = sparse.csr_matrix(counts)
    values = np.ones(counts.nnz) if weighting == "binary" else counts.data.astype(float)
    if weighting.startswith("ltc"):
        np.log(values, out=values)
        values += 1
        values *= idf[counts.indices]
    if weighting in ("ltc", "ltc-rf", COSINE):
        squares = sparse.csr_matrix((values**2, counts.indices, counts.indptr), counts.shape)
        lengths = np.sqrt(np.ravel(squares.sum(axis=1)))
        del squares
        values /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(counts.indptr))
    return sparse.csr_matrix((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)


def relevance(counts: Any, members: Any, without: Array) -> Array:
    """The root of each term's relevance frequency in its best class, by all but some documents (Lan, 2009)."""
    is_used = np.ones(counts.shape[0], np.float32)
    is_used[without] = 0
    present = sparse.csr_matrix(
        (np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape
    )
    by_class = sparse.csr_matrix(members.T, dtype=np.float32) @ sparse.diags(is_used) @ present
    inside = np.zeros(counts.shape[1], np.float32)
    np.maximum.at(inside, by_class.indices, by_class.data)
    return np.asarray(np.sqrt(np.log2(2 + inside.astype(float) / np.maximum(is_used @ present - inside, 1))))


def kernel_rows(matrix: Any, dtype: type) -> tuple[Array, Array, Array]:
    rows = sparse.csr_matrix(matrix)
    columns = rows.indices.astype(np.int32, copy=False).view(np.uint32)
    return rows.data.astype(dtype, copy=False), columns, rows.indptr.astype(np.int64)


def idf_of(counts: Any) -> Array:
    return np.asarray(np.log(counts.shape[0] / np.maximum(counts.getnnz(axis=0), 1)))


def membership(labels: Sequence[Labels], classes: Sequence[str]) -> Any:
    """A sparse matrix of documents by classes."""
    number = {name: index for index, name in enumerate(classes)}
    columns = [number[label] for each in labels for label in each or ()]
    starts = np.cumsum([0, *(len(each or ()) for each in labels)])
    return sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(labels), len(classes)))
