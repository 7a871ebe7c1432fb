"""Opens the files that come after the one being read, so that no worker waits for a first request."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import IO

from termsift.storage.file_system import Entry
from termsift.storage.stores.remote_file import BLOCK, BLOCKS_AHEAD
from termsift.threads import Background

MOST_FILES, MOST_BYTES = 32, BLOCK * BLOCKS_AHEAD


class FilesAhead:
    def __init__(self, open_file: Callable[[str], IO[bytes]], background: Background) -> None:
        self._open, self._background, self._lock = open_file, background, threading.Lock()
        self._expected: dict[str, tuple[Sequence[Entry], int]] = {}
        self._started: dict[str, Future[IO[bytes]]] = {}

    def expect(self, files: Sequence[Entry]) -> None:
        self._expected |= {file.path: (files, index) for index, file in enumerate(files)}

    def take(self, path: str) -> IO[bytes] | None:
        """The open file, if it was expected."""
        with self._lock:
            if path not in self._expected:
                return None
            files, index = self._expected[path]
            room = MOST_BYTES + min(MOST_BYTES, files[index].size or 0)
            for file in files[index : index + MOST_FILES]:
                if file.path in self._expected and file.path not in self._started:
                    self._started[file.path] = self._background.start(partial(self._open, file.path))
                if (room := room - (file.size or 0)) <= 0 and file.path != path:
                    break
            del self._expected[path]
            started = self._started.pop(path)
        return started.result()
