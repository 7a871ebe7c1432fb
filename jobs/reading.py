"""The input of the first job of a run, and the options of the jobs that count terms."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from termsift.cluster.plan import TASK_MEMORY, Plan
from termsift.cluster.splits import SplitSources
from termsift.cluster.tasks import Reader, StoredPart, Task, Work
from termsift.cluster.wire import unpack
from termsift.filesystems import without_scheme
from termsift.flags import COMBINE, GROUPS, Flag, flag
from termsift.jobs.base import Job, Pairs, hadoop_setting
from termsift.reading.files import Source
from termsift.scoring.question import Question
from termsift.settings import Running, Settings

BUCKETS = flag("--buckets N", "how many ranges of terms; a power of two, at least the reducers", type=int)
# Scripts get lines from mrjob, so the flags about files are not theirs.
NOT_FOR_SCRIPTS = ("--format", "--limit", "--no-header", "--skip-lines", "--delimiter", "--quote", "--record")


@dataclass(frozen=True)
class Orders:
    plan: Any  # a `Reader`
    splittable: SplitSources  # any other input file holds a task
    combine: str = "mapper"
    teleport: dict[str, float] | None = None

    @classmethod
    def of(cls, plan: Reader, work: Work, **rest: Any) -> "Orders":
        return cls(plan, SplitSources(work.splittable), **rest)


class InputJob(Job):
    """Its first mapper takes no key and value, and reads its input in blocks, not as mrjob's lines."""

    def map_pairs(self, pairs: Pairs, step_num: int = 0) -> Pairs:
        mapped: Pairs = self.steps()[0]["mapper"]() if step_num == 0 else super().map_pairs(pairs, step_num)
        return mapped

    @cached_property
    def source(self) -> Source | None:
        """The file whose lines are on standard input, or None if tasks are there."""
        uri = hadoop_setting("mapreduce.map.input.file", "standard input")
        if self.orders:
            sources: SplitSources = self.orders.splittable
            return sources.source_of(uri) if sources.has(uri) else None
        return Source(without_scheme(uri), without_scheme(uri), "jsonl")

    @cached_property
    def tasks(self) -> list[Task]:
        return [] if self.source else [unpack(base64.b64decode(line)) for line in self.stdin]

    def batches(self, reader: Reader) -> Iterator[Any]:
        """This mapper's share of the input."""
        if self.source:
            start = int(hadoop_setting("mapreduce.map.input.start", "0"))
            yield from self.reporting(reader.split_batches(self.stdin, self.source, start), "blocks")
        for task in self.tasks:
            if not isinstance(task, StoredPart):
                yield from filter(None, self.reporting(task.batches(reader), "blocks"))


class TermsJob(InputJob):
    QUESTION_FLAGS: ClassVar[list[Flag]] = []

    def configure_args(self) -> None:
        super().configure_args()
        flags = [*GROUPS["reading"], *GROUPS["analysing"], COMBINE, BUCKETS, *self.QUESTION_FLAGS]
        flags = [each for each in flags if each.names[0] not in NOT_FOR_SCRIPTS]
        self._own_options = [each.option for each in flags]
        for names, settings in flags:
            self.add_passthru_arg(*names, **settings)

    @cached_property
    def combine(self) -> str:
        return str(
            self.orders.combine if self.orders else Running(combine=self.options.combine or "mapper").combine
        )

    @cached_property
    def plan(self) -> Plan:
        if self.orders:
            plan: Plan = self.orders.plan
            return plan
        given: dict[str, Any] = {name: getattr(self.options, name) for name in self._own_options}
        del given["combine"]
        buckets = 1 << (max(given.pop("buckets") or 16, 1) - 1).bit_length()
        settings = Settings(given, Question)
        question = settings.question(settings.analyser) if self.QUESTION_FLAGS else None
        return Plan(settings.reading, settings.analyser, buckets, question, TASK_MEMORY)
