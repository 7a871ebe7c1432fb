"""Rows that are shuffled by a column of hashes: where they wait, and how a reducer takes them within its memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.arrays import Array, Texts, to_arrow, to_numpy
from termsift.mapreduce.spilling import Spill

Item = TypeVar("Item")

HASH = "hash"
LARGEST_ROOM = 64 << 20
MOST_CUTS = 64


@dataclass(frozen=True)
class Space:
    """What one worker or task may use."""

    memory: int
    temp_dir: str | None = None

    @property
    def room(self) -> int:
        """For the rows that it works on at once, which it copies several times."""
        return min(LARGEST_ROOM, self.memory // 12)


class Piece(NamedTuple):
    """Some rows, with their least and their greatest hash."""

    load: Callable[[], pa.Table]
    size: int
    columns: list[str]
    low: int
    high: int


class Shelf:
    """Keeps items in memory while there is room, and the others on disk. Threads may share it."""

    def __init__(self, room: int, temp_dir: str | None) -> None:
        self._room, self._spill = room, Spill(temp_dir)

    def keep(self, item: Item, size: int) -> Callable[[], Item]:
        self._room -= size
        return (lambda: item) if self._room >= 0 else self._spill.put(item)

    def put(self, rows: pa.Table) -> Piece:
        hashes, size = hashes_of(rows), rows.get_total_buffer_size()
        return Piece(self.keep(rows, size), size, rows.column_names, int(hashes.min()), int(hashes.max()))


def hashes_of(rows: pa.Table) -> Array:
    return to_numpy(rows[HASH])


def size_of(pieces: Sequence[Piece]) -> int:
    return sum(piece.size for piece in pieces)


def joined(pieces: Sequence[Piece]) -> pa.Table:
    return pa.concat_tables([piece.load() for piece in pieces]).combine_chunks()


def by_key(rows: pa.Table, keys: int) -> Iterator[tuple[int, pa.Table]]:
    """Each key is a range of hashes. Their number is a power of two."""
    if len(rows):
        yield from _split(
            rows, (hashes_of(rows) >> np.uint64(48)).astype(np.uint16) >> 17 - keys.bit_length(), keys
        )


def in_order(pieces: list[Piece], space: Space) -> Iterator[list[Piece]]:
    """Gives the rows in rising ranges of hashes. A range fits the room, unless all its rows have one hash.

    It empties the list, so that what has been dealt with takes no more memory.
    """
    if not pieces:
        return
    low, high = min(piece.low for piece in pieces), max(piece.high for piece in pieces)
    if size_of(pieces) <= space.room or low == high:
        yield pieces
        pieces.clear()
        return
    cuts = min(MOST_CUTS, 2 * size_of(pieces) // space.room + 1)
    shift = np.uint64(((high - low) // cuts).bit_length())
    # A hash that has most of the rows gets a range to itself, or it would be cut out again and again.
    sample = hashes_of(max(pieces, key=lambda piece: piece.size).load())
    common = np.sort(sample)[len(sample) // 2]
    shelf = Shelf(0, space.temp_dir)
    ranges: list[list[Piece]] = [[] for _ in range(cuts + 3)]
    while pieces:
        hashes = hashes_of(rows := _some_of(pieces, space.room))
        range_of = (
            ((hashes - np.uint64(low)) >> shift).astype(np.uint8) + (hashes >= common) + (hashes > common)
        )
        for index, own in _split(rows, range_of, len(ranges)):
            ranges[index].append(shelf.put(own))
    yield from chain.from_iterable(in_order(own, space) for own in ranges)


def _some_of(pieces: list[Piece], room: int) -> pa.Table:
    """Takes out the last pieces that are of one kind, so that what is cut from them is not too small."""
    taken = [pieces.pop()]
    room = room // 2 - taken[0].size
    while pieces and pieces[-1].columns == taken[0].columns and (room := room - pieces[-1].size) > 0:
        taken.append(pieces.pop())
    return joined(taken)


def rows_at(rows: pa.Table, places: Array) -> pa.Table:
    return pa.Table.from_arrays([_taken(column, places) for column in rows.columns], rows.column_names)


def _taken(column: pa.ChunkedArray, places: Array) -> pa.Array:
    if column.type != pa.large_string():
        return to_arrow(to_numpy(column)[places])
    return Texts.from_arrow(column).take_scattered(places).to_arrow()


def _split(rows: pa.Table, part_of: Array, parts: int) -> Iterator[tuple[int, pa.Table]]:
    """Each part has buffers of its own size, since a slice of Arrow's is pickled with all that lies around it."""
    places, starts = _kernel.partition(part_of.astype(np.uint16, copy=False), parts)
    is_in_order = bool((part_of[1:] >= part_of[:-1]).all())
    columns = [_in_parts(column if is_in_order else _moved(column, places)) for column in rows.columns]
    for index in np.flatnonzero(np.diff(starts)).tolist():
        arrays = [part(starts[index], starts[index + 1]) for part in columns]
        yield index, pa.Table.from_arrays(arrays, rows.column_names)


def _moved(column: pa.ChunkedArray, places: Array) -> pa.Array:
    """Numbers are put in their places, since fetching them from where they are would miss the cache for each."""
    is_text = column.type == pa.large_string()
    values = np.arange(len(places)) if is_text else to_numpy(column)
    moved = np.empty_like(values)
    moved[places] = values
    return _taken(column, moved) if is_text else to_arrow(moved)


def _in_parts(column: pa.Array) -> Callable[[int, int], pa.Array]:
    if column.type == pa.large_string():
        texts = Texts.from_arrow(column)
        return lambda first, end: texts.between(first, end).to_arrow()
    numbers = to_numpy(column)
    return lambda first, end: to_arrow(numbers[first:end])
