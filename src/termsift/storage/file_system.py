"""What every file system can do. A new kind implements these classes, and `Storage.at` picks it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from termsift.arrays import Texts

Span = tuple[int, int]  # the first byte, and the one after the last


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int | None  # unknown for a pipe
    modified: float | None = None  # where all nodes see the same time
    owner: str = ""
    permissions: str = ""


class Seekable(ABC):
    """One version of a file, which any number of readers may jump around in."""

    size: int

    @abstractmethod
    def open(self, spans: Sequence[Span] = ()) -> IO[bytes]:
        """Each of the `spans` is about to be read from its start, so it may be fetched ahead."""

    def for_arrow(self, spans: Sequence[Span] = ()) -> Any:
        """The same, in the form that Arrow reads fastest."""
        return self.open(spans)


class LocalFile(Seekable):
    def __init__(self, path: str, keeper: object = None) -> None:
        self.size, self._path = Path(path).stat().st_size, path
        # A copy's temporary folder, which goes when this object does. An open file outlives it.
        self._keeper = keeper

    def open(self, spans: Sequence[Span] = ()) -> IO[bytes]:
        return open(self._path, "rb")

    def for_arrow(self, spans: Sequence[Span] = ()) -> pa.NativeFile:
        return pa.OSFile(bytes(Path(self._path)))


class Draft(ABC):
    """An output in the making, which nobody sees before `commit`. One of the first four fills it."""

    @abstractmethod
    def file(self) -> Path:
        """The local file to write."""

    @abstractmethod
    def folder(self) -> Path:
        """The local folder to fill."""

    @abstractmethod
    def task_place(self) -> str:
        """The folder that a cluster's tasks `deliver` their files to."""

    def job_place(self) -> str | None:
        """Where a Hadoop job can have its output folder, with the files in its `PARTS`, if anywhere."""
        return None

    @abstractmethod
    def commit(self, overwrite: bool) -> None:
        """A file replaces any other. A folder replaces only an empty one, unless `overwrite`."""

    @abstractmethod
    def discard(self) -> None:
        """Removes what is left, after a commit or without one."""


class FileSystem(ABC):
    is_local = False  # if so, a cluster's nodes may have other files at its paths, or none
    is_hadoops = False  # whether Hadoop and Spark are sure to read it themselves
    serves_ranges = True  # whether a look into the middle of a file is cheap

    @abstractmethod
    def matching(self, pattern: str) -> list[Entry]:
        """A path that exists, or else the matches of a glob."""

    @abstractmethod
    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        """The paths that match any of some globs within any of some folders."""

    @abstractmethod
    def entry(self, path: str) -> Entry | None: ...

    def entries(self, paths: Sequence[str]) -> dict[str, Entry]:
        """Of those that exist, where asking for many at once is quicker than `entry`. Some may be left out."""
        return {}

    @abstractmethod
    def names_in(self, path: str) -> list[str] | None:
        """None for a file, and no names for what does not exist."""

    @abstractmethod
    def files_in(self, folder: str) -> list[Entry]:
        """Those directly in it."""

    @abstractmethod
    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        """Each file below a folder with the names that lead to it, leaving out litter and count tables."""

    @abstractmethod
    def table_at(self, folder: str) -> str | None:
        """Where the files of the count table of that name are, if there is one."""

    @abstractmethod
    def identities(self, paths: Sequence[str]) -> list[str]:
        """Those of two paths are equal if they name one file."""

    @abstractmethod
    def version(self, path: str) -> object:
        """It changes whenever the file does."""

    def expect(self, files: Sequence[Entry]) -> None:  # noqa: B027
        """These are about to be read once each, in about this order, so they may be fetched ahead or together."""

    @abstractmethod
    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def seeking(self, path: str) -> Seekable: ...

    def random_access(self, path: str) -> pa.NativeFile | None:
        """A file that threads may read small ranges of side by side, where that is quicker than one stream."""
        return None

    def read_all(self, paths: Sequence[str], sizes: Sequence[int]) -> Texts:
        """The contents of as many of the first files as can be read together, if they still have these sizes."""
        return Texts.of([])

    def make_folder(self, folder: str) -> None:  # noqa: B027
        """Where a folder must exist before anything is written in it."""

    @abstractmethod
    def remove(self, folder: str) -> None:
        """Of termsift's own. It never fails, since that would hide the error that ended a run."""

    @abstractmethod
    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        """Refuses an output that cannot be written, or that is or holds one of some paths on this file system."""

    @abstractmethod
    def draft(self, output: str) -> Draft: ...

    @abstractmethod
    def deliver(self, folder: Path, place: str) -> bool:
        """Puts a task's files in a draft's `task_place`, each whole, unless that is out of this machine's reach.

        Two attempts at one task deliver the same bytes.
        """
