"""Finds the file system of a path, and publishes outputs: whole or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from termsift.errors import TermsiftError, cause_of
from termsift.storage.disk import Disk
from termsift.storage.file_system import Draft, FileSystem
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.hadoop_files import HadoopFiles
from termsift.storage.names import check_replaceable
from termsift.storage.uris import folders_above, is_remote


class Storage:
    def __init__(self, hadoop: Hadoop | None = None) -> None:
        self.hadoop = hadoop or Hadoop()
        self._disk, self._hadoop_files = Disk(), HadoopFiles(self.hadoop)

    def at(self, path: str) -> FileSystem:
        return self._hadoop_files if is_remote(path) else self._disk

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

    def _by_system(self, paths: Iterable[str]) -> dict[FileSystem, list[str]]:
        systems: dict[FileSystem, list[str]] = {}
        for path in paths:
            systems.setdefault(self.at(path), []).append(path)
        return systems

    def check_output(self, output: str, inputs: Iterable[str] = ()) -> None:
        """Called before any work, so that a long run does not end in an error that was plain at its start."""
        system = self.at(output)
        system.check_output(output, [path for path in inputs if self.at(path) is system])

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
