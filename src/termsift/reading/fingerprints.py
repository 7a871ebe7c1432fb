"""How an input is known by its content. Fingerprints add, and are the same on every engine.

Tables store these hashes, so a change to any of them needs a new table format.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts
from termsift.reading.labels import Labels

OPENING_RECORDS = 64
SAMPLE_SIZE = 1024
LARGEST_HASH = 2**64 - 1
LARGEST_ERROR = 4 / SAMPLE_SIZE**0.5  # as a share, of the number of documents that a ceiling implies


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

    def copies_among(self, documents: int) -> int:
        """About how many repeat another, or exactly how many if the sample is complete.

        The sample's own share of copies is 0 wherever there are none, but it misses a few texts that are very
        common. Those show in a ceiling that is too high for so many documents.
        """
        if len(self.hashes) == 0:
            return 0
        by_counts = len(self.hashes) / max(1, int(self.counts.sum()))
        by_ceiling = len(self.hashes) * (LARGEST_HASH / self.ceiling) / max(1, documents)
        is_fair = abs(by_counts - by_ceiling) <= LARGEST_ERROR * by_counts
        return max(0, round(documents * (1 - (by_counts if is_fair else by_ceiling))))

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Sample":
        return cls(
            np.array(stored["hashes"], np.uint64), np.array(stored["counts"], np.int64), stored["ceiling"]
        )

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
    def of(cls, hashes: Array, ceiling: int) -> "Fingerprint":
        """Of some documents, for a sum whose sample has come down to a ceiling."""
        return cls(
            set(), Sample.of(hashes, np.ones(len(hashes)), ceiling), int((hashes >> np.uint64(32)).sum())
        )


def document_hashes(fields: Sequence[Texts], labels: list[Labels], label_codes: Array) -> Array:
    """A document is known by its labels and its texts."""
    names = Texts.of("\0".join(each or ()) for each in labels)
    hashes: Array = _kernel.hashes(names, np.zeros(len(labels), np.uint64))[label_codes]
    for texts in fields:
        hashes = _kernel.hashes(texts, hashes)
    return hashes
