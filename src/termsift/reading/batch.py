"""What every reader yields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from termsift.arrays import Array, Texts
from termsift.reading.audit import Audit
from termsift.reading.labels import Labels
from termsift.reading.options import LARGE_BLOCK_SIZE


@dataclass(frozen=True)
class Batch:
    """Documents in columns: document i has string i of each field, and `labels[label_codes[i]]`."""

    fields: list[Texts]
    labels: list[Labels]
    label_codes: Array
    audit: Audit = field(default_factory=Audit)
    # Where some records of the batch are not among its documents: each document's place, and how many there were.
    kept_places: tuple[Array, int] | None = None

    @classmethod
    def of(
        cls, documents: Sequence[tuple[Labels, Sequence[str]]], audit: Audit, gaps: Sequence[int] = ()
    ) -> "Batch":
        """`gaps` has, for each record that was skipped, how many documents came before it."""
        numbering: dict[Labels, int] = {}
        codes = [numbering.setdefault(labels, len(numbering)) for labels, _ in documents]
        fields = [Texts.of(column) for column in zip(*(texts for _, texts in documents), strict=True)]
        numbers = np.arange(len(codes))
        places = (numbers + np.searchsorted(gaps, numbers, "right"), len(codes) + len(gaps)) if gaps else None
        return cls(fields, list(numbering), np.array(codes, np.uint32), audit, places)

    @property
    def documents(self) -> int:
        return len(self.label_codes)

    @property
    def records(self) -> int:
        return self.kept_places[1] if self.kept_places else self.documents

    @property
    def places(self) -> Array:
        """Each document's place among the records that were read for the batch."""
        return self.kept_places[0] if self.kept_places else np.arange(self.documents)

    def labels_by_document(self) -> list[Labels]:
        return [self.labels[code] for code in self.label_codes.tolist()]

    def only(self, kept: Array) -> "Batch":
        """The documents that a mask marks."""
        rows = np.flatnonzero(kept)
        if len(rows) == len(kept):
            return self
        used, codes = np.unique(self.label_codes[rows], return_inverse=True)
        fields, labels = [texts.take(rows) for texts in self.fields], [self.labels[code] for code in used]
        return Batch(fields, labels, codes.astype(np.uint32), self.audit, (self.places[rows], self.records))

    def in_pieces(self) -> Iterator["Batch"]:
        """A document is counted once for each of its classes, so a batch with many to each is cut up."""
        widths = [len(labels or ()) for labels in self.labels]
        if max(widths, default=0) <= 2:
            yield self
            return
        work = np.diff(sum(texts.offsets for texts in self.fields)) * np.array(widths)[self.label_codes]
        piece_of = np.cumsum(work) // (2 * LARGE_BLOCK_SIZE)
        yield from (self.only(piece_of == piece) for piece in np.unique(piece_of))

    def marks(self, labels: Labels) -> Array:
        """Which documents have just these labels."""
        marked: Array = np.array([each == labels for each in self.labels], bool)[self.label_codes]
        return marked
