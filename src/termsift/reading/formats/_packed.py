"""Crawlers gzip each WARC record by itself, so workers can unpack the ranges of one file side by side.

Where a range's first record starts is a guess. It is known to be right once the range before has ended just there.
"""

import io
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
from isal import igzip_lib, isal_zlib

from termsift import _kernel
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk
from termsift.reading.compression import Damaged, unpacked
from termsift.reading.files import Source, naming_failures
from termsift.reading.formats._records import Records, is_padding
from termsift.reading.ranges import ByteRange, ranges_of
from termsift.reading.records import RecordParser

GZIP = b"\x1f\x8b\x08"
# The start of a record is sought so much at a time, and so far. So many bytes unpack to its first word.
LOOK, FARTHEST, PROBE = 1 << 16, 8 << 20, 1 << 10
MOST_BLOCKS = 8  # that one range may unpack to


class Progress(NamedTuple):
    """How far the file has been read without a gap."""

    offset: int
    next_record: int


class PackedFile:
    def __init__(self, source: Source, parser: RecordParser, file: pa.NativeFile) -> None:
        self.source, self.guessed_wrong = source, False
        self._parser, self._file, self._size = parser, file, int(file.size())

    def ranges(self) -> Generator[Chunk, None, Progress]:
        """Up to the first that is not whole records. The rest is for one reader."""
        before: Future[Progress] = Future()
        before.set_result(Progress(0, 1))
        for start, end in ranges_of(0, self._size, self._parser.reading.block_size // 2):
            if self.guessed_wrong:
                break
            after: Future[Progress] = Future()
            yield PackedRange(start, end, self, before, after)
            before = after
        return before.result()

    def next_record(self, start: int) -> int | None:
        for at in range(start, min(self._size, start + FARTHEST), LOOK):
            window: bytes = self._file.read_at(min(LOOK + PROBE, self._size - at), at)
            found = -1
            while 0 <= (found := window.find(GZIP, found + 1)) < LOOK:
                with suppress(igzip_lib.IsalError):
                    if isal_zlib.decompressobj(31).decompress(window[found : found + PROBE], 5) == b"WARC/":
                        return at + found
        return self._size if self._size <= start + FARTHEST else None

    def records(self, first: int, last: int) -> Records | None:
        """Those between two bytes, if they are whole."""
        stream = unpacked(io.BytesIO(self._file.read_at(last - first, first)), "gzip")
        try:
            blocks = list(
                islice(iter(lambda: stream.read(self._parser.reading.block_size), b""), MOST_BLOCKS + 1)
            )
        except Damaged:
            return None
        block = b"".join(blocks)
        bounds, malformed = _kernel.frame_warc(block)
        end = bounds[-1] if len(bounds) else 0
        if len(blocks) > MOST_BLOCKS or malformed or end > len(block) or not is_padding(block[end:]):
            return None
        return Records(self._parser, 0, block, bounds)


@dataclass(frozen=True)
class PackedRange(ByteRange):
    file: PackedFile
    before: Future[Progress]
    after: Future[Progress]

    def parse(self) -> list[Batch]:
        try:
            with naming_failures(self.file.source):
                records = self._confirmed()
        finally:
            if not self.after.done():  # the next range waits for it
                self.file.guessed_wrong = True
                self.after.set_result(self.before.result())
        return records.parse() if records else []

    def _confirmed(self) -> Records | None:
        first, last = self.file.next_record(self.start), self.file.next_record(self.end)
        if first is None or last is None or (records := self.file.records(first, last)) is None:
            return None
        if first != (reached := self.before.result()).offset:
            return None
        records = replace(records, first=reached.next_record).announced()
        self.after.set_result(Progress(last, reached.next_record + len(records.bounds) // 2))
        return records
