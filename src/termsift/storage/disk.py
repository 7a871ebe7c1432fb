"""This machine's files, pipes and devices."""

import glob
import os
import shutil
import stat
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import filterfalse
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.storage.file_system import Draft, Entry, FileSystem, LocalFile, Seekable
from termsift.storage.names import STANDARD_STREAM, TABLE_MARKER, check_replaceable, is_litter
from termsift.storage.swapping import recover, swap

MANY_FILES = 100


def is_stream(output: str) -> bool:
    """Standard output, a named pipe or a device, which is written to and never replaced."""
    is_special = os.path.exists(output) and not (os.path.isfile(output) or os.path.isdir(output))
    return is_special or output in (STANDARD_STREAM, "/dev/stdout") or output.startswith("/dev/fd/")


class Disk(FileSystem):
    is_local = True

    def matching(self, pattern: str) -> list[Entry]:
        if pattern == STANDARD_STREAM:
            return [Entry(pattern, False, None)]
        if os.path.exists(pattern):
            return [_entry(pattern)]
        entries = map(_entry, sorted(glob.glob(os.path.expanduser(pattern), recursive=True)))
        # `**` matches a folder and also all that is in it.
        return [entry for entry in entries if not (entry.is_folder and pattern.endswith("**"))]

    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        return [
            path
            for folder in folders
            for each in patterns
            for path in glob.glob(f"{glob.escape(folder)}/{each}")
        ]

    def entry(self, path: str) -> Entry | None:
        return _entry(path) if os.path.exists(path) else None

    def names_in(self, path: str) -> list[str] | None:
        return _names_in(path)

    def files_in(self, folder: str) -> list[Entry]:
        return [_entry(each.path) for each in os.scandir(folder) if each.is_file()]

    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        return _walk(folder, [], ())

    def table_at(self, folder: str) -> str | None:
        recover(folder)
        return folder if os.path.isfile(f"{folder}/{TABLE_MARKER}") else None

    def identities(self, paths: Sequence[str]) -> list[str]:
        places = [path.rpartition("/") for path in paths]
        sizes = Counter(folder for folder, _, _ in places)
        # One look at a folder's links takes the place of following each of its many files.
        known = {
            folder: _real_folder(folder) for folder, size in sizes.items() if folder and size > MANY_FILES
        }
        return [
            known[folder][0] + name
            if folder in known and name not in known[folder][1]
            else os.path.realpath(path)
            for path, (folder, _, name) in zip(paths, places, strict=True)
        ]

    def version(self, path: str) -> object:
        """A copy can keep a file's time of modification, but not its time of change."""
        status = os.stat(path)
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]:
        piped = path == STANDARD_STREAM
        return open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped)

    def seeking(self, path: str) -> Seekable:
        return LocalFile(path)

    def random_access(self, path: str) -> pa.NativeFile | None:
        return pa.OSFile(os.fsencode(path))

    def read_all(self, paths: Sequence[str], sizes: Sequence[int]) -> Texts:
        return Texts(
            *_kernel.read_files(Texts.of_bytes(list(map(os.fsencode, paths))), np.array(sizes, np.int64))
        )

    def make_folder(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)

    def remove(self, folder: str) -> None:
        shutil.rmtree(folder, ignore_errors=True)

    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        if is_stream(output):
            return
        target = Path(os.path.realpath(output))
        if not target.parent.is_dir():
            raise TermsiftError(f"cannot write {output}: the folder {Path(output).parent} does not exist")
        if not os.access(target.parent, os.W_OK):
            raise TermsiftError(f"cannot write {output}: no permission to write in its folder")
        if (target.parent / TABLE_MARKER).exists():
            raise TermsiftError(f"the output {output} would be inside a count table; choose another place")
        if not target.exists():
            return
        status = target.stat()
        for path in inputs:
            same = os.path.samestat(
                status, os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else os.stat(path)
            )
            if same or (target.is_dir() and target in Path(os.path.realpath(path)).parents):
                raise TermsiftError(
                    f"the output {output} {'is' if same else 'holds'} an input; choose another name"
                )

    def draft(self, output: str) -> Draft:
        return _StreamDraft(output) if is_stream(output) else _DiskDraft(output)

    def deliver(self, folder: Path, place: str) -> bool:
        beside = os.path.dirname(place)
        if not (os.access(place, os.W_OK) and os.access(beside, os.W_OK)):
            return False
        # A killed attempt must leave nothing in the place itself.
        with tempfile.TemporaryDirectory(prefix=".termsift-", dir=beside) as attempt:
            for file in folder.iterdir():
                os.replace(shutil.move(file, attempt), f"{place}/{file.name}")
        return True


class _DiskDraft(Draft):
    """A hidden name beside the output, on the same file system."""

    def __init__(self, output: str) -> None:
        self._output, self._target = output, Path(os.path.realpath(output))
        self._path = self._target.with_name(f".termsift-{os.urandom(6).hex()}")

    def file(self) -> Path:
        self._path.touch()
        return self._with_mode_of_target()

    def folder(self) -> Path:
        self._path.mkdir()
        return self._with_mode_of_target()

    def task_place(self) -> str:
        return str(self.folder())

    def commit(self, overwrite: bool) -> None:
        for path in filter(Path.is_file, [self._path, *self._path.rglob("*")]):
            with open(path, "ab") as file:
                os.fsync(file.fileno())
        if self._path.is_dir():  # something may have appeared during the run
            check_replaceable(self._output, _names_in(self._output), overwrite)
        if self._path.is_dir() and overwrite and self._target.exists():
            swap(self._path, self._target)
        else:
            self._path.replace(self._target)  # for a folder, this fails if another run got there first

    def discard(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
        with suppress(OSError):
            self._path.unlink()

    def _with_mode_of_target(self) -> Path:
        if self._target.exists() and self._target.is_dir() == self._path.is_dir():
            shutil.copymode(self._target, self._path)
        return self._path


class _StreamDraft(Draft):
    """Some formats cannot be written without seeking, so the stream gets a copy of a finished file."""

    def __init__(self, output: str) -> None:
        self._output, self._scratch = output, tempfile.TemporaryDirectory(prefix="termsift-")

    def file(self) -> Path:
        return Path(self._scratch.name, "draft")

    def folder(self) -> Path:
        raise TermsiftError(f"{self._output} is a stream, and cannot take a folder")

    def task_place(self) -> str:
        return str(self.folder())

    def commit(self, overwrite: bool) -> None:
        with open(self.file(), "rb") as whole, open_stream(self._output) as stream:
            shutil.copyfileobj(whole, stream)

    def discard(self) -> None:
        self._scratch.cleanup()


def open_stream(output: str) -> IO[bytes]:
    """Buffered whatever PYTHONUNBUFFERED says: an unbuffered write may take only part of its bytes."""
    if output != STANDARD_STREAM:
        return open(output, "ab")
    sys.stdout.flush()
    return open(sys.stdout.fileno(), "wb", closefd=False)


def _names_in(path: str) -> list[str] | None:
    if not os.path.exists(path):
        return []
    return os.listdir(path) if os.path.isdir(path) else None


def _real_folder(folder: str) -> tuple[str, set[str]]:
    """Its real path, and the names in it that lead elsewhere."""
    links = {each.name for each in os.scandir(folder) if each.is_symlink()}
    return os.path.join(os.path.realpath(folder), ""), links | {"", ".", ".."}


def _entry(path: str) -> Entry:
    status = os.stat(path)
    return Entry(path, stat.S_ISDIR(status.st_mode), status.st_size if stat.S_ISREG(status.st_mode) else None)


def _walk(folder: str, steps: list[str], ancestors: tuple[str, ...]) -> Iterator[tuple[Entry, list[str]]]:
    real = os.path.realpath(folder)
    names = sorted(os.listdir(folder))
    if real in ancestors or TABLE_MARKER in names:
        return
    prefix = os.path.join(folder, "")
    for name in filterfalse(is_litter, names):
        entry = _entry(prefix + name)
        if entry.is_folder:
            yield from _walk(entry.path, [*steps, name], (*ancestors, real))
        elif entry.size is not None:
            yield entry, [*steps, name]
