"""Puts a finished file or folder in the place of an output on HDFS, with nothing but `hadoop fs`.

`-mv` onto a folder that exists moves *into* it, and succeeds. So the new folder first takes the output's
name and is then moved into the output's parent, which fails if that name is taken.
"""

import os
import re
import tempfile
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.storage.file_system import Draft, Entry
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.names import PARTS, check_replaceable, draft_name, taken
from termsift.storage.uris import literal, without_scheme


class HadoopDraft(Draft):
    """A folder beside the output, since a rename cannot cross file systems or encryption zones.

    While an output is replaced, the folder holds the only copy of the old one.
    """

    def __init__(self, hadoop: Hadoop, output: str) -> None:
        self._hadoop, self._output = hadoop, output.rstrip("/")
        self._parent, _, self._name = self._output.rpartition("/")
        token = os.urandom(6).hex()
        self._uri = f"{self._parent}/{draft_name(self._name)}{token}"
        self._place = f"{self._uri}/job-{token}"
        self._scratch = tempfile.TemporaryDirectory(prefix="termsift-")
        self._local = Path(self._scratch.name, PARTS)
        self._holds_old_output = False

    def file(self) -> Path:
        return self._local

    def folder(self) -> Path:
        self._local.mkdir()
        return self._local

    def task_place(self) -> str:
        self._hadoop.run("-mkdir", "-p", f"{self._place}/{PARTS}")
        return f"{self._place}/{PARTS}"

    def job_place(self) -> str:
        return self._place

    def commit(self, overwrite: bool) -> None:
        """If it fails, the output is left as it was."""
        if self._local.exists():
            self._hadoop.run("-mkdir", "-p", self._place)
            self._hadoop.run("-put", str(self._local), self._place)
        new = f"{self._uri}/{self._name}"
        self._hadoop.run("-mv", literal(f"{self._place}/{PARTS}"), new)
        old, names = self._existing()
        if old and not old.is_folder and self._local.is_file():
            self._hadoop.run("-chmod", _octal(old.permissions), literal(new))
            self._replace(new)
            return
        if old:
            check_replaceable(self._output, names if old.is_folder else None, overwrite)
            self._hadoop.run("-chmod", _octal(old.permissions), literal(new))
        if names:
            self._replace(new)
            return
        if old:  # unlike a move, this fails if another job has filled the folder meanwhile
            self._claim("-rmdir", literal(self._output))
        self._move_to_output(new)

    def discard(self) -> None:
        self._scratch.cleanup()
        if not self._holds_old_output:
            self._hadoop.remove_quietly(self._uri)

    def _existing(self) -> tuple[Entry | None, list[str]]:
        """The output, and the names in it."""
        pattern, path = literal(self._output), without_scheme(self._output)
        entries = self._hadoop.entries("-d", pattern, f"{pattern}/*")
        own = next((entry for entry in entries if without_scheme(entry.path) == path), None)
        return own, [os.path.basename(entry.path) for entry in entries if entry is not own]

    def _replace(self, new: str) -> None:
        shelf = f"{self._uri}/old-{self._name}"
        self._hadoop.run("-mkdir", shelf)
        old = f"{shelf}/{self._name}"
        self._holds_old_output = True
        try:
            self._hadoop.run("-mv", literal(self._output), literal(shelf))
            self._move_to_output(new)
        except BaseException as error:  # an interrupt too
            try:
                if self._hadoop.entries("-d", literal(old)):
                    self._move_to_output(old)
            except TermsiftError:
                cause = str(error) or "interrupted"
                raise TermsiftError(f"{cause}; the former output is kept as {old}") from None
            self._holds_old_output = False
            raise
        self._holds_old_output = False

    def _move_to_output(self, folder: str) -> None:
        self._claim("-mv", literal(folder), literal(f"{self._parent}/"))
        # `-mv` looks and then renames. A job that commits between the two gets our folder inside its own.
        nested = literal(f"{self._output}/{self._name}")
        if any(entry.is_folder for entry in self._hadoop.entries("-d", nested)):
            self._hadoop.run("-mv", nested, folder)
            raise taken(self._output)

    def _claim(self, *command: str) -> None:
        try:
            self._hadoop.run(*command)
        except TermsiftError as error:
            raise taken(self._output) if re.search("File exists|not empty", str(error)) else error from None


def _octal(permissions: str) -> str:
    """From `drwxr-x---` to `750`."""
    return f"{int(''.join('0' if letter in '-T' else '1' for letter in permissions[1:10]), 2):03o}"
