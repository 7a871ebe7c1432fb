"""Records as they were read, before they are parsed."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, ClassVar, Protocol

from termsift.reading.audit import Audit, RecordError
from termsift.reading.batch import Batch
from termsift.reading.files import after_lines, line_blocks, lines_of, with_line_feeds
from termsift.reading.options import TOO_LARGE
from termsift.reading.records import RecordParser


class Chunk(Protocol):
    """Some records as they were read. A stream is read by one worker at a time, but any parses a chunk."""

    @property
    def size(self) -> int:
        """How much of the input it stands for, for the progress bar."""

    def head(self, records: int) -> tuple["Chunk", int]:
        """Its first records, and how many that is."""

    def parse(self) -> list[Batch]: ...


Stream = Iterator[Chunk]


@dataclass(frozen=True)
class Refused:
    """A record that could not even be read."""

    problem: RecordError
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return self, 1

    def parse(self) -> list[Batch]:
        return [Batch.of([], Audit(1, [self.problem]), [0])]


@dataclass(frozen=True)
class LineChunk:
    """Whole lines, each a record unless it is blank."""

    HOLDS_RETURNS: ClassVar[bool] = False  # whether a file's only line may have a CR within it

    parser: RecordParser
    first_line: int
    block: bytes
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        lines = io.BytesIO(self.block)
        taken = sum(1 for _ in islice(filter(bytes.strip, lines), records))
        return replace(self, block=self.block[: lines.tell()]), taken

    def parse(self) -> list[Batch]:
        raise NotImplementedError


def read_line_chunks(kind: type[LineChunk], stream: IO[bytes], parser: RecordParser) -> Stream:
    reading = parser.reading
    # Among files of mixed formats, --skip-lines is meant for those with a header.
    above = reading.skip_lines if reading.format and not parser.after_byte else 0
    for line, block in line_blocks(stream, reading.encoding):
        if block is None:
            yield Refused(parser.problem(line, TOO_LARGE))
            continue
        if line == 1 and not (parser.after_byte or kind.HOLDS_RETURNS):
            block = with_line_feeds(block)
        if line <= above:
            line, block = above + 1, after_lines(block, above + 1 - line)
        parser.opens_with(lines_of(block))
        yield kind(parser, line, block)
