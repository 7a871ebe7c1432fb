"""Records that are already in memory: (label, text) pairs, and pandas, Polars or Arrow tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, to_numpy, whole
from termsift.errors import TermsiftError, listing
from termsift.reading.audit import Audit, Survey
from termsift.reading.batch import BLOCK_SIZE, Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.labels import BadRecord, is_missing
from termsift.reading.options import LARGEST_RECORD
from termsift.reading.records import Record, RecordParser, columns_named

MOST_ROWS = 16384
# More than a block of lines, because each table costs many calls into Arrow.
TABLE_BYTES = 4 * BLOCK_SIZE
BINARY = (pa.binary(), pa.large_binary())  # older writers of Parquet store text so


@dataclass(frozen=True)
class Rows:
    """Python objects: mappings, (label, text) pairs, or the errors of records that could not be read."""

    parser: RecordParser
    first_row: int
    rows: Sequence[object]
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return replace(self, rows=self.rows[:records]), min(records, len(self.rows))

    def parse(self) -> list[Batch]:
        return [self.parser.parse(enumerate(self.rows, self.first_row), self._record)]

    def _record(self, row: object) -> Record:
        if isinstance(row, BadRecord):
            raise row
        if isinstance(row, Mapping):
            return row
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != 2:
            raise BadRecord(f"{row!r:.60} is not a (label, text) pair")
        reading = self.parser.reading
        return dict.fromkeys(reading.text_field) | {
            reading.label_field: row[0],
            reading.text_field[0]: row[1],
        }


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
            record: Record = row.to_pylist()[0]
        except UnicodeDecodeError:
            raise BadRecord("the text is not valid UTF-8") from None
        return record

    def by_columns(self) -> Batch:
        table = self.table
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        fields = [_plain_texts(table[name]) for name in self.parser.reading.fields]
        audit = Audit(surveys={self.parser.source: Survey([], [])})
        paths = list(dict.fromkeys(self.parser.key_paths))
        codes = np.zeros(len(table), np.int64)
        combinations: list[tuple[object, ...]] = [()]
        for values, own_codes in (_distinct_values(table[path]) for path in paths):
            distinct, codes = np.unique(codes * len(values) + own_codes, return_inverse=True)
            combinations = [
                (*combinations[code // len(values)], values[code % len(values)]) for code in distinct.tolist()
            ]
        labels = [self.parser.classes(dict(zip(paths, each, strict=True))) for each in combinations]
        return Batch(fields, labels, codes.astype(np.uint32), audit)


def _distinct_values(chunks: pa.ChunkedArray) -> tuple[list[object], Array]:
    column = whole(chunks)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in BINARY:
        column = column.cast(pa.large_string())
    column.validate(full=True)
    if pa.types.is_nested(column.type):
        return column.to_pylist(), np.arange(len(column))
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return _exact_values(encoded.dictionary), to_numpy(encoded.indices)


def _exact_values(values: pa.Array) -> list[object]:
    if values.type == pa.float32():
        return [value and np.float32(value) for value in values.to_pylist()]
    return list(values.to_pylist())


def _plain_texts(column: pa.ChunkedArray) -> Texts:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), *BINARY):
        raise BadRecord("not plain text")
    texts = Texts.from_arrow(column)
    if np.diff(texts.offsets).max(initial=0) > LARGEST_RECORD or not _kernel.are_utf8(texts):
        raise BadRecord("too large, or not UTF-8")
    return texts


def _columns_by_field(names: Sequence[Any], parser: RecordParser) -> dict[str, Any]:
    """The columns that hold the wanted fields or lead to them, by their names as those fields spell them."""
    columns: dict[str, Any] = {}
    for path in parser.paths:
        found = [(str(name), name) for name in names if f"{path}.".startswith(f"{name}.")]
        found = found or [(path, names[index]) for index in columns_named(names, path)]
        if len(dict(found)) < len(found):
            raise TermsiftError(f"{parser.source}: several columns are named {listing(dict(found))}")
        if not found and path in parser.required_paths:
            raise parser.reading.lacks_field(parser.source, path, list(map(str, names)))
        columns.update(found)
    return columns


def wanted_columns(names: Sequence[Any], parser: RecordParser) -> list[Any]:
    return list(dict.fromkeys(_columns_by_field(names, parser).values()))


def read_arrow(
    batches: Iterable[pa.RecordBatch], parser: RecordParser, first_row: int = 1
) -> Iterator[ArrowRows]:
    for batch in batches:
        columns = _columns_by_field(batch.schema.names, parser)
        table = pa.Table.from_batches([batch.select(list(columns.values()))])
        table = _spelled_out(table.rename_columns(list(columns)))
        step = max(1, min(MOST_ROWS, TABLE_BYTES * len(table) // max(table.nbytes, 1)))
        for start in range(0, len(table), step):
            rows = table.slice(start, step)
            yield ArrowRows(parser, first_row + start, rows, len(rows))
        first_row += len(table)


def _spelled_out(table: pa.Table) -> pa.Table:
    """Arrow keeps pandas' periods and intervals as bare numbers, which only pandas can name."""
    for index, column in enumerate(table.schema):
        if re.search(r"pandas\.(period|interval)", f"{column.type} {column.metadata}"):
            import_module("pandas.core.arrays.arrow.extension_types")
            if pa.types.is_dictionary(column.type):
                values = whole(table[index]).dictionary_decode().to_pandas()
            else:
                schema = pa.ipc.read_schema(pa.schema([column]).serialize())  # now with pandas' own type
                values = pa.Table.from_arrays([table[index]], schema=schema).to_pandas().iloc[:, 0]
            table = table.set_column(
                index,
                column.name,
                pa.array([None if is_missing(each) else str(each) for each in values], pa.string()),
            )
    return table


def is_spark_frame(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.sql")


def is_frame(data: object) -> bool:
    return is_spark_frame(data) or hasattr(data, "__arrow_c_stream__") or hasattr(data, "iloc")


def read_frame(frame: Any, parser: RecordParser) -> Stream:
    if not hasattr(frame, "columns") and not hasattr(frame, "schema"):
        raise TermsiftError("a single column is no corpus; give a table, or pairs as in zip(labels, texts)")
    if not hasattr(frame, "iloc"):
        yield from read_arrow(pa.RecordBatchReader.from_stream(frame), parser)
        return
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


def read_rows(rows: Iterable[object], parser: RecordParser) -> Stream:
    """A chunk ends early if its texts are long."""
    group: list[object] = []
    first_row, size = 1, 0
    for row in rows:
        group.append(row)
        values = row.values() if isinstance(row, dict) else row if isinstance(row, tuple) else ()
        size += sum(len(value) for value in values if isinstance(value, str))
        if len(group) == 1024 or size > BLOCK_SIZE:
            yield Rows(parser, first_row, group, len(group))
            group, first_row, size = [], first_row + len(group), 0
    yield Rows(parser, first_row, group, len(group))
