"""How an input is known by its content. Fingerprints add, and are the same on every engine.

Tables store these hashes, so a change to any of them needs a new table format.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.reading.labels import FILTERED, Labels

OPENING_RECORDS = 64
SAMPLE_SIZE = 1024
LARGEST_HASH = 2**64 - 1


class Opening(NamedTuple):
    """Hashes of a file's first 1, 2, 4, ... 64 records. A file that has grown still has those that it had."""

    marks: tuple[str, ...]
    is_document: bool = False

    @classmethod
    def of(cls, records: Iterable[bytes], is_document: bool = False) -> "Opening":
        digest, marks = hashlib.blake2b(digest_size=8), []
        for count, record in enumerate(islice(records, OPENING_RECORDS), 1):
            digest.update(record + b"\n")
            if count.bit_count() == 1:
                marks.append(digest.hexdigest())
        return cls(tuple(marks), is_document)


@dataclass(frozen=True)
class Sample:
    """Every document whose hash is at most `ceiling`, with how often it occurs: a bottom-k sketch."""

    hashes: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    counts: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    ceiling: int = LARGEST_HASH

    @classmethod
    def of(cls, hashes: Array, counts: Array, ceiling: int = LARGEST_HASH) -> "Sample":
        low = hashes <= np.uint64(ceiling)
        distinct, places = np.unique(hashes[low], return_inverse=True)
        sums = np.bincount(places, counts[low], len(distinct)).astype(np.int64)
        distinct, sums = distinct[sums != 0], sums[sums != 0]
        if len(distinct) >= SAMPLE_SIZE:
            ceiling = int(distinct[SAMPLE_SIZE - 1])
        return cls(distinct[:SAMPLE_SIZE], sums[:SAMPLE_SIZE], ceiling)

    @property
    def is_complete(self) -> bool:
        return self.ceiling == LARGEST_HASH

    def __add__(self, other: "Sample") -> "Sample":
        if other.is_complete and len(other.hashes) == 0:
            return self
        hashes, counts = np.append(self.hashes, other.hashes), np.append(self.counts, other.counts)
        return Sample.of(hashes, counts, min(self.ceiling, other.ceiling))

    def __neg__(self) -> "Sample":
        return Sample(self.hashes, -self.counts, self.ceiling)

    def up_to(self, ceiling: int) -> dict[int, int]:
        pairs = zip(self.hashes.tolist(), self.counts.tolist(), strict=True)
        return {document: count for document, count in pairs if document <= ceiling}


@dataclass
class Fingerprint:
    openings: set[tuple[str, Opening]] = field(default_factory=set)  # with the names of their files
    sample: Sample = field(default_factory=Sample)
    checksum: int = 0  # of all documents, in any order

    def add(self, other: "Fingerprint") -> None:
        self.openings |= other.openings
        self.sample += other.sample
        self.checksum += other.checksum

    @classmethod
    def of(cls, fields: Sequence[Texts], labels: list[Labels], label_codes: Array) -> "Fingerprint":
        """Of the documents that count. Each is known by its labels and its texts."""
        names = Texts.of("\0".join(each or ()) for each in labels)
        hashes = _kernel.hashes(names, np.zeros(len(labels), np.uint64))[label_codes]
        for texts in fields:
            hashes = _kernel.hashes(texts, hashes)
        hashes = hashes[np.array([each not in (None, FILTERED) for each in labels], bool)[label_codes]]
        return cls(set(), Sample.of(hashes, np.ones(len(hashes))), int((hashes >> np.uint64(32)).sum()))
