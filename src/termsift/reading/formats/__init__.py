"""One module for each name in `options.choices.Format` and one for archives, loaded when a file needs it.

A module has `read(stream, parser)`, which yields the chunks of one file's bytes, and sets `BY_LINES` if any
split between lines can be read by itself. One that must open its files itself has `streams(sources, reading, storage)`.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import IO, cast

from termsift.errors import needing_extra
from termsift.reading.chunks import LineChunk, Stream, with_sizes
from termsift.reading.files import Source, open_source
from termsift.reading.options import Reading
from termsift.reading.ranges import line_ranges
from termsift.reading.records import RecordParser
from termsift.storage.storage import Storage


def is_by_lines(format: str) -> bool:
    return bool(getattr(_module(format), "BY_LINES", False))


def is_streamed(format: str) -> bool:
    return hasattr(_module(format), "read")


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
    is_plain = reading.encoding == "utf-8" and not (source.compression or reading.limit)
    is_divisible = is_plain and (source.size or 0) > reading.block_size
    with open_source(source, storage) as (stream, position):
        for chunk in with_sizes(read_split(stream, source, reading), position):
            yield chunk
            # The first lines may be a title, and tell the file from others.
            is_past_them = is_divisible and isinstance(chunk, LineChunk) and chunk.block.strip()
            if is_past_them and (file := storage.at(source.path).random_access(source.path)):
                yield from line_ranges(cast(LineChunk, chunk), source, file, position())
                return


def _module(format: str) -> ModuleType:
    with needing_extra("web", f"reading {format.upper()}"):
        return import_module(f"{__name__}.{format}")
