"""Lets each worker read a byte range of a large file by itself, so that none waits for another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa

from termsift import _kernel
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, LineChunk, Refused, Stream
from termsift.reading.files import Source, naming_failures
from termsift.reading.options import LARGE_BLOCK_SIZE, LARGEST_RECORD, TOO_LARGE

FIRST_LOOK = 1 << 13  # for the end of a line


@dataclass(frozen=True)
class ByteRange:
    """A chunk of the records that start from byte `start` and before byte `end`."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def head(self, records: int) -> tuple[Chunk, int]:
        raise NotImplementedError("with --limit, a file is read from its start")


def ranges_of(start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    return ((at, min(at + size, end)) for at in range(start, end, size))


def line_ranges(model: LineChunk, source: Source, file: pa.NativeFile, start: int) -> Stream:
    """The chunks from byte `start` on, where a line starts. They are like `model`."""
    lines = Lines(source, file)
    return (
        LineRange(first, last, lines, model)
        for first, last in ranges_of(start, file.size(), model.parser.reading.block_size)
    )


class Lines:
    def __init__(self, source: Source, file: pa.NativeFile) -> None:
        self.source, self.file, self.size = source, file, file.size()
        self._newlines_in = cache(lambda start, end: _kernel.count_newlines(file.read_at(end - start, start)))

    def within(self, start: int, end: int) -> tuple[int, bytes, bool]:
        """The first byte of the lines that start in a range, those lines, and whether a last one was too large."""
        with naming_failures(self.source):
            if (first := self.next_start(start, end)) is None:
                return start, b"", False
            last = self.next_start(end, end + LARGEST_RECORD + 1)
            block = self.file.read_at((last or end) - first, first)
        last_line = block.rfind(b"\n", 0, end - first - 1) + 1
        is_whole = last and len(block) - last_line - block.endswith(b"\n") <= LARGEST_RECORD
        return first, block if is_whole else block[:last_line], not is_whole

    def next_start(self, at: int, before: int) -> int | None:
        """Where the first line from byte `at` on starts, if that is before another byte. The file's end counts."""
        at, look = at - 1, FIRST_LOOK
        while at < before - 1:
            window: bytes = self.file.read_at(min(look, before - 1 - at, self.size - at), at)
            if b"\n" in window or not window:
                return at + window.find(b"\n") + 1
            at, look = at + len(window), min(4 * look, LARGE_BLOCK_SIZE)
        return None

    def lines_before(self, position: int) -> int:
        """They are counted only once a message needs a line's number."""
        with naming_failures(self.source):
            return sum(
                self._newlines_in(start, end) for start, end in ranges_of(0, position, LARGE_BLOCK_SIZE)
            )


@dataclass(frozen=True)
class LineRange(ByteRange):
    lines: Lines
    model: LineChunk

    def parse(self) -> list[Batch]:
        first, block, is_too_large = self.lines.within(self.start, self.end)
        batches = replace(self.model, first=1, block=block).parse() if block else []
        if is_too_large:
            batches += Refused(self.model.parser.problem(block.count(b"\n") + 1, TOO_LARGE)).parse()
        for audit in (batch.audit for batch in batches if batch.audit.problems):
            above = self.lines.lines_before(first)
            audit.problems = [each._replace(number=above + each.number) for each in audit.problems]
        return batches
