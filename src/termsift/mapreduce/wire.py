"""How objects travel between the tasks of one job. Nothing here is ever stored or read from a user's file."""

import pickle
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.arrays import Array, Texts, starts_of
from termsift.reading.audit import Audit
from termsift.table.counts import Counts
from termsift.table.totals import CorpusStats, Totals

CODEC = pa.Codec("zstd", 1)
THOROUGH_CODEC = pa.Codec("zstd", 9)  # for what is packed once and sent many times


@dataclass(frozen=True)
class Share:
    """All that a mapper sends one reducer. The names of the classes are in the totals alone."""

    counts: Counts
    totals: bytes
    audit: Audit | None

    @classmethod
    def of(cls, counts: Counts, totals: bytes, audit: Audit | None) -> "Share":
        """`counts` has all the classes of the totals."""
        return cls(_in_planes(replace(counts, classes=[])), totals, audit)

    def contents(self) -> tuple[Counts, CorpusStats]:
        totals, classes, documents, tokens = unpack(self.totals)
        totals.class_documents, totals.class_tokens = (
            Counter(dict(zip(classes, _numbers(planes).tolist(), strict=True)))
            for planes in (documents, tokens)
        )
        return replace(_from_planes(self.counts), classes=classes), CorpusStats(totals, self.audit or Audit())


def pack_totals(totals: Totals) -> bytes:
    classes = totals.classes
    columns = ([sizes[name] for name in classes] for sizes in (totals.class_documents, totals.class_tokens))
    overall = replace(totals, class_documents=Counter(), class_tokens=Counter())
    return pack(
        (overall, classes, *(_planes(np.array(column, np.int64)) for column in columns)), THOROUGH_CODEC
    )


def pack(message: object, codec: pa.Codec = CODEC) -> bytes:
    plain = pickle.dumps(
        _in_planes(message) if isinstance(message, Counts) else message, pickle.HIGHEST_PROTOCOL
    )
    return len(plain).to_bytes(8) + bytes(codec.compress(plain, asbytes=True))


def unpack(packed: bytes) -> Any:
    message = pickle.loads(CODEC.decompress(memoryview(packed)[8:], int.from_bytes(packed[:8])))
    return _from_planes(message) if isinstance(message, Counts) else message


def _in_planes(counts: Counts) -> Counts:
    """Most high bytes are zero, and compress far better side by side. So do lengths in the place of offsets."""
    return replace(
        counts,
        terms=Texts(
            counts.terms.data[counts.terms.offsets[0] : counts.terms.offsets[-1]],
            _lengths(counts.terms.offsets),
        ),
        corpus=_planes(counts.corpus),
        class_starts=_lengths(counts.class_starts),
        cells=_planes(counts.cells),
    )


def _from_planes(counts: Counts) -> Counts:
    width = np.uint32 if len(counts.corpus) == 8 else np.uint64
    return replace(
        counts,
        terms=Texts(counts.terms.data, starts_of(counts.terms.offsets)),
        corpus=counts.corpus.T.copy().view(width),
        class_starts=starts_of(counts.class_starts),
        cells=counts.cells.T.copy().view(width),
    )


def _lengths(offsets: Array) -> Array:
    lengths = np.diff(offsets)
    return lengths.astype(np.min_scalar_type(lengths.max(initial=0)))


def _planes(numbers: Array) -> Array:
    rows = numbers if numbers.ndim == 2 else numbers[:, None]
    return np.ascontiguousarray(rows).view(np.uint8).T.copy()


def _numbers(planes: Array) -> Array:
    return planes.T.copy().view(np.int64).ravel()
