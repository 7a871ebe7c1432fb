"""Score functions for `SelectKBest`, by the textbook 2x2 table of presence and class."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import LabelEncoder

from termsift.arrays import Array, Texts
from termsift.counting.counts import Counts
from termsift.counting.totals import Totals
from termsift.scoring.selection import Selection, TermScorer


def chi2(X: Any, y: Any) -> Array:
    """Each column's highest chi-square for any class. `y` is labels, or an indicator matrix."""
    return _scores(X, y, "chi2")


def mi(X: Any, y: Any) -> Array:
    """Each column's highest mutual information with any class, in bits."""
    return _scores(X, y, "mi")


def membership(y: Any) -> Any:
    """A sparse matrix of documents by classes."""
    if sparse.issparse(y) or (np.ndim(y) == 2 and np.shape(y)[1] > 1):
        return (sparse.csr_matrix(y) != 0).astype(np.int64)
    codes = LabelEncoder().fit_transform(np.ravel(y))
    return sparse.csr_matrix((np.ones(len(codes), np.int64), (np.arange(len(codes)), codes)))


def _scores(X: Any, y: Any, measure: str) -> Array:
    present, members = (sparse.csr_matrix(X) != 0).astype(np.int64), membership(y)
    together = sparse.csr_matrix(members.T @ present)
    names = [f"{number:010}" for number in range(members.shape[1])]
    sizes = Counter(dict(zip(names, np.ravel(members.sum(axis=0)).tolist(), strict=True)))
    frequency = np.ravel(present.sum(axis=0))
    cells = np.column_stack([together.indices, together.data, together.data])
    counts = Counts(Texts.of([]), np.column_stack([frequency, frequency]), names, together.indptr, cells)
    return TermScorer(Totals(present.shape[0], class_documents=sizes), Selection(1, measure)).scores(counts)
