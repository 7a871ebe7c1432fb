"""What every reader yields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from termsift.arrays import Array, Texts
from termsift.reading.audit import Audit, Problem
from termsift.reading.labels import Labels

BLOCK_SIZE = 1 << 20


@dataclass(frozen=True)
class Batch:
    """Documents in columns: document i has string i of each field, and `labels[label_codes[i]]`."""

    fields: list[Texts]
    labels: list[Labels]
    label_codes: Array
    audit: Audit = field(default_factory=Audit)

    @classmethod
    def of(cls, documents: Sequence[tuple[Labels, Sequence[str]]], audit: Audit) -> "Batch":
        numbering: dict[Labels, int] = {}
        codes = [numbering.setdefault(labels, len(numbering)) for labels, _ in documents]
        fields = [Texts.of(column) for column in zip(*(texts for _, texts in documents), strict=True)]
        return cls(fields, list(numbering), np.array(codes, np.uint32), audit)


class Chunk(Protocol):
    """Some records as they were read. A stream is read by one worker at a time, but any parses a chunk."""

    @property
    def size(self) -> int:
        """How much of the input it stands for, for the progress bar."""

    def head(self, records: int) -> tuple["Chunk", int]:
        """Its first records, and how many that is."""

    def parse(self) -> list[Batch]: ...


Stream = Iterator[Chunk]


@dataclass(frozen=True)
class Refused:
    """A record that could not even be read."""

    problem: Problem
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return self, 1

    def parse(self) -> list[Batch]:
        return [Batch.of([], Audit(1, [self.problem]))]
