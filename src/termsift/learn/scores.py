"""Score functions for `SelectKBest`, by the textbook 2x2 table of presence and class."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from termsift.arrays import Array, Texts
from termsift.errors import TermsiftError
from termsift.learning.features.weighting import membership
from termsift.reading.labels import Labels, labels_of
from termsift.scoring.selection import Selection, TermScorer
from termsift.table.counts import Counts
from termsift.table.totals import Totals


def chi2(X: Any, y: Any) -> Array:
    """Each column's highest chi-square for any class. `y` is labels, or an indicator matrix."""
    return _scores(X, y, "chi2")


def mi(X: Any, y: Any) -> Array:
    """Each column's highest mutual information with any class, in bits."""
    return _scores(X, y, "mi")


def labels_in(y: Any) -> list[Labels]:
    """As in scikit-learn, rows of one length that hold only 0 and 1 are an indicator matrix."""
    if not sparse.issparse(y):
        rows = y.to_numpy(object) if hasattr(y, "columns") else list(y)
        widths = {len(row) if isinstance(row, list | tuple | np.ndarray) else 0 for row in rows}
        if len(widths) != 1 or min(widths) < 2 or not all(value in (0, 1) for row in rows for value in row):
            return list(map(labels_of, rows))
        y = np.array(list(rows), bool)
    return [labels_of(columns) for columns in (sparse.csr_matrix(y) != 0).tolil().rows]


def _scores(X: Any, y: Any, measure: str) -> Array:
    labels = labels_in(y)
    if len(labels) != np.shape(X)[0]:
        raise TermsiftError(f"there are {np.shape(X)[0]} documents and {len(labels)} labels")
    labelled = [row for row, each in enumerate(labels) if each is not None]
    names = sorted({name for each in labels for name in each or ()})
    present = (sparse.csr_matrix(X)[labelled] != 0).astype(np.int64)
    members = membership([labels[row] for row in labelled], names).astype(np.int64)
    together = sparse.csr_matrix(members.T @ present)
    sizes = Counter(dict(zip(names, np.ravel(members.sum(axis=0)).tolist(), strict=True)))
    frequency = np.ravel(present.sum(axis=0))
    cells = np.column_stack([together.indices, together.data, together.data])
    counts = Counts(Texts.of([]), np.column_stack([frequency, frequency]), names, together.indptr, cells)
    return TermScorer(Totals(present.shape[0], class_documents=sizes), Selection(1, measure)).scores(counts)
