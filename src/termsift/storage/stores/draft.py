"""Publishes a file or a folder on a store, where only one object at a time can appear.

A folder is gathered under a hidden name. Then one small object, `PENDING`, points to it from the output, and from
that moment termsift reads the new table. The files are copied into place, the marker last, and the pointer goes.
"""

import os
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.storage.file_system import Draft, Entry
from termsift.storage.listings import name_of
from termsift.storage.names import PENDING, RESULTS_MARKER, TABLE_MARKER, check_replaceable, draft_name, taken
from termsift.storage.stores.claims import claimed
from termsift.storage.stores.requests import Requests
from termsift.storage.uris import public

MARKERS = (TABLE_MARKER, RESULTS_MARKER)


class StoreDraft(Draft):
    def __init__(self, requests: Requests, output: str) -> None:
        self._requests, self._output = requests, output.rstrip("/")
        parent, _, name = self._output.rpartition("/")
        self._uri = f"{parent}/{draft_name(name)}{os.urandom(6).hex()}"
        self._before = self._present()
        self._is_on_store = self._is_pointed_to = False

    def require_writable(self) -> None:
        try:
            self._requests.write(self._uri, b"")
        except TermsiftError as error:
            raise type(error)(str(error).replace(public(self._uri), self._output)) from None
        with suppress(TermsiftError):
            self._requests.delete([self._uri])

    def file(self) -> Path:
        return Path(self._scratch.name, "draft")

    def folder(self) -> Path:
        self.file().mkdir()
        return self.file()

    def task_place(self) -> str:
        self._is_on_store = True
        return self._uri

    def commit(self, overwrite: bool) -> None:
        if self.file().is_dir():
            self._requests.upload_folder(self.file(), self.task_place())
        with claimed(self._requests, self._output, self._uri):
            if self._present() != self._before:
                raise taken(self._output)
            if self._is_on_store:
                self._replace_folder(overwrite)
            else:
                self._requests.upload(self.file(), self._output)

    def discard(self) -> None:
        self._scratch.cleanup()
        if self._is_on_store and not self._is_pointed_to:
            with suppress(TermsiftError):  # it must not hide the error that ended the run
                self._requests.delete([self._uri], is_folder=True)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="termsift-")

    def _present(self) -> list[Entry]:
        """The output if it is a file, or else what it holds."""
        entry = self._requests.entry(self._output)
        if entry and entry.is_folder:
            return sorted(self._requests.listings([self._output], False))
        return [entry] if entry else []

    def _replace_folder(self, overwrite: bool) -> None:
        requests, old = self._requests, set(map(name_of, self._before))
        if PENDING not in old:
            is_file = [entry.path for entry in self._before] == [self._output]
            check_replaceable(self._output, None if is_file else sorted(old), overwrite)
        new = set(map(name_of, requests.listings([self._uri], False)))
        self._is_pointed_to = True
        try:
            requests.write(f"{self._output}/{PENDING}", os.path.basename(self._uri).encode())
            self._delete(old.intersection(MARKERS))
            self._delete(old - new - {PENDING, *MARKERS})
            requests.copy(sorted(new.difference(MARKERS)), self._uri, self._output)
            requests.copy(sorted(new.intersection(MARKERS)), self._uri, self._output)
        except BaseException:  # an interrupt too
            if not old:  # otherwise the old files are gone, and the draft is the only whole version
                with suppress(TermsiftError):
                    self._delete(new)
                    self._stop_pointing()
            raise
        self._stop_pointing()

    def _stop_pointing(self) -> None:
        self._delete({PENDING})
        self._is_pointed_to = False

    def _delete(self, names: set[str]) -> None:
        self._requests.delete([f"{self._output}/{name}" for name in sorted(names)])
