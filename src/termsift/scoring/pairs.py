"""Scored (term, class) pairs, and their order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, positions_within, strings, take, to_arrow, to_numpy
from termsift.counting.totals import Totals
from termsift.scoring.measures import Contingency

PAIR = np.dtype([("class", "i4"), ("term", "i4"), ("score", "f8"), ("n11", "i8"), ("with_term", "i8")])
BATCH_ROWS = 1 << 16
SCHEMA = pa.schema(
    [("class", pa.large_string()), ("term", pa.large_string()), ("rank", pa.int64()), ("score", pa.float64())]
    + [(cell, pa.int64()) for cell in ("n11", "n10", "n01", "n00")]
    + [("direction", pa.large_string())]
)


def pair_rows(*columns: Array | int) -> Array:
    rows = np.empty(len(columns[1]), PAIR)  # type: ignore[arg-type]
    for name, column in zip(PAIR.names or (), columns, strict=True):
        rows[name] = column
    return rows


def class_sizes(totals: Totals) -> Array:
    return np.array([totals.class_documents[name] for name in totals.classes], np.int64)


@dataclass(frozen=True)
class Pairs:
    """`rows` are of type `PAIR`. Their classes index the totals' classes, and their terms `terms`."""

    terms: pa.Array
    rows: Array

    @classmethod
    def join(cls, groups: Sequence["Pairs"]) -> "Pairs":
        rows = np.concatenate([np.empty(0, PAIR), *(group.rows for group in groups)])
        start = first_term = 0
        for group in groups:
            rows["term"][start : start + len(group.rows)] += first_term
            start, first_term = start + len(group.rows), first_term + len(group.terms)
        return cls(pa.concat_arrays([strings([]), *(group.terms for group in groups)]), rows)

    @classmethod
    def from_records(cls, records: Sequence[Mapping[str, Any]], totals: Totals) -> "Pairs":
        """The reverse of `batches`."""
        number = {name: index for index, name in enumerate(totals.classes)}
        rows = [
            (number[row["class"]], index, row["score"], row["n11"], row["n11"] + row["n10"])
            for index, row in enumerate(records)
        ]
        return cls(strings(row["term"] for row in records), np.array(rows, PAIR))

    def share(self, index: int, shares: int, totals: Totals) -> "Pairs":
        """The rows of one of some equal ranges of classes."""
        share_of = self.rows["class"].astype(np.int64) * shares // len(totals.class_documents)
        return Pairs(self.terms, self.rows[share_of == index]).compact()

    def reader(self, totals: Totals) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(SCHEMA, self.batches(totals))

    def compact(self) -> "Pairs":
        """Drops the terms that no row has."""
        used = np.bincount(self.rows["term"], minlength=len(self.terms)) > 0
        rows = self.rows.copy()
        rows["term"] = (np.cumsum(used) - 1)[rows["term"]]
        return Pairs(take(self.terms, np.flatnonzero(used)), rows)

    def best(self, most: int | None) -> "Pairs":
        """Orders by class, absolute score and term, and keeps the first of each class."""
        term_rank = to_numpy(pc.rank(self.terms))[self.rows["term"]]
        rows = self.rows[np.lexsort((term_rank, -np.abs(self.rows["score"]), self.rows["class"]))]
        if most is not None:
            rows = rows[positions_within(np.bincount(rows["class"])) < most]
        return Pairs(self.terms, rows)

    def batches(self, totals: Totals) -> Iterator[pa.RecordBatch]:
        """The rows that users see, from pairs that are in order."""
        classes, sizes = strings(totals.classes), class_sizes(totals)
        directions = strings(["negative", "none", "positive"])
        ranks = positions_within(np.bincount(self.rows["class"])) + 1
        for start in range(0, len(self.rows), BATCH_ROWS):
            rows = self.rows[start : start + BATCH_ROWS]
            table = Contingency(rows["n11"], rows["with_term"], sizes[rows["class"]], totals.documents)
            numbers = (
                ranks[start : start + BATCH_ROWS],
                rows["score"],
                table.n11,
                table.n10,
                table.n01,
                table.n00,
            )
            columns = [take(classes, rows["class"]), take(self.terms, rows["term"]), *map(to_arrow, numbers)]
            columns.append(take(directions, np.sign(table.excess).astype(int) + 1))
            yield pa.RecordBatch.from_arrays(columns, schema=SCHEMA)
