"""Parquet. Folders named key=value above a file are fields of all its rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import PurePath
from urllib.parse import unquote

import pyarrow as pa

from termsift.arrays import scalar
from termsift.reading.chunks import Stream
from termsift.reading.files import Source
from termsift.reading.frames import read_arrow, wanted_columns
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.reading.row_groups import ParquetSource
from termsift.storage.storage import Storage

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def folder_fields(path: str) -> dict[str, str]:
    pairs = (folder.split("=", 1) for folder in PurePath(path).parts[:-1] if "=" in folder)
    return {unquote(key): "" if value == NULL_PARTITION else unquote(value) for key, value in pairs}


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    """A stream for each row group, so that they are decoded side by side. The next is fetched meanwhile."""
    groups = (
        stream
        for source in sources
        for stream in _row_groups(source, RecordParser(reading, source.name, source.labels, "row"), storage)
    )
    if reading.limit:
        return groups
    # Making a stream starts its fetch, so each is given out only once the next has been made.
    return (stream for stream, _ in pairwise(chain(groups, [iter(())])))


def _row_groups(source: Source, parser: RecordParser, storage: Storage) -> Iterator[Stream]:
    file, folders = ParquetSource(source, storage), folder_fields(source.name)
    if parser.reading.fingerprinted:
        parser.opens_with([file.ends() + repr(folders).encode()])
    constants = {key: value for key, value in folders.items() if key not in file.names}
    wanted = wanted_columns([*file.names, *constants], parser)
    columns = [name for name in wanted if name in file.names] or file.names[:1]

    def with_constants(batch: pa.RecordBatch) -> pa.RecordBatch:
        for key, value in constants.items():
            batch = batch.append_column(key, pa.repeat(scalar(value), len(batch)))
        return batch

    def chunks(batches: Iterator[pa.RecordBatch], first_row: int) -> Stream:
        with file.naming_damage():
            for chunk in read_arrow(map(with_constants, batches), parser, first_row):
                yield replace(chunk, size=chunk.size * (source.size or 0) // file.rows)  # type: ignore[type-var]

    for group in file.groups:
        yield chunks(file.batches(group, columns), group.first_row)
