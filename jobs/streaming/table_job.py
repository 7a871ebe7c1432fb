"""Runs a `TableJob`: each mapper reads some parts of a stored table by itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mrjob.step import MRStep

from termsift.jobs.streaming.job import Job, KeyValues
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.split import tasks_of
from termsift.mapreduce.parts import TableJob, parts_of
from termsift.storage.task_files import Delivery
from termsift.table.table import Table


@dataclass(frozen=True)
class PartsSpec:
    table: Table
    job: TableJob
    delivery: Delivery | None


class PartsJob(Job):
    OUTPUT_PROTOCOL = WireProtocol

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.mapper, **({"reducer": self.reducer} if self.spec.job.reducer else {}))]

    def map_pairs(self, pairs: KeyValues, step_num: int = 0) -> KeyValues:
        for buckets in tasks_of(self):
            yield from self.mapper(None, buckets)

    def mapper(self, _: None, buckets: range) -> KeyValues:
        with self.side_files(self.spec.delivery) as folder:
            yield from self.spec.job.mapper(
                self.reporting(parts_of(self.spec.table, buckets), "parts"), folder
            )

    def reducer(self, key: int, values: Iterable[Any]) -> KeyValues:
        with self.side_files(self.spec.delivery) as folder:
            yield from self.spec.job.reducer(key, self.reporting(values, "values"), folder)


if __name__ == "__main__":
    PartsJob.run()
