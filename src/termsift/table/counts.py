"""A partial table: the counts of some terms in some documents."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.arrays import Array, Texts, starts_of
from termsift.table.spellings import join_spellings, summed


@dataclass(frozen=True)
class Counts:
    """Holds only the (term, class) pairs that were seen together, as unsigned 32- or 64-bit integers."""

    terms: Texts
    corpus: Array  # a row per term: documents, occurrences
    classes: list[str]
    class_starts: Array  # the cells of class c are cells[class_starts[c] : class_starts[c + 1]]
    cells: Array  # a row per pair: term, documents, occurrences
    spellings: pa.Table | None = None  # when terms are stems

    @classmethod
    def from_kernel(cls, arrays: tuple[Any, ...], names: list[str], spellings: pa.Table | None) -> "Counts":
        terms, corpus, classes, starts, cells = arrays
        own = names if len(classes) == len(names) else [names[number] for number in classes.tolist()]
        return cls(Texts(*terms), corpus.reshape(-1, 2), own, starts, cells.reshape(-1, 3), spellings)

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str | None, int, int]]) -> "Counts":
        """From (term, class, documents, occurrences), where the class None is the whole corpus."""
        terms: dict[str, int] = {}
        by_class: dict[str | None, list[tuple[int, int, int]]] = {None: []}
        for term, label, documents, occurrences in pairs:
            by_class.setdefault(label, []).append(
                (terms.setdefault(term, len(terms)), documents, occurrences)
            )
        corpus = np.array(sorted(by_class.pop(None)), np.uint64).reshape(-1, 3)[:, 1:].copy()
        cells = np.array([cell for own in by_class.values() for cell in own], np.uint64).reshape(-1, 3)
        starts = starts_of([len(own) for own in by_class.values()])
        return cls(Texts.of(terms), corpus, list(map(str, by_class)), starts, cells)

    def itself(self) -> "Counts":
        """Serves where counts are loaded by a call."""
        return self

    @property
    def nbytes(self) -> int:
        arrays = (*self.terms, self.corpus, self.class_starts, self.cells, self.spellings)
        return sum(array.nbytes for array in arrays if array is not None)

    @property
    def cell_classes(self) -> Array:
        return np.repeat(np.arange(len(self.classes)), np.diff(self.class_starts))


def add_counts(tables: Sequence[Counts], classes: list[str] | None = None) -> Counts:
    """The sum of partial tables, over `classes`, which must include all of theirs."""
    if classes is None:
        classes = sorted({name for table in tables for name in table.classes})
    largest_sum = sum(int(table.corpus.max(initial=0)) for table in tables)
    add, width = (_kernel.add_narrow, "uint32") if largest_sum < 2**32 else (_kernel.add_wide, "uint64")
    number = {name: index for index, name in enumerate(classes)}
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
    return Counts.from_kernel(
        add(numbered, len(classes)), classes, join_spellings(table.spellings for table in tables)
    )


class RunningSum:
    """Adds up any number of partial tables, holding little more than twice their sum, or than `room` bytes."""

    def __init__(self, room: int = 0) -> None:
        self.nbytes = 0
        self._tables: list[Counts] = []
        self._room = self._least_room = max(room, 32 << 20)

    def add(self, counts: Counts) -> None:
        self._tables.append(counts)
        self._room -= counts.nbytes
        self.nbytes += counts.nbytes
        if self._room < 0 and len(self._tables) > 1:
            total = add_counts(self._tables)
            self._tables = [
                total if total.spellings is None else replace(total, spellings=summed(total.spellings))
            ]
            self.nbytes = self._tables[0].nbytes
            self._room = max(self._least_room, self.nbytes)

    def total(self, classes: list[str] | None = None) -> Counts:
        if len(self._tables) == 1 and self._tables[0].classes == classes:
            return self._tables[0]
        return add_counts(self._tables, classes)


def sum_of(tables: Iterable[Counts], classes: list[str], room: int = 0) -> Counts:
    running = RunningSum(room)
    for counts in tables:
        running.add(counts)
    return running.total(classes)


def bucket_of(term: str, buckets: int) -> int:
    """Buckets are equal ranges of the CRC-32, so neighbours join into the buckets of a coarser split."""
    return zlib.crc32(term.encode()) * buckets >> 32


def overlapping(some: range, of: int, buckets: int) -> range:
    """The buckets of one split that share terms with `some` of another."""
    return range(some.start * buckets // of, -(-some.stop * buckets // of))
