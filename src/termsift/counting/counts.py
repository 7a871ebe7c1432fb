"""A partial table: the counts of some terms in some documents."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts


@dataclass(frozen=True)
class Counts:
    """Holds only the (term, class) pairs that were seen together, as unsigned 32- or 64-bit integers."""

    terms: Texts
    corpus: Array  # a row per term: documents, occurrences
    classes: list[str]
    class_starts: Array  # the cells of class c are cells[class_starts[c] : class_starts[c + 1]]
    cells: Array  # a row per pair: term, documents, occurrences

    @classmethod
    def from_kernel(
        cls, arrays: tuple[tuple[Array, Array], Array, Array, Array], classes: list[str]
    ) -> "Counts":
        terms, corpus, starts, cells = arrays
        # The kernel knows nothing of the last classes if their documents have no terms.
        starts = np.append(starts, np.full(len(classes) + 1 - len(starts), starts[-1]))
        return cls(Texts(*terms), corpus.reshape(-1, 2), classes, starts, cells.reshape(-1, 3))

    @property
    def cell_classes(self) -> Array:
        return np.repeat(np.arange(len(self.classes)), np.diff(self.class_starts))


def add_counts(tables: Sequence[Counts], classes: list[str]) -> Counts:
    """The sum of partial tables, over `classes`, which must include all of theirs."""
    number = {name: index for index, name in enumerate(classes)}
    largest_sum = sum(int(table.corpus.max(initial=0)) for table in tables)
    add, width = (_kernel.add_narrow, "uint32") if largest_sum < 2**32 else (_kernel.add_wide, "uint64")
    numbered = [
        (
            table.terms,
            table.corpus.astype(width, copy=False),
            [number[name] for name in table.classes],
            table.class_starts,
            table.cells.astype(width, copy=False),
        )
        for table in tables
    ]
    return Counts.from_kernel(add(numbered, len(classes)), classes)  # type: ignore[arg-type]


def bucket_of(term: str, buckets: int) -> int:
    """Buckets are equal ranges of the CRC-32, so neighbours join into the buckets of a coarser split."""
    return zlib.crc32(term.encode()) * buckets >> 32
