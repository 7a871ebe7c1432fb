"""WARC and WET. A document is a page that was fetched whole, or a conversion: its text, url and date."""

import io
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, NamedTuple

import pyarrow as pa

from termsift import _kernel
from termsift.errors import TermsiftError
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Stream, with_sizes
from termsift.reading.compression import Damaged, unpacked
from termsift.reading.files import Source, naming_failures, open_source, skip
from termsift.reading.formats._records import Records
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE, LARGEST_RECORD, Reading
from termsift.reading.ranges import ranges_of
from termsift.reading.records import RecordParser
from termsift.storage.storage import Storage

GZIP = b"\x1f\x8b\x08"
CUT_OFF = "a record is shorter than its header says"
LOOK = 1 << 16  # for the start of a record
MOST_BLOCKS = 8  # that one range may unpack to


def read(stream: IO[bytes], parser: RecordParser, first: int = 1) -> Stream:
    parser, held = replace(parser, unit="record"), b""
    if stream.peek(len(GZIP)).startswith(GZIP):  # type: ignore[attr-defined]
        stream = unpacked(stream, "gzip")
    wanted = LARGE_BLOCK_SIZE
    while more := stream.read(wanted):
        block, wanted = b"".join([held, more]), LARGE_BLOCK_SIZE
        bounds, malformed = _kernel.frame_warc(block)
        end = int(bounds[-1]) if len(bounds) else 0
        if malformed or len(block) - end > BLOCK_SIZE:
            raise _damaged(parser, f"record {first + len(bounds) // 2} has no header of WARC")
        if end > len(block) and end - bounds[-2] <= LARGEST_RECORD + BLOCK_SIZE:
            wanted, end, bounds = max(wanted, end - len(block)), int(bounds[-2]), bounds[:-2]
        elif end > len(block):  # its headers tell whether it is a document, which is then too large
            block += stream.read(min(BLOCK_SIZE, end - len(block)))
            if not skip(stream, end - len(block)):
                raise _damaged(parser, CUT_OFF)
        held = block[end:]
        yield Records(parser, first, block, bounds)
        first += len(bounds) // 2
    if held.strip():
        raise _damaged(parser, CUT_OFF)


def _damaged(parser: RecordParser, cause: str) -> TermsiftError:
    return TermsiftError(f"{parser.source} is cut off or is not WARC ({cause}); copy it again")


def streams(sources: Iterable[Source], reading: Reading, storage: Storage) -> Iterator[Stream]:
    return (_read_file(source, reading, storage) for source in sources)


def _read_file(source: Source, reading: Reading, storage: Storage) -> Stream:
    parser = RecordParser(reading, source.name, source.labels, "record")
    is_divisible = (
        source.compression == "gzip" and (source.size or 0) > reading.block_size and not reading.limit
    )
    with naming_failures(source):
        if is_divisible and (file := storage.at(source.path).random_access(source.path)):
            done = yield from _ranges(source, parser, file)
            file.seek(done.offset)
            yield from with_sizes(
                read(unpacked(file, "gzip"), parser, done.next_record), file.tell, done.offset
            )
        else:
            with open_source(source, storage) as (stream, position):
                yield from with_sizes(read(stream, parser), position)


class Progress(NamedTuple):
    """How far the file has been read without a gap."""

    offset: int
    next_record: int


def _ranges(source: Source, parser: RecordParser, file: pa.NativeFile) -> Generator[Chunk, None, Progress]:
    """Crawlers pack each record by itself, so workers can unpack side by side. What they leave is read in a row."""
    before: Future[Progress] = Future()
    before.set_result(Progress(0, 1))
    for start, end in ranges_of(0, file.size(), parser.reading.block_size // 2):
        if before.done() and before.result().offset < start:
            break
        after: Future[Progress] = Future()
        yield PackedRange(source, parser, file, start, end, before, after)
        before = after
    return before.result()


@dataclass(frozen=True)
class PackedRange:
    """The records that start in a range. Where they start is a guess, until the range before has ended just there."""

    source: Source
    parser: RecordParser
    file: pa.NativeFile
    start: int
    end: int
    before: Future[Progress]
    after: Future[Progress]

    @property
    def size(self) -> int:
        return self.end - self.start

    def head(self, records: int) -> tuple[Chunk, int]:
        raise NotImplementedError("with --limit, a file is read from its start")

    def parse(self) -> list[Batch]:
        records, progress = None, None
        try:
            with naming_failures(self.source):
                first, last = self._next_record(self.start), self._next_record(self.end)
                records = None if first is None or last is None else self._whole_records(first, last)
            if records and last and first == (reached := self.before.result()).offset:
                progress = Progress(last, reached.next_record + len(records.bounds) // 2)
        finally:  # the next range waits for it
            self.after.set_result(progress or self.before.result())
        return replace(records, first=reached.next_record).parse() if records and progress else []

    def _next_record(self, start: int) -> int | None:
        from isal import igzip_lib, isal_zlib

        size: int = self.file.size()
        for at in range(start, min(size, start + 2 * LARGE_BLOCK_SIZE), LOOK):
            window: bytes = self.file.read_at(min(LOOK + 1024, size - at), at)
            found = -1
            while 0 <= (found := window.find(GZIP, found + 1)) < LOOK:
                try:
                    if isal_zlib.decompressobj(31).decompress(window[found : found + 1024], 5) == b"WARC/":
                        return at + found
                except igzip_lib.IsalError:
                    continue
        return size if size <= start + 2 * LARGE_BLOCK_SIZE else None

    def _whole_records(self, first: int, last: int) -> Records | None:
        stream = unpacked(io.BytesIO(self.file.read_at(last - first, first)), "gzip")
        try:
            blocks = list(
                islice(iter(lambda: stream.read(self.parser.reading.block_size), b""), MOST_BLOCKS + 1)
            )
        except Damaged:
            return None
        block = b"".join(blocks)
        bounds, malformed = _kernel.frame_warc(block)
        end = bounds[-1] if len(bounds) else 0
        is_whole = (
            len(blocks) <= MOST_BLOCKS and not malformed and end <= len(block) and not block[end:].strip()
        )
        return Records(self.parser, 0, block, bounds) if is_whole else None
