"""Records as the rows that are shuffled, and back again."""

import json
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, Texts, numbered, to_arrow, to_numpy
from termsift.mapreduce.pieces import HASH
from termsift.reading.batch import Batch, Layout
from termsift.reading.labels import Labels
from termsift.reading.options import GROUP, LARGE_BLOCK_SIZE

LABELS, HIDDEN = "labels", "hidden"


def as_rows(batch: Batch, hashes: Array) -> pa.Table:
    """The fields become columns that are named by their numbers."""
    columns = {LABELS: Texts.of(map(json.dumps, batch.labels)).take(batch.label_codes)}
    columns |= {str(number): texts for number, texts in enumerate(batch.fields)}
    if GROUP in batch.keys:
        columns[GROUP] = batch.keys[GROUP]
    if batch.layout and batch.layout.hidden:
        columns[HIDDEN] = batch.layout.hidden
    arrays = [to_arrow(hashes), *(texts.to_arrow() for texts in columns.values())]
    return pa.Table.from_arrays(arrays, [HASH, *columns])


def field_columns(rows: pa.Table) -> list[str]:
    return [name for name in rows.column_names if name.isdecimal()]


def sorted_order(rows: pa.Table, first: list[str]) -> Array:
    """By some columns, then by group and text. So no result depends on the order in which rows came."""
    columns = dict.fromkeys([HASH, *first, *({GROUP} & set(rows.column_names)), *field_columns(rows)])
    return to_numpy(pc.sort_indices(rows, [(name, "ascending") for name in columns]))


def as_batches(rows: pa.Table, starts: Array | None = None) -> Iterator[Batch]:
    """`starts` has each document's first row and the end of the last, unless each row is a document."""
    bounds = np.arange(len(rows) + 1) if starts is None else starts
    ends = sum(Texts.from_arrow(rows[name]).offsets[bounds] for name in (LABELS, *field_columns(rows)))
    cuts = np.flatnonzero(np.diff(np.asarray(ends)[:-1] // LARGE_BLOCK_SIZE, prepend=-1))
    for first, end in pairwise([*cuts.tolist(), len(bounds) - 1]):
        own = rows.slice(bounds[first], bounds[end] - bounds[first])
        yield _as_batch(own, None if starts is None else starts[first : end + 1] - starts[first])


def _as_batch(rows: pa.Table, starts: Array | None) -> Batch:
    texts = {
        name: Texts.from_arrow(rows[name]) for name in (LABELS, GROUP, HIDDEN) if name in rows.column_names
    }
    codes, written = numbered(texts[LABELS] if starts is None else texts[LABELS].take(starts[:-1]))
    return Batch(
        [Texts.from_arrow(rows[name]) for name in field_columns(rows)],
        list(map(_labels_in, written.strings())),
        codes,
        keys={GROUP: texts[GROUP]} if GROUP in texts else {},
        layout=Layout(starts, texts.get(HIDDEN)),
    )


def _labels_in(written: str) -> Labels:
    labels = json.loads(written)
    return None if labels is None else tuple(labels)
