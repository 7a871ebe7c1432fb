"""The shares of an input that a task reads by itself."""

import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, Protocol

from termsift.errors import TermsiftError
from termsift.reading.chunks import Stream
from termsift.reading.files import Source, blocks_of, joined, naming_failures
from termsift.reading.options import BLOCK_SIZE
from termsift.storage.hadoop_files import cut_into_files
from termsift.storage.names import changed
from termsift.storage.storage import Storage

LIKELY_REST = 1 << 16  # of the line that is under way at the end of a range


class Reader(Protocol):
    """What a job's plan knows about its kind of input."""

    @property
    def storage(self) -> Storage: ...

    def batches(self, sources: Sequence[Source]) -> Iterator[Any]: ...

    def split_batches(self, stream: IO[bytes], source: Source, start: int) -> Iterator[Any]:
        """Parses the lines of a split that starts at byte `start` of its file."""


@dataclass(frozen=True)
class Files:
    """Files that cannot be split or are too small for a task each, or some row groups of one."""

    sources: list[Source]

    def batches(self, reader: Reader) -> Iterator[Any]:
        for source in self.sources:
            _require_on_node(source, reader.storage)
        yield from reader.batches(self.sources)
        if self.sources[0].span:
            _require_unchanged(self.sources[0], reader.storage)


@dataclass(frozen=True)
class Bundle:
    """Local files that were sent as one, end to end."""

    sources: list[Source]
    path: str

    def batches(self, reader: Reader) -> Iterator[Any]:
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            with reader.storage.at(self.path).reading(self.path) as stream:
                paths = cut_into_files(stream, [source.size or 0 for source in self.sources], folder)
            if paths is None:
                raise _not_the_same(f"{self.sources[0].name} or a file near it")
            yield from reader.batches(
                [replace(each, path=path) for each, path in zip(self.sources, paths, strict=True)]
            )


@dataclass(frozen=True)
class FileRange:
    """The lines of a file that start after byte `start` and up to byte `end`, as in a Hadoop split."""

    source: Source
    start: int
    end: int

    def batches(self, reader: Reader) -> Iterator[Any]:
        source, storage = self.source, reader.storage
        _require_on_node(source, storage)
        with naming_failures(source):
            whole = storage.at(source.path).seeking(source.path)
            with whole.open([(self.start, self.end + LIKELY_REST)]) as file:
                yield from reader.split_batches(joined(self._lines(file)), source, self.start)
        _require_unchanged(source, storage)

    def _lines(self, file: IO[bytes]) -> Iterator[bytes]:
        file.seek(self.start)
        for _ in _rest_of_line(file) if self.start else ():
            pass
        if file.tell() <= self.end:
            yield from blocks_of(file, self.end - file.tell())
            yield from _rest_of_line(file)


@dataclass(frozen=True)
class Spool:
    """Batches that the driver had to parse itself."""

    path: str

    def batches(self, reader: Reader) -> Iterator[Any]:
        return spooled(self.path, reader.storage)


@dataclass(frozen=True)
class Parts:
    """Some of those that an earlier job prepared."""

    parts: Sequence[Callable[[], Stream]]

    def batches(self, reader: Reader) -> Iterator[Any]:
        return (batch for part in self.parts for chunk in part() for batch in chunk.parse())


Task = Files | Bundle | FileRange | Spool | Parts


def spooled(path: str, storage: Storage) -> Iterator[Any]:
    """The pickles in a file that this run wrote, up to a None."""
    with storage.at(path).reading(path) as stream:
        while batch := pickle.load(stream):
            yield batch


def _rest_of_line(file: IO[bytes]) -> Iterator[bytes]:
    while piece := file.readline(BLOCK_SIZE):
        yield piece
        if piece.endswith(b"\n"):
            return


def _require_on_node(source: Source, storage: Storage) -> None:
    """A node with a disk of its own may have another file at the same path, or none."""
    system = storage.at(source.path)
    if system.is_local and ((entry := system.entry(source.path)) is None or entry.size != source.size):
        raise _not_the_same(source.name)


def _require_unchanged(source: Source, storage: Storage) -> None:
    """Each task reads one version of a remote file. This shows that all its tasks read the same."""
    if (system := storage.at(source.path)).is_local:
        return
    entry = system.entry(source.path)
    # A listing may give a finer time than a look at one file does.
    moved = abs(entry.modified - source.modified) if entry and entry.modified and source.modified else 0
    if entry is None or entry.size != source.size or moved >= 1:
        raise changed(source.name)


def _not_the_same(name: str) -> TermsiftError:
    return TermsiftError(
        f"a task does not see {name} as the driver did; "
        "it must stay unchanged during the run, on a disk that all nodes share or at a URI"
    )
