"""Objects on disk, in files without a name, so that not even a killed run leaves them behind."""

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any

from termsift.errors import TermsiftError, cause_of


class Spill:
    """There are as many files as threads that write at once, so that none waits for another."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._idle: list[_File] = []

    def put(self, item: object) -> Callable[[], Any]:
        """Gives a function that loads the item again."""
        try:
            file = self._take()
            start = file.append(item)
        except OSError as error:
            place = self._folder or tempfile.gettempdir()
            raise TermsiftError(
                f"cannot spill to {place}: {cause_of(error)}; give another --temp-dir or more --memory"
            ) from None
        self._idle.append(file)
        return partial(file.load, start)

    def _take(self) -> "_File":
        try:
            return self._idle.pop()
        except IndexError:
            return _File(self._folder)


class _File:
    def __init__(self, folder: str | None) -> None:
        self._file, self._lock = tempfile.TemporaryFile(dir=folder), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, _close, self._file)

    def append(self, item: object) -> int:
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        return start

    def load(self, start: int) -> Any:
        with self._lock:
            self._file.seek(start)
            return pickle.load(self._file)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk has been reported already
        file.close()
