"""Tables in memory: pandas, Polars, Arrow, and mappings of columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Texts, to_numpy, whole
from termsift.errors import TermsiftError, listing
from termsift.reading.arrow_types import plain_values, row_sizes, spelled_out
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.columns import Column
from termsift.reading.fingerprints import OPENING_RECORDS
from termsift.reading.labels import BadRecord, Labels
from termsift.reading.options import LARGE_BLOCK_SIZE, LARGEST_RECORD
from termsift.reading.paths import Record, columns_named
from termsift.reading.records import RecordParser
from termsift.reading.rows import Rows, read_rows

MOST_ROWS = 16384
# Older writers of Parquet store text as binary.
TEXT = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())


@dataclass(frozen=True)
class ArrowRows:
    """Columns of plain text go to the kernel as they are. Anything else is parsed row by row."""

    parser: RecordParser
    first_row: int
    table: pa.Table
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return replace(self, table=self.table.slice(0, records)), min(records, len(self.table))

    def parse(self) -> list[Batch]:
        try:
            return [self.by_columns()]
        except (BadRecord, KeyError, pa.ArrowException):
            return [self.parser.parse(enumerate(self.table.to_batches(1), self.first_row), self._record)]

    def _record(self, row: pa.RecordBatch) -> Record:
        try:
            record = {name: plain_values(row[name])[0] for name in row.schema.names}
        except UnicodeDecodeError:
            raise BadRecord("the text is not valid UTF-8") from None
        return record

    def by_columns(self) -> Batch:
        table = self.table
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        fields = [_plain_texts(table[name]) for name in self.parser.reading.fields]
        keys = {path: _column(table[path], self.parser.read_labels) for path in self.parser.key_paths}
        return self.parser.by_columns(fields, keys)


def _column(chunks: pa.ChunkedArray, read: Callable[[object], Labels]) -> Column:
    column = whole(chunks)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in TEXT or pa.types.is_integer(column.type):
        column = column.cast(pa.large_string())
        column.validate(full=True)
        return Column.of_texts(Texts.from_arrow(column), read)
    column.validate(full=True)
    if pa.types.is_nested(column.type):
        return Column(np.arange(len(column)), plain_values(column))
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return Column(to_numpy(encoded.indices), plain_values(encoded.dictionary))


def _plain_texts(column: pa.ChunkedArray) -> Texts:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in TEXT and not pa.types.is_integer(kind):
        raise BadRecord("not plain text")
    texts = Texts.from_arrow(whole(column).dictionary_decode() if kind != column.type else column)
    if np.diff(texts.offsets).max(initial=0) > LARGEST_RECORD or not _kernel.are_utf8(texts):
        raise BadRecord("too large, or not UTF-8")
    return texts


def _columns_by_field(names: Sequence[Any], parser: RecordParser) -> dict[str, Any]:
    """The columns that hold the wanted fields or lead to them, by their names as those fields spell them."""
    columns: dict[str, Any] = {}
    for path in parser.paths:
        found = [(str(name), name) for name in names if f"{path}.".startswith((f"{name}.", f"{name}["))]
        found = found or [(path, names[index]) for index in columns_named(names, path)]
        if len(dict(found)) < len(found):
            raise TermsiftError(f"{parser.source}: several columns are named {listing(dict(found))}")
        if not found and path in parser.required_paths:
            raise parser.reading.lacks_field(parser.source, path, list(map(str, names)))
        columns.update(found)
    return columns


def wanted_columns(names: Sequence[Any], parser: RecordParser) -> list[Any]:
    if _holds_records(names, parser):
        return list(names)
    return list(dict.fromkeys(_columns_by_field(names, parser).values()))


def _holds_records(names: Sequence[Any], parser: RecordParser) -> bool:
    return bool(parser.reading.record) and str(parser.reading.record).partition(".")[0] in names


def read_arrow(batches: Iterable[pa.RecordBatch], parser: RecordParser, first_row: int = 1) -> Stream:
    for batch in batches:
        parser.opens_with(_spelled_rows(batch))
        table = spelled_out(pa.Table.from_batches([batch]))
        if _holds_records(batch.schema.names, parser):
            yield from read_rows(plain_values(whole(table.to_struct_array())), replace(parser, unit="item"))
            continue
        columns = _columns_by_field(batch.schema.names, parser)
        table = table.select(list(columns.values())).rename_columns(list(columns))
        for start, end in pairwise(_cuts(table)):
            yield ArrowRows(parser, first_row + start, table.slice(start, end - start), end - start)
        first_row += len(table)


def _spelled_rows(batch: pa.RecordBatch) -> Iterator[bytes]:
    for row in range(len(batch)):
        try:
            yield ascii(tuple(batch.slice(row, 1).to_pylist()[0].values())).encode()
        except (ValueError, OverflowError):  # such as text that is not UTF-8, which its parser reports
            return


def _cuts(table: pa.Table) -> list[int]:
    """Parts of about one size, however long the texts are that a dictionary repeats."""
    sizes = np.full(len(table), LARGE_BLOCK_SIZE // MOST_ROWS)
    for column in table.columns:
        sizes += row_sizes(whole(column))
    starts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // LARGE_BLOCK_SIZE, prepend=-1))
    return [*starts.tolist(), len(table)]


def is_spark_frame(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.sql")


def is_frame(data: object) -> bool:
    return is_spark_frame(data) or any(
        hasattr(data, name) for name in ("__arrow_c_stream__", "iloc", "scanner")
    )


def has_columns(data: object) -> bool:
    """A Series or an Arrow array has none."""
    return hasattr(data, "columns") or hasattr(data, "schema")


def rows_of_columns(columns: Mapping[Any, Any]) -> list[dict[Any, object]]:
    lengths = {
        len(each) if isinstance(each, Sized) and not isinstance(each, str) else None
        for each in columns.values()
    }
    if len(lengths) != 1 or None in lengths:
        raise TermsiftError(
            "a mapping must hold columns of one length, as in {'label': [...], 'text': [...]}"
        )
    return [
        dict(zip(columns, row, strict=True)) for row in zip(*map(values_of, columns.values()), strict=True)
    ]


def values_of(column: Any) -> Iterable[object]:
    """A DataFrame's `to_dict()` maps each column's index to its values."""
    if isinstance(column, Mapping):
        return column.values()
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column)


def require_same_order(records: Any, labels: Any) -> None:
    """pandas would match the two by their index, and scikit-learn by their order."""
    if not (hasattr(records, "iloc") and hasattr(labels, "iloc")) or records.index.equals(labels.index):
        return
    if records.index.symmetric_difference(labels.index).empty:
        raise TermsiftError(
            "the labels have the input's index in another order; give labels.loc[frame.index] to match "
            "them by index, or labels.to_numpy() to take them in order"
        )


def read_frame(frame: Any, parser: RecordParser) -> Stream:
    if hasattr(frame, "scanner"):  # a pyarrow Dataset
        yield from read_arrow(frame.to_batches(columns=wanted_columns(frame.schema.names, parser)), parser)
    elif not has_columns(frame):
        raise TermsiftError("a single column is no corpus; give a table, or pairs as in zip(labels, texts)")
    elif hasattr(frame, "iloc"):
        yield from _read_pandas(frame, parser)
    else:
        yield from read_arrow(pa.RecordBatchReader.from_stream(frame), parser)


def _read_pandas(frame: Any, parser: RecordParser) -> Stream:
    if _holds_records(list(frame.columns), parser):
        yield from read_rows(frame.to_dict("records"), replace(parser, unit="item"))
        return
    parser.opens_with(ascii(row).encode() for row in frame.head(OPENING_RECORDS).itertuples(False, None))
    columns = _columns_by_field(list(frame.columns), parser)
    frame = frame[list(columns.values())].set_axis(list(columns), axis=1)
    for start in range(0, len(frame), MOST_ROWS):
        rows = frame.iloc[start : start + MOST_ROWS]
        try:
            table = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1)
        except (pa.ArrowException, UnicodeError, OverflowError):  # a pandas column may mix types
            yield Rows(parser, start + 1, rows.to_dict("records"), len(rows))
        else:
            yield from read_arrow(table.to_batches(), parser, start + 1)
