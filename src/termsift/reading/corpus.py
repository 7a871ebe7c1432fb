"""Turns anything that a user may pass as input into streams of chunks."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np

from termsift.arrays import Texts, to_arrow
from termsift.errors import TermsiftError, counted
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Parsed, Stream
from termsift.reading.files import Source, expect, has_plain_lines
from termsift.reading.formats import is_by_lines, streams_of
from termsift.reading.frames import is_frame, read_frame, rows_of_columns
from termsift.reading.grouping import weight
from termsift.reading.options import ID, Reading
from termsift.reading.records import RecordParser
from termsift.reading.rows import read_rows
from termsift.reading.shards import Shard, shard_of
from termsift.reading.sources import SourceFinder
from termsift.reading.suffixes import suffix_of
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path


class Origin(NamedTuple):
    """What a table keeps of its input that only the driver knows."""

    suffixes: tuple[str, ...] = ()
    shard: Shard | None = None


@dataclass(frozen=True)
class Prepared:
    """The documents that a job has left for the next, in parts that an engine keeps."""

    parts: Sequence[Callable[[], Stream]]
    size: int
    audit: Audit  # of all the jobs so far
    kept: Any = None  # the same parts as a DataFrame, on Spark

    def opening(self) -> Stream:
        yield Parsed.telling(self.audit)


@dataclass(frozen=True)
class Corpus:
    """Files, or records in memory. Once it is `prepared`, they are not read again."""

    reading: Reading
    sources: Sequence[Source] = ()
    records: Any = None
    passed_over: list[str] = field(default_factory=list)
    storage: Storage = field(default_factory=Storage)
    shard: Shard | None = None
    prepared: Prepared | None = None
    _arrays: dict[str, bool] = field(default_factory=dict)

    @property
    def size(self) -> int | None:
        """What the sizes of all chunks add up to, if that is known."""
        if self.prepared:
            return self.prepared.size
        if self.reading.limit or any(source.size is None for source in self.sources):
            return None
        if self.sources:
            return sum(source.size or 0 for source in self.sources)
        return len(self.records) if isinstance(self.records, Sized) else None

    @property
    def unpacked_size(self) -> int:
        """About as many bytes as its texts have, or 0 if that is not known."""
        return self.prepared.size if self.prepared else sum(map(weight, self.sources))

    @property
    def bound_to_thread(self) -> bool:
        """An iterator, such as a database cursor, may work only on the thread that made it."""
        return not (
            self.prepared or self.sources or is_frame(self.records) or isinstance(self.records, Sequence)
        )

    @property
    def can_be_read_twice(self) -> bool:
        if self.sources:
            return all(source.size is not None for source in self.sources)
        return isinstance(self.records, Sized)

    @property
    def origin(self) -> Origin:
        suffixes = {suffix_of(source.name) for source in self.sources}
        return Origin(tuple(sorted(suffixes)), self.shard)

    @property
    def needs_driver(self) -> bool:
        """Whether it can only be read from its start, on this machine."""
        return self.records is not None or self.reading.limit is not None or self.reading.labels_by_place

    def fingerprinted(self) -> "Corpus":
        return replace(self, reading=replace(self.reading, fingerprinted=True))

    def splittable(self, source: Source) -> Source | None:
        if self.reading.record:  # a line may then hold many records, and a record many lines
            return None
        if source.format == "json" and not source.compression:
            from termsift.reading.formats.json import PEEK, opens_array

            # Where a look is slow, the first file of a folder speaks for all.
            system = self.storage.at(source.path)
            key = source.path if system.serves_ranges else os.path.dirname(source.path)
            if key not in self._arrays:
                with system.reading(source.path) as stream:
                    self._arrays[key] = opens_array(stream.read(PEEK), self.reading.encoding)
            source = source if self._arrays[key] else replace(source, format="jsonl")
        return (
            source if is_by_lines(source.format) and has_plain_lines(source, self.reading.encoding) else None
        )

    def streams(self) -> Iterator[Stream]:
        if self.prepared:
            return (part() for part in (self.prepared.opening, *self.prepared.parts))
        reading, streams = self.reading, self._all_streams()
        if reading.limit:
            streams = iter([_first(reading.limit, streams)])
        return iter([_with_places(reading, streams)]) if reading.labels_by_place else streams

    def batches(self) -> Iterator[Batch]:
        for chunk in chain.from_iterable(self.streams()):
            yield from chunk.parse()

    def _all_streams(self) -> Iterator[Stream]:
        if is_frame(self.records):
            yield read_frame(self.records, RecordParser(self.reading, "the table", unit="row"))
        elif self.records is not None:
            rows = islice(self.records, self.reading.limit)
            yield read_rows(rows, RecordParser(self.reading, "the input", unit="item", has_opening=False))
        if not self.reading.limit:
            expect(self.sources, self.storage)
        for format, sources in groupby(self.sources, lambda source: source.format):
            yield from streams_of(format, sources, self.reading, self.storage)


def _first(records: int, streams: Iterable[Stream]) -> Stream:
    for chunk in chain.from_iterable(streams):
        head, taken = chunk.head(records)
        yield head
        records -= taken
        if records == 0:
            return


def _with_places(reading: Reading, streams: Iterable[Stream]) -> Stream:
    """For a sequence of labels, a record's id is its place in the input."""
    before = 0
    for chunk in chain.from_iterable(streams):
        for number, batch in enumerate(chunk.parse()):
            keys = batch.keys | {ID: Texts.from_arrow(to_arrow(before + batch.places))}
            yield Parsed.of(replace(batch, keys=keys), 0 if number else chunk.size)
            before += batch.records
    if reading.side_labels and before not in (given := reading.side_labels.size, reading.limit):
        raise TermsiftError(
            f"--labels has {counted(given, 'label')} for {counted(before, 'record')}; give one for each"
        )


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
        return [], inputs if isinstance(inputs, Sequence | np.ndarray) else chain(first, items)
    return [plain_path(path) for path in chain(first, items)], None


def find_corpus(inputs: object, reading: Reading, storage: Storage) -> Corpus:
    paths, records = paths_or_records(rows_of_columns(inputs) if isinstance(inputs, Mapping) else inputs)
    finder = SourceFinder(reading.format, storage, reading.label_from)
    sources, shard = finder.find(paths), None
    if reading.label_from in ("file", "folder") and (
        records is not None or any(each.size is None and not each.labels for each in sources)
    ):
        raise TermsiftError(f"--label-from {reading.label_from} needs files; write NAME=- for standard input")
    if reading.shard is not None:
        if records is not None or any(source.size is None for source in sources):
            raise TermsiftError("--shard shares out files, and the input is not files")
        shard, sources = shard_of(sources, reading.shard)
    return Corpus(reading, sources, records, finder.passed_over, storage, shard)
