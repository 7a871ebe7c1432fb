"""A first mapper's share of the input, which it reads in blocks and not as mrjob's lines."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from termsift.jobs.streaming.job import Job, hadoop_setting
from termsift.mapreduce.splits import SplitSources
from termsift.mapreduce.tasks import Reader, Task
from termsift.mapreduce.wire import unpack
from termsift.reading.files import Source
from termsift.storage.uris import plain_path


@dataclass(frozen=True)
class JobSpec:
    """What the launcher sends the first job of a run."""

    plan: Any  # a `Reader`, or what holds one
    splittable: SplitSources  # any other input file holds a task
    combine: str = "mapper"


class Split:
    def __init__(self, job: Job) -> None:
        self._job = job

    @cached_property
    def source(self) -> Source | None:
        """The file whose lines are on standard input, or None if tasks are there."""
        uri = hadoop_setting("mapreduce.map.input.file", "standard input")
        if self._job.spec:
            sources: SplitSources = self._job.spec.splittable
            return sources.source_of(uri) if sources.has(uri) else None
        return Source(plain_path(uri), plain_path(uri), "jsonl")

    @cached_property
    def tasks(self) -> list[Task]:
        return [] if self.source else tasks_of(self._job)

    def batches(self, reader: Reader) -> Iterator[Any]:
        job = self._job
        if self.source:
            start = int(hadoop_setting("mapreduce.map.input.start", "0"))
            yield from job.reporting(reader.split_batches(job.stdin, self.source, start), "blocks")
        for task in self.tasks:
            yield from job.reporting(task.batches(reader), "blocks")


def tasks_of(job: Job) -> list[Any]:
    """Those in a file of `inputs_of`."""
    return [unpack(base64.b64decode(line)) for line in job.stdin]
