"""Training and test documents. Those with the same counts of terms are copies, as far as a classifier can tell."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from termsift.arrays import Array
from termsift.errors import TermsiftError, counted
from termsift.reading.labels import Labels, key_of


class Sample(NamedTuple):
    counts: Any
    labels: list[Labels]

    def take(self, rows: Array) -> "Sample":
        return Sample(self.counts[rows], [self.labels[row] for row in rows.tolist()])

    def hashes(self) -> Array:
        """That of a document without terms is 0."""
        factors = np.random.default_rng(0).integers(1 << 64, size=self.counts.shape[1], dtype=np.uint64)
        return np.asarray(self.counts.astype(np.uint64) @ factors)


class Split(NamedTuple):
    train: Sample
    test: Sample

    @property
    def leaked(self) -> float:
        """The share of the test documents that are copies of training documents."""
        hashes = self.test.hashes()
        return np.count_nonzero(np.isin(hashes, self.train.hashes()) & (hashes != 0)) / max(1, len(hashes))


def folds_of(sample: Sample, folds: int) -> Iterator[Split]:
    """Copies stay together, and each class is dealt out evenly. The order of the documents has no say."""
    hashes = sample.hashes()
    _, classes = np.unique(np.array(list(map(key_of, sample.labels)), object), return_inverse=True)
    order = np.lexsort((hashes, classes))
    _, firsts, texts = np.unique(hashes[order], return_index=True, return_inverse=True)
    if len(firsts) < folds:
        raise TermsiftError(
            f"--folds {folds} is more than the input's {counted(len(firsts), 'distinct text')}"
        )
    fold = (np.argsort(np.argsort(firsts)) % folds)[texts]
    for number in range(folds):
        yield Split(sample.take(order[fold != number]), sample.take(order[fold == number]))
