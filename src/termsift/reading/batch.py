"""What every reader yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from termsift.arrays import Array, Texts
from termsift.reading.audit import Audit
from termsift.reading.labels import Labels

BLOCK_SIZE = 1 << 20


@dataclass(frozen=True)
class Batch:
    """Documents in columns: document i has string i of each field, and `labels[label_codes[i]]`."""

    fields: list[Texts]
    labels: list[Labels]
    label_codes: Array
    audit: Audit = field(default_factory=Audit)
    gaps: Sequence[int] = ()  # for each record that was skipped, how many documents came before it

    @classmethod
    def of(
        cls, documents: Sequence[tuple[Labels, Sequence[str]]], audit: Audit, gaps: Sequence[int] = ()
    ) -> "Batch":
        numbering: dict[Labels, int] = {}
        codes = [numbering.setdefault(labels, len(numbering)) for labels, _ in documents]
        fields = [Texts.of(column) for column in zip(*(texts for _, texts in documents), strict=True)]
        return cls(fields, list(numbering), np.array(codes, np.uint32), audit, gaps)

    @property
    def records(self) -> int:
        return len(self.label_codes) + len(self.gaps)

    @property
    def places(self) -> Array:
        """Each document's place among the records that were read for the batch."""
        numbers = np.arange(len(self.label_codes))
        places: Array = numbers + np.searchsorted(self.gaps, numbers, "right")
        return places

    def only(self, kept: Array) -> "Batch":
        """The documents that a mask marks."""
        places = np.flatnonzero(kept)
        if len(places) == len(kept):
            return self
        used, codes = np.unique(self.label_codes[places], return_inverse=True)
        fields = [texts.take(places) for texts in self.fields]
        return Batch(fields, [self.labels[code] for code in used], codes.astype(np.uint32), self.audit)

    def marks(self, labels: Labels) -> Array:
        """Which documents have just these labels."""
        marked: Array = np.array([each == labels for each in self.labels], bool)[self.label_codes]
        return marked
