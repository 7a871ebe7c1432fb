"""Parquet. Folders named key=value above a file are fields of all its rows."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from termsift.arrays import scalar
from termsift.errors import TermsiftError, cause_of
from termsift.reading.chunks import Stream
from termsift.reading.files import Source
from termsift.reading.frames import MOST_ROWS, read_arrow, wanted_columns
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE, Reading
from termsift.reading.records import RecordParser
from termsift.storage.storage import Storage

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
REPETITIVE_BYTES = 32  # for each value


def folder_fields(path: str) -> dict[str, str]:
    pairs = (folder.split("=", 1) for folder in PurePath(path).parts[:-1] if "=" in folder)
    return {unquote(key): "" if value == NULL_PARTITION else unquote(value) for key, value in pairs}


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    """A stream for each row group, so that they are decoded side by side."""
    for source in sources:
        if source.size is None or source.compression:
            raise TermsiftError(
                f"{source.name}: Parquet must be a plain file, neither piped nor compressed again"
            )
        parser, kept = RecordParser(reading, source.name, source.labels, "row"), ExitStack()
        path = kept.enter_context(storage.at(source.path).fetched(source.path))
        weakref.finalize(parser, kept.close)  # a copy must outlast the streams, which hold the parser
        yield from _row_groups(replace(source, path=path), parser)


def _row_groups(source: Source, parser: RecordParser) -> Iterator[Stream]:
    try:
        metadata = pq.read_metadata(source.path)
    except (OSError, pa.ArrowException) as error:
        raise _damaged(source, error) from None
    parser.opens_with(_ends_of(source, metadata.serialized_size))
    stored = metadata.schema.to_arrow_schema().names
    constants = {key: value for key, value in folder_fields(source.name).items() if key not in stored}
    columns = [name for name in wanted_columns([*stored, *constants], parser) if name in stored] or stored[:1]
    # Some writers leave the footer's own total at 0.
    lengths = [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]
    total_rows = max(1, sum(lengths))

    def batches(index: int) -> Iterator[pa.RecordBatch]:
        group = metadata.row_group(index)
        rows = max(1, min(MOST_ROWS, LARGE_BLOCK_SIZE // 2 * group.num_rows // max(1, group.total_byte_size)))
        with pq.ParquetFile(
            source.path,
            metadata=metadata,
            buffer_size=BLOCK_SIZE,
            pre_buffer=False,
            page_checksum_verification=True,
            read_dictionary=_repetitive_columns(group),
        ) as file:
            for batch in file.iter_batches(rows, [index], columns, use_threads=False):
                for key, value in constants.items():
                    batch = batch.append_column(key, pa.repeat(scalar(value), len(batch)))
                yield batch

    def row_group(index: int, first_row: int) -> Stream:
        try:
            for chunk in read_arrow(batches(index), parser, first_row):
                yield replace(chunk, size=chunk.size * (source.size or 0) // total_rows)  # type: ignore[type-var]
        except (OSError, pa.ArrowException) as error:
            raise _damaged(source, error) from None

    for index, first_row in zip(range(len(lengths)), accumulate(lengths, initial=1), strict=False):
        yield row_group(index, first_row)


def _repetitive_columns(group: Any) -> list[str]:
    """Those whose texts may be far longer than their pages, and that are therefore read as dictionaries."""

    def is_repetitive(column: Any) -> object:
        dictionary = (
            column.data_page_offset - column.dictionary_page_offset if column.has_dictionary_page else 0
        )
        few_bytes = column.total_uncompressed_size < REPETITIVE_BYTES * column.num_values
        return column.physical_type == "BYTE_ARRAY" and (
            few_bytes or 2 * dictionary > column.total_compressed_size
        )

    return [
        column.path_in_schema
        for column in map(group.column, range(group.num_columns))
        if is_repetitive(column)
    ]


def _ends_of(source: Source, footer_size: int) -> Iterator[bytes]:
    """Parquet has no first records to show, but its first pages and its footer tell it from other files."""
    with open(source.path, "rb") as file:
        head = file.read(1 << 16)
        file.seek(max(0, (source.size or 0) - footer_size - 8))
        yield head + file.read() + repr(folder_fields(source.name)).encode()


def _damaged(source: Source, error: Exception) -> TermsiftError:
    return TermsiftError(
        f"{source.name} is cut off or is not Parquet ({cause_of(error)}); copy the file again"
    )
