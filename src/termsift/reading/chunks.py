"""Records as they were read, before they are parsed."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, ClassVar, Protocol

from termsift.arrays import Array
from termsift.reading.audit import Audit, RecordError
from termsift.reading.batch import Batch, Layout
from termsift.reading.files import after_lines, line_blocks, lines_of, with_line_feeds
from termsift.reading.labels import BadRecord
from termsift.reading.options import TOO_LARGE
from termsift.reading.paths import Record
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
class Parsed:
    """A batch that is made already, and perhaps waits on disk."""

    load: Callable[[], Batch]
    size: int = 0

    @classmethod
    def of(cls, batch: Batch, size: int = 0) -> "Parsed":
        return cls(lambda: batch, size)

    @classmethod
    def telling(cls, audit: Audit) -> "Parsed":
        """It has no documents, and tells a scan what an earlier job found."""
        return cls.of(replace(Batch.of([], audit), layout=Layout()))

    def head(self, records: int) -> tuple[Chunk, int]:
        raise NotImplementedError("--limit is applied before anything is parsed")

    def parse(self) -> list[Batch]:
        return [self.load()]


@dataclass(frozen=True)
class ScannedChunk:
    """A block whose plain records the kernel takes. The record parser reads the others."""

    parser: RecordParser
    first: int  # the number of its first line or item
    block: bytes
    size: int = 0

    def parse(self) -> list[Batch]:
        try:
            batch, declined = self.scan()
        except BadRecord:
            return [self.parse_plainly()]
        if len(declined) == 0:
            return [batch]
        if self.parser.reading.is_ordered:
            return [self.parse_plainly()]
        pieces = (
            (self.first + at, self.block[start:end]) for at, start, end in declined.reshape(-1, 3).tolist()
        )
        return [batch, self.parser.parse(pieces, self.decode)]

    def parse_plainly(self, most: int | None = None) -> Batch:
        """Parses the records without the kernel."""
        return self.parser.parse(enumerate(islice(self.pieces(), most), self.first), self.decode)

    def records(self) -> Iterator[object]:
        """For --record to look into. A bad one is its error."""
        for piece in self.pieces():
            try:
                if (record := self.decode(piece)) is not None:
                    yield record
            except (BadRecord, RecursionError) as error:
                yield BadRecord(error)

    def scan(self) -> tuple[Batch, Array]:
        """The plain records, and the number, start and end of each other."""
        raise NotImplementedError

    def pieces(self) -> Iterator[bytes]:
        raise NotImplementedError

    def decode(self, piece: bytes) -> Record | None:
        raise NotImplementedError


@dataclass(frozen=True)
class LineChunk(ScannedChunk):
    """Whole lines, each a record unless it is blank."""

    HOLDS_RETURNS: ClassVar[bool] = False  # whether a file's only line may have a CR within it

    def head(self, records: int) -> tuple[Chunk, int]:
        lines = io.BytesIO(self.block)
        taken = sum(1 for _ in islice(filter(bytes.strip, lines), records))
        return replace(self, block=self.block[: lines.tell()]), taken

    def pieces(self) -> Iterator[bytes]:
        return io.BytesIO(self.block)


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


def with_sizes(chunks: Stream, position: Callable[[], int], done: int = 0) -> Stream:
    """`position` tells how much of their file has been read."""
    for chunk in chunks:
        before, done = done, position()
        yield replace(chunk, size=done - before)  # type: ignore[type-var]
