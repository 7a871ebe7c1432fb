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
    lines = _Lines(model, source, file)
    return (
        LineRange(first, last, lines)
        for first, last in ranges_of(start, file.size(), model.parser.reading.block_size)
    )


class _Lines:
    def __init__(self, model: LineChunk, source: Source, file: pa.NativeFile) -> None:
        self.model, self.source, self.file, self.size = model, source, file, file.size()
        self._newlines_in = cache(lambda start, end: _kernel.count_newlines(file.read_at(end - start, start)))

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
        return sum(self._newlines_in(start, end) for start, end in ranges_of(0, position, LARGE_BLOCK_SIZE))


@dataclass(frozen=True)
class LineRange(ByteRange):
    lines: _Lines

    def parse(self) -> list[Batch]:
        lines, model = self.lines, self.lines.model
        with naming_failures(lines.source):
            if (first := lines.next_start(self.start, self.end)) is None:
                return []
            last = lines.next_start(self.end, self.end + LARGEST_RECORD + 1)
            block = lines.file.read_at((last or self.end) - first, first)
            last_line = block.rfind(b"\n", 0, self.end - first - 1) + 1
            if last and len(block) - last_line - block.endswith(b"\n") <= LARGEST_RECORD:
                batches = replace(model, first=1, block=block).parse()
            else:
                too_large = Refused(model.parser.problem(block.count(b"\n", 0, last_line) + 1, TOO_LARGE))
                batches = replace(model, first=1, block=block[:last_line]).parse() + too_large.parse()
            for audit in (batch.audit for batch in batches if batch.audit.problems):
                above = lines.lines_before(first)
                audit.problems = [each._replace(number=above + each.number) for each in audit.problems]
        return batches
