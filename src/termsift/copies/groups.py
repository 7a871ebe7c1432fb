"""--group: records with the same labels and the same value of a field count as one document.

    mapper    a record                       ->  the hash of its labels and group, the record
    reducer   a hash, the records with it    ->  one document

A group that is too large for memory is counted in pieces; see table/large_groups.py.
"""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, Texts, to_numpy, whole
from termsift.copies.rows import LABELS, as_batches, as_rows, field_columns, sorted_order
from termsift.errors import TermsiftError
from termsift.mapreduce.pieces import Piece, Space, in_order, joined, rows_at, size_of
from termsift.mapreduce.shuffling import CorpusJob, Output
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.fingerprints import document_hashes
from termsift.reading.options import GROUP
from termsift.table.large_groups import class_of_group

ROOM_FOR_A_GROUP = 4  # times its size, where it is needed whole


def in_groups(are_whole: bool) -> CorpusJob:
    """Counting takes a group in pieces. A row of a matrix needs it whole."""
    return CorpusJob("grouping", _by_group, [partial(_grouped, are_whole)])


def _by_group(batch: Batch) -> Iterator[pa.Table]:
    groups = batch.keys[GROUP]
    hashes, alone = document_hashes([groups], batch.labels, batch.label_codes), np.diff(groups.offsets) == 0
    if alone.any():  # they go to all reducers alike
        hashes[alone] = document_hashes(batch.fields, batch.labels, batch.label_codes)[alone]
    yield as_rows(batch, hashes)


def _grouped(are_whole: bool, pieces: list[Piece], space: Space) -> Iterator[Output]:
    for some in in_order(pieces, space):
        if size_of(some) <= space.room:
            yield from _documents(joined(some))
        elif not (group := some[0].load()[GROUP][0].as_py()):
            yield from (output for piece in some for output in _documents(piece.load()))
        elif not are_whole:
            yield from _in_pieces(some, group)
        elif size_of(some) * ROOM_FOR_A_GROUP <= space.memory:
            yield from _documents(joined(some))
        else:
            raise TermsiftError(
                f"the group {group!r} has {size_of(some) >> 20:,} MB of text, and this command needs it whole; "
                "give more --memory or fewer --workers"
            )


def _documents(rows: pa.Table) -> Iterator[Output]:
    rows = rows_at(rows, sorted_order(rows, [LABELS]))
    alone = to_numpy(pc.binary_length(rows[GROUP])) == 0
    starts = np.flatnonzero(np.append(alone | _differs(rows[LABELS]) | _differs(rows[GROUP]), True))
    yield Audit(tallies=Counter(grouped=len(rows) + 1 - len(starts), no_group=int(alone.sum())))
    yield from as_batches(rows, starts)


def _differs(column: pa.ChunkedArray) -> Array:
    """From the row before."""
    values = whole(column)
    return np.append(True, to_numpy(pc.not_equal(values[1:], values[:-1])))


def _in_pieces(pieces: list[Piece], group: str) -> Iterator[Output]:
    """A piece without text is passed on only if all are so, or the totals would count it as a document without."""
    has_text = False
    for piece in pieces:
        rows = piece.load()
        is_filled = any(len(Texts.from_arrow(rows[name]).data) for name in field_columns(rows))
        has_text |= is_filled
        is_passed_on = is_filled or (piece is pieces[-1] and not has_text)
        yield Audit(tallies=Counter(grouped=len(rows) - is_passed_on))
        if is_passed_on:
            own_class = (class_of_group(json.loads(rows[LABELS][0].as_py()), group),)
            [batch] = as_batches(rows, np.array([0, len(rows)]))
            yield batch.relabelled([own_class], batch.label_codes)
