"""Cuts PageRank's lineage, which would otherwise slow each iteration more than the last."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pyspark import RDD, StorageLevel

from termsift.spark_jobs.runtime.session import is_local
from termsift.storage.uris import as_uri

LOST_CHECKPOINT = r"Checkpoint block \S+ not found"


def is_lost(error: Exception) -> bool:
    """Whether every executor that had a copy of a checkpoint is gone."""
    return re.search(LOST_CHECKPOINT, str(error)) is not None


class Checkpoints:
    """Without a `folder` they stay on the executors. With one, a later run of the same `key` resumes."""

    def __init__(self, context: Any, folder: str | None, key: str, deliver: Callable[[RDD], RDD]) -> None:
        self._context = context
        self._deliver = deliver
        self._cached: RDD | None = None
        self._root = folder and f"{as_uri(folder)}/pagerank-{key}"
        if self._root:
            self._files = self._path("").getFileSystem(self._context._jsc.hadoopConfiguration())

    def _path(self, name: object) -> Any:
        return self._context._jvm.org.apache.hadoop.fs.Path(f"{self._root}/{name}")

    def _saved(self) -> list[int]:
        found = (
            self._files.listStatus(self._path(""))
            if self._root and self._files.exists(self._path(""))
            else []
        )
        return [int(status.getPath().getName()) for status in found]

    def latest(self, most_steps: int | None) -> tuple[int, RDD | None]:
        """The steps taken, and the messages after them."""
        whole = [steps for steps in self._saved() if self._files.exists(self._path(f"{steps}/_SUCCESS"))]
        steps = max((steps for steps in whole if most_steps is None or steps <= most_steps), default=0)
        return steps, self._load(steps) if steps else None

    def _load(self, steps: int) -> RDD:
        return self._deliver(self._context.pickleFile(f"{self._root}/{steps}"))

    @contextmanager
    def cutting(self, inbox: RDD, steps: int) -> Iterator[RDD]:
        """Gives the same messages without their past. The caller computes them, and then the old ones go."""
        if self._root:
            self._files.delete(self._path(steps), True)
            inbox.saveAsPickleFile(f"{self._root}/{steps}", batchSize=1)
            yield self._load(steps)
            for old in set(self._saved()) - {steps}:
                self._files.delete(self._path(old), True)
        else:
            # It cannot be computed again, so a second executor has a copy.
            inbox.persist(
                StorageLevel.MEMORY_AND_DISK
                if is_local(self._context.master)
                else StorageLevel.MEMORY_AND_DISK_2
            )
            inbox.localCheckpoint()
            yield inbox
            self.release()
            self._cached = inbox

    def release(self) -> None:
        if self._cached is not None:
            self._cached.unpersist()

    def discard(self) -> None:
        if self._root:
            self._files.delete(self._path(""), True)
