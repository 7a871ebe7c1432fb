"""Opens a source: unpacks it, and cuts it into blocks of whole lines in UTF-8."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from termsift import _kernel
from termsift.errors import TermsiftError, cause_of
from termsift.reading.compression import SUFFIXES, Damaged, unpacked
from termsift.reading.labels import Labels
from termsift.reading.options import BLOCK_SIZE, LARGEST_RECORD
from termsift.storage.file_system import Entry, Span
from termsift.storage.storage import Storage
from termsift.storage.uris import public

# Undecodable bytes become half a surrogate pair. That is not valid UTF-8, so their record alone is bad.
codecs.register_error("termsift.mark", lambda error: ("\udcff", error.end))


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    name: str  # as messages show it
    format: str
    labels: Labels = None  # given by its folder or by NAME=PATH
    size: int | None = None  # unknown for a pipe
    layout: Any = None  # what its first lines say, for a task that gets only a later split
    # Of an archive: the folder or file in it that is meant, and the class of the folder that it lies in.
    within: str = ""
    folder_class: Labels = None
    modified: float | None = None
    span: Span | None = None  # of Parquet: only the row groups that start in it are meant

    @classmethod
    def of(cls, entry: Entry, format: str, labels: Labels, folder_class: Labels = None) -> "Source":
        name = public(entry.path)
        return cls(entry.path, name, format, labels, entry.size, None, "", folder_class, entry.modified)

    @property
    def entry(self) -> Entry:
        return Entry(self.path, False, self.size, self.modified)

    @property
    def is_seekable_format(self) -> bool:
        return self.format == "parquet" or self.name.lower().endswith(".zip")

    @property
    def compression(self) -> str | None:
        return SUFFIXES.get(self.name[self.name.rfind(".") :].lower())


def has_plain_lines(source: Source, encoding: str) -> bool:
    """Whether any byte 10 in the file ends a line, and the next line can be decoded by itself."""
    stateful = encoding.startswith(("iso2022", "hz", "utf-7"))
    return not (source.compression or is_wide(encoding) or stateful)


def is_wide(encoding: str) -> bool:
    """Whether even ASCII has other bytes in it, as in UTF-16."""
    return not "\n{".encode(encoding).endswith(b"\n{")


def expect(sources: Iterable[Source], storage: Storage) -> None:
    """Lets storage fetch them ahead. Of Parquet only some columns are read, so it is left out where that can be."""
    elsewhere = ((source, storage.at(source.path)) for source in sources)
    storage.expect(
        source.entry
        for source, system in elsewhere
        if not (system.is_local or (system.serves_ranges and source.is_seekable_format))
    )


@contextmanager
def open_source(source: Source, storage: Storage) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
    """Gives the unpacked bytes, and a function that tells how much of the file has been read."""
    with naming_failures(source), storage.at(source.path).reading(source.path) as file:
        stream = unpacked(file, source.compression) if source.compression else file
        yield stream, lambda: (source.size or 0) if file.closed or not file.seekable() else file.tell()


@contextmanager
def naming_failures(source: Source) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise TermsiftError(f"{source.name}: {error}; name the right --encoding") from None
    except Damaged as error:
        raise TermsiftError(
            f"{source.name}: the {source.compression} data is cut off or damaged "
            f"({cause_of(error)}); copy the file again"
        ) from None
    except OSError as error:
        raise TermsiftError(f"cannot read {source.name}: {cause_of(error)}") from None


def utf8_readers(stream: IO[bytes], encoding: str) -> tuple[Callable[[int], bytes], Callable[[int], bytes]]:
    """The stream's `read` and `readline`, for its text in UTF-8."""
    if encoding == "utf-8":
        return stream.read, stream.readline
    text = io.TextIOWrapper(stream, encoding, "termsift.mark", newline="\n")
    return (
        lambda size: text.read(size).encode("utf-8", "surrogatepass"),
        lambda size: text.readline(size).encode("utf-8", "surrogatepass"),
    )


def line_blocks(stream: IO[bytes], encoding: str, scale: int = 1) -> Iterator[tuple[int, bytes | None]]:
    """Yields the number of each block's first line, and the block. None stands for a line past the limit."""
    read, read_line = utf8_readers(stream, encoding)
    line = 1
    while block := read(BLOCK_SIZE * scale):
        last_start = block.rfind(b"\n") + 1
        rest = read_line(LARGEST_RECORD + 1) if last_start < len(block) else b""
        too_large = len(block) - last_start + len(rest) - rest.endswith(b"\n") > LARGEST_RECORD
        block = block[:last_start] if too_large else b"".join([block, rest])
        yield line, block
        line += _kernel.count_newlines(block)
        if too_large:
            yield line, None
            while rest and not rest.endswith(b"\n"):
                yield line, b""  # the line may never end, and its readers need a chance to stop
                rest = read_line(BLOCK_SIZE)
            line += 1


def with_line_feeds(head: bytes) -> bytes:
    """Old Macs end lines with CR, so that a whole file is one line."""
    return head if b"\n" in head.rstrip(b"\n") else head.replace(b"\r", b"\n")


def after_lines(block: bytes, count: int) -> bytes:
    parts = block.split(b"\n", count)
    return parts[-1] if len(parts) > count else b""


def lines_of(block: bytes) -> Iterator[bytes]:
    """Those that are not blank, without their ends."""
    yield from filter(None, map(bytes.strip, io.BytesIO(block.removeprefix(codecs.BOM_UTF8))))


def blocks_of(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Its next `size` bytes, or as many as it has."""
    while size and (block := stream.read(min(size, BLOCK_SIZE))):
        size -= len(block)
        yield block


def skip(stream: IO[bytes], size: int) -> bool:
    """Tells whether it had that many bytes."""
    return (len(stream.read(size)) if size <= BLOCK_SIZE else sum(map(len, blocks_of(stream, size)))) == size


def joined(blocks: Iterator[bytes]) -> IO[bytes]:
    """A stream that reads through some blocks."""
    return io.BufferedReader(_Joined(blocks))


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._current = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (
            not (count := self._current.readinto(buffer)) and (block := next(self._blocks, None)) is not None
        ):
            self._current = io.BytesIO(block)
        return count
