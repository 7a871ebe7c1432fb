"""Passes arrays between the kernel, NumPy and Arrow without copying them.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas wherever it is installed, which takes
longer than scoring a small corpus. These functions do not.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from termsift import _kernel

Array = NDArray[Any]
CACHE_LINE = 64


class Texts(NamedTuple):
    """UTF-8 strings laid end to end: string i is `data[offsets[i] : offsets[i + 1]]`."""

    data: Array
    offsets: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        # Half a surrogate pair is kept: the tokeniser takes it as a separator.
        return cls.of_bytes([string.encode("utf-8", "surrogatepass") for string in strings])

    @classmethod
    def of_bytes(cls, encoded: Sequence[bytes]) -> Self:
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts_of(list(map(len, encoded))))

    @classmethod
    def from_arrow(cls, strings: pa.Array) -> Self:
        """Nulls become empty strings."""
        strings = whole(strings).cast(pa.large_string())
        if len(strings) == 0:
            return cls.of([])
        if strings.null_count:
            strings = strings.fill_null(scalar(""))
        _, offsets, data = strings.buffers()
        window = np.frombuffer(offsets, np.int64, len(strings) + 1, strings.offset * 8)
        return cls(np.frombuffer(data or b"", np.uint8)[window[0] : window[-1]], window - window[0])

    @classmethod
    def join(cls, groups: Iterable["Texts"]) -> Self:
        return cls.from_arrow(pa.concat_arrays([strings([]), *(each.to_arrow() for each in groups)]))

    @classmethod
    def interleaved(cls, columns: Sequence["Texts"]) -> "Texts":
        """The first string of each, then the second of each, and so on."""
        if len(columns) == 1:
            return columns[0]
        order = np.arange(len(columns) * columns[0].size).reshape(len(columns), -1).T
        return cls.join(columns).take(order.ravel())

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def bytes_at(self, place: int) -> bytes:
        return self.data[self.offsets[place] : self.offsets[place + 1]].tobytes()

    def between(self, first: int, end: int) -> "Texts":
        offsets = self.offsets[first : end + 1]
        return Texts(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, places: Array) -> "Texts":
        return Texts.from_arrow(take(self.to_arrow(), places))

    def take_scattered(self, places: Array) -> "Texts":
        """As `take`, and faster for places all over a large array, since the kernel fetches ahead."""
        return Texts(*_kernel.take_texts(self, places.astype(np.int64, copy=False)))

    def replaced(self, places: Array, others: "Texts") -> "Texts":
        """With `others` in the stead of the strings at some places, which are in order."""
        if len(places) in (0, self.size):
            return others if len(places) else self
        order = np.arange(self.size)
        order[places] = self.size + np.arange(len(places))
        return Texts.join([self, others]).take(order)

    def changed(self, chosen: Array, change: Callable[["Texts"], "Texts"]) -> "Texts":
        """With the strings that a mask marks put through a function."""
        places = np.flatnonzero(chosen)
        if len(places) in (0, self.size):
            return change(self) if len(places) else self
        return self.replaced(places, change(self.take(places)))

    def blanked(self, chosen: Array) -> "Texts":
        """With the strings that a mask marks made empty."""
        with_blank = Texts(self.data, np.append(self.offsets, self.offsets[-1]))
        return with_blank.take(np.where(chosen, self.size, np.arange(self.size))) if chosen.any() else self

    def strings(self) -> list[str]:
        data = self.data.tobytes()
        return [
            data[start:end].decode("utf-8", "surrogatepass") for start, end in pairwise(self.offsets.tolist())
        ]

    def to_arrow(self) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(self.offsets) - 1, buffers)


def starts_of(lengths: Array | list[int]) -> Array:
    """Where each of some ranges laid end to end starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def positions_within(lengths: Array) -> Array:
    """Counts from 0 within each of some ranges laid end to end."""
    starts = starts_of(lengths)
    positions: Array = np.arange(starts[-1]) - np.repeat(starts[:-1], lengths)
    return positions


def places_by_bucket(bucket_of: Array, buckets: int) -> list[Array]:
    return np.split(
        np.argsort(bucket_of, kind="stable"), starts_of(np.bincount(bucket_of, minlength=buckets))[1:-1]
    )


def numbered(texts: Texts) -> tuple[Array, Texts]:
    """Each string's number, and the distinct strings in order of first sight."""
    numbering = _kernel.Numbering()
    return numbering.number(texts), Texts(*numbering.release())


def numbering_of(texts: Texts) -> _kernel.Numbering:
    """To look up the places of texts that are distinct."""
    numbering = _kernel.Numbering()
    numbering.number(texts)
    return numbering


def strings(values: Iterable[str]) -> pa.Array:
    return Texts.of(values).to_arrow()


def scalar(value: str) -> pa.Scalar:
    return strings([value])[0]


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 1:  # which combining would copy
        return column.chunk(0)
    return column.combine_chunks() if column.num_chunks else pa.nulls(0, column.type)


def to_arrow(numbers: Array) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def to_numpy(numbers: pa.Array | pa.ChunkedArray) -> Array:
    """For numbers or booleans without nulls."""
    if pa.types.is_boolean(numbers.type):
        return to_numpy(numbers.cast(pa.uint8())).view(bool)
    if len(numbers) == 0:
        return np.zeros(0, np.int64)
    column = whole(numbers)
    if column.null_count:
        raise ValueError("a number is missing")
    kind = np.dtype("float32" if column.type == pa.float32() else str(column.type))
    return np.frombuffer(column.buffers()[1], kind, len(column), column.offset * kind.itemsize)


def take(values: pa.Array, indices: Array) -> pa.Array:
    return values.take(to_arrow(indices))


def aligned(shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """Zeros that start at a cache line. NumPy's start within one, so that each row would touch one more."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it stops handing each batch's memory back to the system."""
    np.empty(31 << 20, np.uint8)
