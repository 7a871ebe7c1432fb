"""Whatever `hadoop fs` reaches."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import IO

from termsift.errors import TermsiftError
from termsift.storage.file_system import Draft, Entry, FileSystem
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.hadoop_draft import HadoopDraft
from termsift.storage.names import TABLE_MARKER, is_litter
from termsift.storage.uris import host_of, literal, root_of, without_scheme

MOST_FOLDERS = 300  # their names go on one command line
COPY_SIZE = 1 << 20


class HadoopFiles(FileSystem):
    seekable = False

    def __init__(self, hadoop: Hadoop) -> None:
        self._hadoop = hadoop

    def matching(self, pattern: str) -> list[Entry]:
        return self._hadoop.entries("-d", pattern) or self._hadoop.entries("-d", literal(pattern))

    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        globs = [f"{literal(folder)}/{each}" for folder in folders[:MOST_FOLDERS] for each in patterns]
        return [entry.path for entry in self._hadoop.entries("-d", *globs)]

    def entry(self, path: str) -> Entry | None:
        return next(iter(self._hadoop.entries("-d", literal(path))), None)

    def names_in(self, path: str) -> list[str] | None:
        paths = [without_scheme(entry.path) for entry in self._hadoop.entries(literal(path))]
        return None if paths == [without_scheme(path)] else list(map(os.path.basename, paths))

    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        entries = self._hadoop.entries("-R", literal(folder))
        tables = tuple(
            entry.path.removesuffix(TABLE_MARKER)
            for entry in entries
            if entry.path.endswith(f"/{TABLE_MARKER}")
        )
        for entry in entries:
            steps = os.path.relpath(without_scheme(entry.path), without_scheme(folder)).split("/")
            if not (entry.is_folder or any(map(is_litter, steps)) or entry.path.startswith(tables)):
                yield entry, steps

    def is_table(self, folder: str) -> bool:
        return self.entry(f"{folder}/{TABLE_MARKER}") is not None

    def identities(self, paths: Sequence[str]) -> list[str]:
        """`hdfs:///f` may be `hdfs://host/f`. Hadoop is asked only where two URIs differ in nothing else."""
        spellings = Counter(map(without_scheme, set(paths)))

        @cache
        def host(root: str) -> str:
            return self._hadoop.run("-df", f"{root}/").decode().splitlines()[-1].split()[0]

        return [
            host(root_of(path)) + without_scheme(path) if spellings[without_scheme(path)] > 1 else path
            for path in paths
        ]

    def version(self, path: str) -> object:
        return self._hadoop.run("-stat", "%b %Y", literal(path))

    def reading(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self._hadoop.stream("-cat", literal(path))

    @contextmanager
    def fetched(self, path: str) -> Iterator[str]:
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            with self.reading(path) as stream, open(f"{folder}/copy", "wb") as copy:
                shutil.copyfileobj(stream, copy)
            yield copy.name

    def fetch_all(
        self, paths: Sequence[str], sizes: Sequence[int], folder: str
    ) -> Generator[None, None, list[str] | None]:
        copies = [f"{folder}/{index}" for index in range(len(sizes))]
        with self._hadoop.stream("-cat", *map(literal, paths)) as stream:
            for copy, size in zip(copies, sizes, strict=True):
                with open(copy, "wb") as file:
                    while block := stream.read(min(size - file.tell(), COPY_SIZE)):
                        file.write(block)
                        yield None
            is_longer = bool(stream.read(1))
        return None if is_longer or list(map(os.path.getsize, copies)) != list(sizes) else copies

    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        near = (path for path in inputs if len({host_of(path), host_of(output)} - {""}) < 2)
        if any(f"{without_scheme(path)}/".startswith(f"{without_scheme(output)}/") for path in near):
            raise TermsiftError(f"the output {output} is or holds an input; choose another name")

    def draft(self, output: str) -> Draft:
        return HadoopDraft(self._hadoop, output)
