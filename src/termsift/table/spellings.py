"""How often each stem was spelled each way: Arrow tables of term, spelling and occurrences, which add."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, numbered, places_by_bucket, take, to_arrow, to_numpy, whole


def spellings_of(terms: Texts, spellings: Texts, occurrences: Array) -> pa.Table:
    columns = [terms.to_arrow(), spellings.to_arrow(), to_arrow(occurrences.astype(np.int64, copy=False))]
    return pa.Table.from_arrays(columns, ["term", "spelling", "occurrences"])


def places_among(terms: Texts, buckets: int, among: range) -> Array:
    """Where each term's bucket is among some, or one past their end. The type is small, which sorts fastest."""
    places = _kernel.buckets_of(terms, buckets).astype(np.int32) - among.start
    places[(places < 0) | (places >= len(among))] = len(among)
    return places.astype(np.min_scalar_type(len(among)))


def split_spellings(spellings: pa.Table | None, buckets: int, among: range) -> list[pa.Table | None]:
    if spellings is None:
        return [None] * len(among)
    place_of = places_among(Texts.from_arrow(spellings["term"]), buckets, among)
    return [take(spellings, rows) for rows in places_by_bucket(place_of, len(among) + 1)[:-1]]


def join_spellings(tables: Iterable[pa.Table | None]) -> pa.Table | None:
    """Leaves repeated rows apart, since scoring needs the sums of only a few terms."""
    present = [table for table in tables if table is not None]
    return pa.concat_tables(present) if present else None


def summed(rows: pa.Table) -> pa.Table:
    """Rows that add up to nothing are left out."""
    terms, spellings = (
        numbered(Texts.from_arrow(rows[name]))[0].astype(np.int64) for name in ("term", "spelling")
    )
    _, first, group = np.unique(terms << 32 | spellings, return_index=True, return_inverse=True)
    sums = np.zeros(len(first), np.int64)
    np.add.at(sums, group, to_numpy(rows["occurrences"]))
    kept = np.flatnonzero(sums)
    return take(rows, first[kept]).set_column(2, "occurrences", to_arrow(sums[kept]))


def commonest(spellings: pa.Table, terms: pa.Array) -> pa.Array:
    """Each term's commonest spelling; of equals, the first by code point."""
    rows = summed(spellings.filter(pc.is_in(spellings["term"], terms)))
    rows = rows.take(pc.sort_indices(rows, [("occurrences", "descending"), ("spelling", "ascending")]))
    return whole(rows["spelling"]).take(pc.index_in(terms, whole(rows["term"])))
