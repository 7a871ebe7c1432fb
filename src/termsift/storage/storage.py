"""Finds the file system of a path, and publishes outputs: whole or not at all."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from termsift.errors import TermsiftError, cause_of
from termsift.storage import site
from termsift.storage.disk import Disk
from termsift.storage.file_system import Draft, Entry, FileSystem
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.hadoop_files import HadoopFiles
from termsift.storage.names import check_replaceable
from termsift.storage.stores.credentials import AZURE, GOOGLE, S3, options_for
from termsift.storage.uris import HDFS, ONLY_HADOOP, folders_above, is_remote, root_of, scheme_of

_current: ContextVar["Storage"] = ContextVar("storage")


class Storage:
    """`settings` gives those of the engine for Hadoop's file systems, and is called once a URI needs them.

    A copy that is sent to a task has the keys of the stores that the driver has used, and no others.
    """

    def __init__(
        self,
        hadoop_command: Sequence[str] | None = None,
        settings: Callable[[], Mapping[str, str]] = site.of_running_spark,
    ) -> None:
        self.hadoop = Hadoop(hadoop_command, settings)
        self._options: dict[str, dict[str, Any]] = {}  # of each bucket
        self._start()

    def _start(self) -> None:
        self._disk, self._hadoop_files, self._lock = Disk(), HadoopFiles(self.hadoop), threading.Lock()
        self._remote: dict[str, FileSystem] = {}

    def __getstate__(self) -> tuple[Hadoop, dict[str, dict[str, Any]]]:
        return self.hadoop, self._options

    def __setstate__(self, state: tuple[Hadoop, dict[str, dict[str, Any]]]) -> None:
        self.hadoop, self._options = state
        self._start()

    @classmethod
    def current(cls) -> "Storage":
        """That of the command that is running, for the small files that its options name."""
        return _current.get(None) or cls()

    @contextmanager
    def as_current(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def at(self, path: str) -> FileSystem:
        if not is_remote(path):
            return self._disk
        with self._lock:
            if (root := root_of(path)) not in self._remote:
                self._remote[root] = self._connected(root, path)
            return self._remote[root]

    def _connected(self, root: str, uri: str) -> FileSystem:
        scheme = scheme_of(root)
        if scheme in ONLY_HADOOP or (scheme in HDFS and not site.has_libhdfs()):
            return self._hadoop_files
        from termsift.storage.stores import connecting  # late, as a local run need not wait for it

        if scheme in HDFS:
            return connecting.hdfs(root, self._hadoop_files)
        if scheme in S3 + GOOGLE + AZURE:
            if root not in self._options:
                # s3:// is not Hadoop's name for S3, so the site's address for s3a:// may be another store's.
                of_site = {} if scheme == "s3" else site.core_site()
                self._options[root] = options_for(root, of_site | self.hadoop.settings)
            return connecting.object_store(root, self._options[root])
        return (
            self._hadoop_files
            if connecting.is_left_to_hadoop(scheme, self.hadoop)
            else connecting.fsspec_store(uri)
        )

    def entries(self, paths: Iterable[str]) -> dict[str, Entry]:
        """See `FileSystem.entries`."""
        systems = self._by_system(paths).items()
        return {
            path: entry
            for system, own in systems
            if len(own) > 1
            for path, entry in system.entries(own).items()
        }

    def above(self, paths: Iterable[str], patterns: Sequence[str]) -> list[str]:
        """The matches of some globs within any folder that leads to one of the paths."""
        one_in_each_folder = {path.rpartition("/")[0]: path for path in paths}.values()
        folders = {folder for path in one_in_each_folder for folder in folders_above(path)}
        systems = self._by_system(sorted(folders, key=lambda each: (each.count("/"), each)))
        return [path for system, own in systems.items() for path in system.within(own, patterns)]

    def identities(self, paths: Iterable[str]) -> dict[str, str]:
        """Two paths get the same if they name one file."""
        systems = self._by_system(paths).items()
        return {
            path: each
            for system, own in systems
            for path, each in zip(own, system.identities(own), strict=True)
        }

    def expect(self, files: Iterable[Entry]) -> None:
        """See `FileSystem.expect`."""
        remote = {file.path: file for file in files if is_remote(file.path)}
        for system, own in self._by_system(remote).items():
            system.expect([remote[path] for path in own])

    def _by_system(self, paths: Iterable[str]) -> dict[FileSystem, list[str]]:
        systems: dict[FileSystem, list[str]] = {}
        for path in paths:
            systems.setdefault(self.at(path), []).append(path)
        return systems

    def read_bytes(self, path: str) -> bytes:
        with self.at(path).reading(path) as file:
            return file.read()

    def check_output(self, output: str, inputs: Iterable[str] = ()) -> None:
        """Called before any work, so that a long run does not end in an error that was plain at its start."""
        alike = [path for path in inputs if is_remote(path) == is_remote(output)]
        self.at(output).check_output(output, alike)

    def check_folder(self, output: str, overwrite: bool) -> None:
        check_replaceable(output, self.at(output).names_in(output), overwrite)

    @contextmanager
    def publish(self, output: str, overwrite: bool = False) -> Iterator[Draft]:
        """Every output is written through this. The draft becomes the output if the block ends without an error."""
        draft = self.at(output).draft(output)
        try:
            yield draft
            draft.commit(overwrite)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise TermsiftError(f"cannot write {output}: {cause_of(error)}") from None
        finally:
            draft.discard()
