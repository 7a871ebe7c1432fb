"""--shard: shares of a list of files, for job arrays."""

import hashlib
import os
import re
from typing import NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.files import Source


class Shard(NamedTuple):
    """Some of the `total` shares of a list of files. Different shares of one list have no file in common."""

    listing: str  # a digest of the list
    total: int
    numbers: tuple[int, ...]  # from 1

    def is_apart_from(self, other: "Shard | None") -> bool:
        return other is not None and self[:2] == other[:2] and set(self.numbers).isdisjoint(other.numbers)


def shard_of(sources: list[Source], wanted: str) -> tuple[Shard, list[Source]]:
    """Shards 0 and N are the same, so that job arrays may count from either 0 or 1."""
    match = re.fullmatch(r"(\d+)/([1-9]\d*)", str(wanted))
    if not match or int(match[1]) > int(match[2]):
        raise TermsiftError(f"--shard takes I/N, such as 3/8, not {wanted!r}")
    total = int(match[2])
    index, ordered = (int(match[1]) - 1) % total, sorted(sources, key=lambda source: source.path)
    # Without the folders, which each machine may mount elsewhere.
    files = ascii([(os.path.basename(source.name), source.size) for source in ordered])
    return Shard(hashlib.sha256(files.encode()).hexdigest()[:16], total, (index + 1,)), ordered[index::total]
