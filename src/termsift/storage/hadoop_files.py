"""Whatever `hadoop fs` reaches. It serves no ranges, and each call takes a second, so files come many to a call."""

import io
import os
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

from termsift.errors import TransientError
from termsift.storage.file_system import Draft, Entry, FileSystem, LocalFile, Seekable
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.hadoop_draft import HadoopDraft
from termsift.storage.listings import MOST_FOLDERS, files_below, refuse_inputs_within
from termsift.storage.names import TABLE_MARKER
from termsift.storage.uris import literal, root_of, without_scheme

MOST_FILES = 2000  # their names go on one command line
MOST_BYTES = 1 << 30  # that one call copies to this machine's disk
COPY_SIZE = 1 << 20


class HadoopFiles(FileSystem):
    is_hadoops, serves_ranges = True, False

    def __init__(self, hadoop: Hadoop) -> None:
        self.hadoop = hadoop
        self._expected: dict[str, _Batch] = {}

    def matching(self, pattern: str) -> list[Entry]:
        return self.hadoop.entries("-d", pattern) or self.hadoop.entries("-d", literal(pattern))

    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        globs = [f"{literal(folder)}/{each}" for folder in folders[:MOST_FOLDERS] for each in patterns]
        return [entry.path for entry in self.hadoop.entries("-d", *globs)]

    def entry(self, path: str) -> Entry | None:
        return next(iter(self.hadoop.entries("-d", literal(path))), None)

    def entries(self, paths: Sequence[str]) -> dict[str, Entry]:
        calls = (
            map(literal, paths[start : start + MOST_FILES]) for start in range(0, len(paths), MOST_FILES)
        )
        return {entry.path: entry for call in calls for entry in self.hadoop.entries("-d", *call)}

    def names_in(self, path: str) -> list[str] | None:
        paths = [without_scheme(entry.path) for entry in self.hadoop.entries(literal(path))]
        return None if paths == [without_scheme(path)] else list(map(os.path.basename, paths))

    def files_in(self, folder: str) -> list[Entry]:
        return [entry for entry in self.hadoop.entries(literal(folder)) if not entry.is_folder]

    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        return files_below(folder, self.hadoop.entries("-R", literal(folder)))

    def table_at(self, folder: str) -> str | None:
        return folder if self.entry(f"{folder}/{TABLE_MARKER}") else None

    def identities(self, paths: Sequence[str]) -> list[str]:
        """`hdfs:///f` may be `hdfs://host/f`. Hadoop is asked only where two URIs differ in nothing else."""
        spellings, in_full = Counter(map(without_scheme, set(paths))), cache(self.hadoop.root_of)
        return [
            in_full(root_of(path)) + without_scheme(path) if spellings[without_scheme(path)] > 1 else path
            for path in paths
        ]

    def version(self, path: str) -> object:
        return self.hadoop.run("-stat", "%b %Y", literal(path))

    def expect(self, files: Sequence[Entry]) -> None:
        batch = _Batch(self.hadoop)
        for file in files:
            if len(batch.sizes) == MOST_FILES or batch.size + (file.size or 0) > MOST_BYTES:
                batch = _Batch(self.hadoop)
            batch.add(file)
            self._expected[file.path] = batch

    @contextmanager
    def reading(self, path: str) -> Iterator[IO[bytes]]:
        batch = self._expected.pop(path, None)
        if batch and len(batch.sizes) > 1:
            with batch.taken(path).open() as file:
                yield file
        else:
            with self.hadoop.stream("-cat", literal(path)) as stream:
                yield io.BufferedReader(_Measured(stream, path, batch.size)) if batch else stream

    def seeking(self, path: str) -> Seekable:
        if batch := self._expected.pop(path, None):
            return batch.taken(path)
        folder = tempfile.TemporaryDirectory(prefix="termsift-")
        self.hadoop.run("-get", literal(path), Path(folder.name, "copy").as_uri())
        return LocalFile(f"{folder.name}/copy", folder)

    def remove(self, folder: str) -> None:
        self.hadoop.remove_quietly(folder)

    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        refuse_inputs_within(output, inputs)

    def draft(self, output: str) -> Draft:
        return HadoopDraft(self.hadoop, output)

    def deliver(self, folder: Path, place: str) -> bool:
        attempt = f"{os.path.dirname(place)}/attempt-{os.urandom(6).hex()}"
        self.hadoop.run("-put", str(folder), attempt)
        self.hadoop.run("-mv", f"{literal(attempt)}/*", place, harmless="File exists")
        return True


class _Batch:
    """Files that one call copies, once the first of them is wanted. The copies go when all have been used."""

    def __init__(self, hadoop: Hadoop) -> None:
        self.sizes: dict[str, int] = {}
        self.size, self._hadoop, self._lock = 0, hadoop, threading.Lock()
        self._copies: dict[str, LocalFile] = {}

    def add(self, file: Entry) -> None:
        self.sizes[file.path] = file.size or 0
        self.size = self.size + self.sizes[file.path]

    def taken(self, path: str) -> LocalFile:
        with self._lock:
            if path not in self._copies:
                self._copy()
            return self._copies.pop(path)

    def _copy(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="termsift-")
        with self._hadoop.stream("-cat", *map(literal, self.sizes)) as stream:
            copies = cut_into_files(stream, list(self.sizes.values()), folder.name)
        if copies is None:
            raise _other_size(f"{next(iter(self.sizes))} or a file near it")
        self._copies = {path: LocalFile(copy, folder) for path, copy in zip(self.sizes, copies, strict=True)}


def cut_into_files(stream: IO[bytes], sizes: Sequence[int], folder: str) -> list[str] | None:
    """Their paths, or None if the stream has more or fewer bytes than these files."""
    paths = [f"{folder}/{index}" for index in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        with open(path, "wb") as file:
            while block := stream.read(min(size - file.tell(), COPY_SIZE)):
                file.write(block)
    return None if stream.read(1) or list(map(os.path.getsize, paths)) != list(sizes) else paths


class _Measured(io.RawIOBase):
    """A stream that must have `size` bytes."""

    def __init__(self, stream: Any, path: str, size: int) -> None:
        self._stream, self._path, self._left = stream, path, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left -= (count := int(self._stream.readinto(buffer)))
        if self._left < 0 or (count == 0 and self._left):
            raise _other_size(self._path)
        return count


def _other_size(name: str) -> TransientError:
    return TransientError(
        f"`hadoop fs` did not give {name} at the size that it listed; "
        "the file changed, its reading broke off, or Hadoop logs to standard output"
    )
