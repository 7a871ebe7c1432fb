"""--labels: the labels of documents by their ids, which every worker holds whole."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, numbering_of, to_numpy
from termsift.errors import TermsiftError
from termsift.reading.labelling import Labelling
from termsift.reading.labels import BadRecord, Labels

WHOLE_FLOAT = r"^(-?\d+)\.0$"  # as pandas writes whole numbers in a column that has a gap


def as_integers(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, WHOLE_FLOAT, r"\1")


@dataclass(frozen=True, eq=False)
class SideLabels:
    """Row i has `labels[codes[i]]`. Without `ids`, it is for the record at place i of the input."""

    name: str
    ids: Texts | None
    labels: list[Labels]
    codes: Array

    def __reduce__(self) -> tuple[Any, ...]:
        return SideLabels, (self.name, self.ids, self.labels, self.codes)

    def __repr__(self) -> str:
        """`count --parts` tells by it whether the labels have changed."""
        pieces = (*(self.ids or ()), self.codes, ascii(self.labels).encode())
        return f"<SideLabels {hashlib.sha256(b''.join(map(bytes, pieces))).hexdigest()}>"

    @property
    def size(self) -> int:
        return len(self.codes)

    def rows_of(self, ids: Texts) -> Array:
        """An id that it lacks gets the row past the last."""
        if not self.ids:
            return np.minimum(to_numpy(ids.to_arrow().cast(pa.int64())), self.size)
        rows = self._numbering.find(ids)
        if len(lacking := np.flatnonzero(rows >= self.size)):
            rows[lacking] = self._numbering.find(Texts.from_arrow(as_integers(ids.take(lacking).to_arrow())))
        return np.minimum(rows, self.size)

    def unmatched(self, rows: Array) -> int:
        """A bit for each of the other rows."""
        is_unmatched = np.ones(self.size + 1, bool)
        is_unmatched[rows] = False
        return int.from_bytes(np.packbits(is_unmatched[:-1], bitorder="little").tobytes(), "little")

    def classes_of(self, rows: Array, labelling: Labelling) -> tuple[list[Labels], Array]:
        """Some classes, and the code of each row's. Only labels that are used must make sense."""
        found = rows < self.size
        used, places = np.unique(self.codes[rows[found]], return_inverse=True)
        codes = np.full(len(rows), len(used))
        codes[found] = places
        try:
            return [*(labelling.classes(self.labels[code]) for code in used.tolist()), None], codes
        except BadRecord as error:
            raise TermsiftError(f"{self.name}: {error}") from None

    @cached_property
    def _numbering(self) -> _kernel.Numbering:
        return numbering_of(self.ids or Texts.of([]))
