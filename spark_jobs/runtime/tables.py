"""A count table that stays on the executors' disks, and the jobs over any table's parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyspark.sql import DataFrame

from termsift.mapreduce.parts import MOST_TASKS, TableJob, parts_of
from termsift.mapreduce.stages import Keyed, Part
from termsift.spark_jobs.runtime.executors import Executors
from termsift.spark_jobs.runtime.messages import map_messages, map_tasks, reduce_by_key
from termsift.spark_jobs.runtime.results import delivering, received
from termsift.storage.task_files import Delivery
from termsift.table.counts import Counts
from termsift.table.stored import TableLayout
from termsift.table.table import Table, UnsavedTable


@dataclass(frozen=True)
class CachedTable(UnsavedTable):
    """`messages` has the counts of each bucket under its number."""

    buckets: int
    messages: DataFrame
    name: str = "a table on Spark"

    @property
    def parts(self) -> list[Callable[[], Counts]]:
        return [partial(self._part, bucket) for bucket in range(self.buckets)]

    def of_buckets(self, buckets: range) -> DataFrame:
        return self.messages.where(f"key >= {buckets.start} AND key < {buckets.stop}")

    def _part(self, bucket: int) -> Any:
        [(_, counts)] = received(self.of_buckets(range(bucket, bucket + 1)))
        return counts


def run_on_parts(
    executors: Executors, table: Table, tasks: list[range], job: TableJob, delivery: Delivery | None
) -> DataFrame:
    def mapper(parts: Iterator[Part]) -> Keyed:
        return delivering(delivery, partial(job.mapper, parts))

    if isinstance(table, CachedTable):
        layout = TableLayout(table.header, table.buckets)
        counts = table.of_buckets(range(tasks[0].start, tasks[-1].stop)).coalesce(MOST_TASKS)
        mapped = map_messages(
            executors, counts, lambda keyed: mapper(Part(key, layout, own) for key, own in keyed)
        )
    else:
        mapped = map_tasks(executors, tasks, lambda buckets: mapper(parts_of(table, buckets)))
    if (reducer := job.reducer) is None:
        return mapped
    return reduce_by_key(
        executors,
        mapped,
        job.reducers,
        lambda key, values: delivering(delivery, partial(reducer, key, values)),
    )
