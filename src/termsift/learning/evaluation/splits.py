"""Training and test documents. Those with the same counts of terms are copies, as far as a classifier can tell."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from termsift.arrays import Array, Texts, numbered
from termsift.errors import TermsiftError, counted
from termsift.learning.models.holding import row_hashes
from termsift.reading.labels import Labels, key_of


class Sample(NamedTuple):
    counts: Any
    labels: list[Labels]

    def take(self, rows: Array) -> "Sample":
        return Sample(self.counts[rows], [self.labels[row] for row in rows.tolist()])


class Split(NamedTuple):
    train: Sample
    test: Sample

    @property
    def leaked(self) -> float:
        """The share of the test documents that are copies of training documents."""
        hashes = row_hashes(self.test.counts)
        return np.count_nonzero(np.isin(hashes, row_hashes(self.train.counts)) & (hashes != 0)) / max(
            1, len(hashes)
        )


def folds_of(sample: Sample, folds: int, groups: Texts | None = None) -> Iterator[Split]:
    """Copies and groups stay together, and each class is dealt out evenly. The order of the documents has no say."""
    hashes = row_hashes(sample.counts)
    _, classes = np.unique(np.array(list(map(key_of, sample.labels)), object), return_inverse=True)
    order, texts = np.lexsort((hashes, classes)), np.unique(hashes, return_inverse=True)[1]
    units = texts if groups is None else _joined_by_groups(texts, groups)
    _, firsts, units = np.unique(units[order], return_index=True, return_inverse=True)
    if len(firsts) < folds:
        unit = "distinct text" if groups is None else "separate group"
        raise TermsiftError(f"--folds {folds} is more than the input's {counted(len(firsts), unit)}")
    fold = (np.argsort(np.argsort(firsts)) % folds)[units]
    for number in range(folds):
        yield Split(sample.take(order[fold != number]), sample.take(order[fold == number]))


def _joined_by_groups(texts: Array, groups: Texts) -> Array:
    """A group has a document in each of its classes. Two groups that share a text become one."""
    codes, names = numbered(groups)
    grouped, size = np.flatnonzero(np.diff(groups.offsets)), len(texts) + names.size
    links = sparse.coo_matrix(
        (np.ones(len(grouped)), (texts[grouped], len(texts) + codes[grouped])), (size, size)
    )
    return np.asarray(connected_components(links, directed=False)[1][texts])
