"""Keeps partial tables until they are added up: in memory, or on disk."""

import os
import pickle
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from termsift.errors import TermsiftError, cause_of
from termsift.table.counts import Counts, RunningSum

MOST_PARTS = 1024
TOKENS_PER_PART = 2_000_000


def parts_for(tokens: int) -> int:
    """Depends on the corpus alone, so neither workers nor memory change a table's bytes."""
    return min(MOST_PARTS, 1 << (max(1, -(-tokens // TOKENS_PER_PART)) - 1).bit_length())


def default_memory() -> int:
    """Half of what the machine or its container has."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8 << 30]
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits) // 2


class SpillFile:
    """Objects on disk, in a file without a name, so that not even a killed run leaves it behind."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, item: object) -> Callable[[], Any]:
        """Gives a function that loads the item again."""
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                    weakref.finalize(self, _close, self._file)
                start = self._file.seek(0, os.SEEK_END)
                pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                place = self._folder or tempfile.gettempdir()
                raise TermsiftError(
                    f"cannot spill to {place}: {cause_of(error)}; give another --temp-dir or more --memory"
                ) from None
        return partial(self._load, self._file, start)

    def _load(self, file: IO[bytes], start: int) -> Any:
        with self._lock:
            file.seek(start)
            return pickle.load(file)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk has been reported already
        file.close()


class Partials:
    """`memory` is what one worker has for adding up a part."""

    def __init__(self, temp_dir: str | None, memory: int) -> None:
        # The sum and its index take several times the room of what is added.
        self._room = min(memory // 6, 256 << 20)
        self.spilled = False
        self._spill_file = SpillFile(temp_dir)
        self._loaders: defaultdict[int, list[Callable[[], Counts]]] = defaultdict(list)

    def add_all(self, partials: Iterable[tuple[int, Counts]], buckets: int, spill: bool) -> None:
        """There must be at least as many `buckets` as the table will have parts."""
        for bucket, counts in partials:
            if len(counts.corpus):
                self.spilled |= spill
                self.add_later(self._spill_file.put(counts) if spill else counts.itself, bucket, buckets)
            del counts  # or the last of one flush would stay in memory while the counter fills again

    def add_later(self, load: Callable[[], Counts], bucket: int, buckets: int) -> None:
        self._loaders[bucket * MOST_PARTS // buckets].append(load)

    def part(self, index: int, parts: int, classes: list[str]) -> Counts:
        step = MOST_PARTS // parts
        loaders = (
            loader
            for fine in range(index * step, (index + 1) * step)
            for loader in self._loaders.get(fine, ())
        )
        running = RunningSum(self._room)
        for load in loaders:
            running.add(load())
        return running.total(classes)
