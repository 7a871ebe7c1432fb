"""One module for each name in `options.choices.Format`, loaded when a file needs it.

A module has `read(stream, parser)`, which yields the chunks of one file's bytes, and sets `BY_LINES` if any
split between lines can be read by itself. One that must open its files itself has `streams(sources, reading, storage)`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import IO, get_args

from termsift.errors import needing_extra
from termsift.options.choices import Format
from termsift.reading.chunks import Stream
from termsift.reading.files import Source, open_source
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.storage.storage import Storage

# A format's name is its suffix, but for these two, which have none.
FORMAT_OF_SUFFIX = {f".{name}": name for name in get_args(Format) if name not in ("lines", "text")} | {
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".tab": "tsv",
    ".wet": "warc",
}


def is_by_lines(format: str) -> bool:
    return bool(getattr(_module(format), "BY_LINES", False))


def streams_of(
    format: str, sources: Iterable[Source], reading: Reading, storage: Storage
) -> Iterator[Stream]:
    if own_way := getattr(_module(format), "streams", None):
        yield from own_way(sources, reading, storage)
    else:
        yield from (_whole_file(source, reading, storage) for source in sources)


def read_split(stream: IO[bytes], source: Source, reading: Reading, start: int = 0) -> Stream:
    """`stream` holds the whole source, or the lines of a split that starts at byte `start`."""
    chunks: Stream = _module(source.format).read(
        stream, RecordParser(reading, source.name, source.labels, after_byte=start)
    )
    return chunks


def _whole_file(source: Source, reading: Reading, storage: Storage) -> Stream:
    with open_source(source, storage) as (stream, position):
        done = 0
        for chunk in read_split(stream, source, reading):
            before, done = done, position()
            yield replace(chunk, size=done - before)  # type: ignore[type-var]


def _module(format: str) -> ModuleType:
    with needing_extra("web", f"reading {format.upper()}"):
        return import_module(f"{__name__}.{format}")
