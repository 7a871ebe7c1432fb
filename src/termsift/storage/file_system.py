"""What every file system can do. A new kind implements these two classes, and `Storage.at` picks it."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa

from termsift.arrays import Texts


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int | None  # unknown for a pipe
    owner: str = ""
    permissions: str = ""


class Draft(ABC):
    """An output in the making, which nobody sees before `commit`. One of the first three fills it."""

    @abstractmethod
    def file(self) -> Path:
        """The local file to write."""

    @abstractmethod
    def folder(self) -> Path:
        """The local folder to fill."""

    @abstractmethod
    def job_place(self) -> str | None:
        """Where a cluster's job can write its `PARTS` directly, if anywhere."""

    @abstractmethod
    def commit(self, overwrite: bool) -> None:
        """A file replaces any other. A folder replaces only an empty one, unless `overwrite`."""

    @abstractmethod
    def discard(self) -> None:
        """Removes what is left, after a commit or without one."""


class FileSystem(ABC):
    seekable: bool  # whether `open` takes its paths, so that a look into a file is cheap

    @abstractmethod
    def matching(self, pattern: str) -> list[Entry]:
        """A path that exists, or else the matches of a glob."""

    @abstractmethod
    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        """The paths that match any of some globs within any of some folders."""

    @abstractmethod
    def entry(self, path: str) -> Entry | None: ...

    @abstractmethod
    def names_in(self, path: str) -> list[str] | None:
        """None for a file, and no names for what does not exist."""

    @abstractmethod
    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        """Each file below a folder with the names that lead to it, leaving out litter and count tables."""

    @abstractmethod
    def is_table(self, folder: str) -> bool: ...

    @abstractmethod
    def identities(self, paths: Sequence[str]) -> list[str]:
        """Those of two paths are equal if they name one file."""

    @abstractmethod
    def version(self, path: str) -> object:
        """It changes whenever the file does."""

    @abstractmethod
    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def random_access(self, path: str) -> pa.NativeFile | None:
        """A file that threads may read ranges of side by side, where that can be."""
        return None

    def read_all(self, paths: Sequence[str], sizes: Sequence[int]) -> Texts:
        """The contents of as many of the first files as can be read together, if they still have these sizes."""
        return Texts.of([])

    @abstractmethod
    def fetched(self, path: str) -> AbstractContextManager[str]:
        """A local path with the file's content."""

    @abstractmethod
    def fetch_all(
        self, paths: Sequence[str], sizes: Sequence[int], folder: str
    ) -> Generator[None, None, list[str] | None]:
        """Local paths for files of these sizes, or None if they have others. It yields signs of life meanwhile.

        One path may hold all the files, end to end. Any copies go to `folder`.
        """

    @abstractmethod
    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        """Refuses an output that cannot be written, or that is or holds one of some paths on this file system."""

    @abstractmethod
    def draft(self, output: str) -> Draft: ...
