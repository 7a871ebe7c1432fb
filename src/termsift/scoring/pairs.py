"""Scored (term, class) pairs, and their order."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, positions_within, strings, take, to_numpy
from termsift.table.totals import Totals

PAIR = np.dtype([("class", "i4"), ("term", "i4"), ("score", "f8"), ("n11", "i8"), ("with_term", "i8")])
# Where the cells count occurrences, a test still needs the documents.
DOCUMENTS = ("documents_in", "documents_out")
TESTED_PAIR = np.dtype([*PAIR.descr, *((name, "i8") for name in DOCUMENTS)])
# Within strata, the pooled cells tell neither the direction nor the statistics.
OVER_STRATA = ("excess", "log_odds", "margin", "log10_p")
STRATIFIED_PAIR = np.dtype([*PAIR.descr, *((name, "f8") for name in OVER_STRATA), ("is_exact", "?")])

Key = tuple[int, float, str]  # pairs are in the order of their keys


def pair_rows(classes: Array | int, terms: Array, *others: Array | int) -> Array:
    rows = np.empty(len(terms), PAIR)
    for name, column in zip(PAIR.names or (), (classes, terms, *others), strict=True):
        rows[name] = column
    return rows


@dataclass(frozen=True)
class ScoredPairs:
    """`rows` are of type `PAIR` or a wider one. Their classes index the totals' classes, and their terms `terms`."""

    terms: pa.Array
    rows: Array
    spellings: pa.Array | None = None  # the commonest of each term, if terms are stems
    covers: pa.Array | None = None  # for each term, the phrases that are folded into it

    @classmethod
    def join(cls, groups: Sequence["ScoredPairs"]) -> "ScoredPairs":
        groups = [group for group in groups if len(group.rows)] or groups[:1]  # which keeps the rows' type
        rows = np.concatenate([group.rows for group in groups] or [np.empty(0, PAIR)])
        start = first_term = 0
        for group in groups:
            rows["term"][start : start + len(group.rows)] += first_term
            start, first_term = start + len(group.rows), first_term + len(group.terms)
        spellings = [group.spellings for group in groups if group.spellings is not None]
        return cls(
            pa.concat_arrays([strings([]), *(group.terms for group in groups)]),
            rows,
            pa.concat_arrays(spellings) if spellings else None,
        )

    @classmethod
    def from_records(cls, records: Sequence[Mapping[str, Any]], totals: Totals) -> "ScoredPairs":
        """From the rows that users see."""
        number = {name: index for index, name in enumerate(totals.classes)}
        rows = [
            (
                number[row["class"]],
                index,
                row["score"],
                row["n11"],
                row["n11"] + row["n10"],
                *row.get("documents", ()),
            )
            for index, row in enumerate(records)
        ]
        spellings = (
            strings(row["spelling"] for row in records) if records and "spelling" in records[0] else None
        )
        return cls(
            strings(row["term"] for row in records),
            np.array(rows, TESTED_PAIR if records and "documents" in records[0] else PAIR),
            spellings,
        )

    def subset(self, chosen: Array | slice = slice(None)) -> "ScoredPairs":
        """Some rows, with only the terms that they have."""
        rows = self.rows[chosen].copy()
        used, rows["term"] = np.unique(rows["term"], return_inverse=True)
        spellings, covers = (
            None if each is None else take(each, used) for each in (self.spellings, self.covers)
        )
        return ScoredPairs(take(self.terms, used), rows, spellings, covers)

    def key(self, row: int) -> Key:
        label, term, score, *_ = self.rows[row].tolist()
        return label, -abs(score), self.terms[term].as_py()

    def place_of(self, key: Key) -> int:
        """How many rows come before a key. They must be in order."""
        return bisect_left(range(len(self.rows)), key, key=self.key)

    def best(self, top_k: int | None) -> "ScoredPairs":
        """Orders by class, absolute score and term, and keeps the first of each class."""
        term_rank = to_numpy(pc.rank(self.terms, tiebreaker="min"))[self.rows["term"]]
        rows = self.rows[np.lexsort((term_rank, -np.abs(self.rows["score"]), self.rows["class"]))]
        if top_k is not None:
            rows = rows[positions_within(np.bincount(rows["class"])) < top_k]
        return replace(self, rows=rows)
