"""Turns anything that a user may pass as input into streams of chunks."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from typing import IO, Any

from termsift.errors import TermsiftError
from termsift.filesystems import Files, plain_path
from termsift.reading.batch import Batch, Stream
from termsift.reading.documents import group_documents
from termsift.reading.files import Source, has_plain_lines, open_source
from termsift.reading.frames import is_frame, read_frame, read_rows
from termsift.reading.jsonl import read_json_lines
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.reading.sources import SourceFinder


@dataclass(frozen=True)
class Corpus:
    """Files, or records in memory."""

    reading: Reading
    sources: Sequence[Source] = ()
    records: Any = None
    passed_over: list[str] = field(default_factory=list)

    @property
    def size(self) -> int | None:
        """What the sizes of all chunks add up to, if that is known."""
        if self.reading.limit or any(source.size is None for source in self.sources):
            return None
        if self.sources:
            return sum(source.size or 0 for source in self.sources)
        return len(self.records) if isinstance(self.records, Sized) else None

    @property
    def bound_to_thread(self) -> bool:
        """An iterator, such as a database cursor, may work only on the thread that made it."""
        return not (self.sources or is_frame(self.records) or isinstance(self.records, Sequence))

    @property
    def needs_driver(self) -> bool:
        """Whether it can only be read from its start, on this machine."""
        return self.records is not None or self.reading.limit is not None

    def splittable(self, source: Source) -> Source | None:
        return source if source.format == "jsonl" and has_plain_lines(source, self.reading.encoding) else None

    def streams(self) -> Iterator[Stream]:
        streams = self._all_streams()
        return iter([_first(self.reading.limit, streams)]) if self.reading.limit else streams

    def batches(self) -> Iterator[Batch]:
        for chunk in chain.from_iterable(self.streams()):
            yield from chunk.parse()

    def _all_streams(self) -> Iterator[Stream]:
        if is_frame(self.records):
            yield read_frame(self.records, RecordParser(self.reading, "the table", unit="row"))
        elif self.records is not None:
            rows = islice(self.records, self.reading.limit)
            yield read_rows(rows, RecordParser(self.reading, "the input", unit="item"))
        for format, sources in groupby(self.sources, lambda source: source.format):
            if format == "text":
                yield from (iter([group]) for group in group_documents(sources, self.reading))
            else:
                yield from (read_records(source, self.reading) for source in sources)


def read_records(source: Source, reading: Reading) -> Stream:
    with open_source(source) as (stream, position):
        done = 0
        for chunk in read_split(stream, source, reading):
            before, done = done, position()
            yield replace(chunk, size=done - before)  # type: ignore[type-var]


def read_split(stream: IO[bytes], source: Source, reading: Reading, start: int = 0) -> Stream:
    """`stream` holds the whole source, or the lines of a split that starts at byte `start`."""
    return read_json_lines(stream, RecordParser(reading, source.name, source.labels, after_byte=start))


def _first(records: int, streams: Iterable[Stream]) -> Stream:
    for chunk in chain.from_iterable(streams):
        head, taken = chunk.head(records)
        yield head
        records -= taken
        if records == 0:
            return


def paths_or_records(inputs: object) -> tuple[list[str], object]:
    """Tells paths from records in memory. One of the two results is empty."""
    if isinstance(inputs, str | os.PathLike):
        return [plain_path(inputs)], None
    if is_frame(inputs):
        return [], inputs
    if not isinstance(inputs, Iterable) or isinstance(inputs, Mapping | bytes):
        raise TermsiftError(
            f"cannot read a {type(inputs).__name__}; "
            "give paths, (label, text) pairs, or a pandas, Polars or Arrow table"
        )
    items = iter(inputs)
    first = list(islice(items, 1))
    if not (first and isinstance(first[0], str | os.PathLike)):
        return [], inputs if isinstance(inputs, Sequence) else chain(first, items)
    return [plain_path(path) for path in chain(first, items)], None


def find_corpus(paths: Sequence[str], records: object, reading: Reading, files: Files) -> Corpus:
    finder = SourceFinder(reading.format, files)
    return Corpus(reading, finder.find(paths), records, finder.passed_over)
