"""Maps a function over the batches of a corpus, whether it is files or a DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.analysis.analyser import Analyser
from termsift.mapreduce.dividing import Work
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.sizing import task_size_for
from termsift.mapreduce.stages import Keyed
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame, wanted_columns
from termsift.reading.records import RecordParser
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.messages import (
    SCHEMA,
    Mapper,
    as_batches,
    from_batches,
    map_files,
    map_messages,
)
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.storage.task_files import Delivery

UNKNOWN_SIZE = 4 << 30
LARGE = 256 << 20  # in bytes of input; the results for a larger one may not fit in the driver's JVM at once


def frame_of(source: object) -> DataFrame | None:
    records = getattr(source, "records", None)
    return records if is_spark_frame(records) and not getattr(source, "prepared", None) else None


class SparkCorpus:
    """Its partitions are `in_order` only if that is asked for."""

    def __init__(self, run: SparkRun, corpus: Corpus, in_order: bool = False) -> None:
        self._executors, self._frame = run.executors, frame_of(corpus)
        self._kept: DataFrame | None = corpus.prepared.kept if corpus.prepared else None
        self._in_order = in_order
        if (frame := self._frame) is None:
            self.work = run.divided(lambda divider: divider.divide(corpus), in_order)
            return
        parser = RecordParser(corpus.reading, "the DataFrame", unit="its partition's row")
        names = wanted_columns(frame.columns, parser)
        frame = frames.select(frame, names)
        size = frames.size_of(frame) or UNKNOWN_SIZE
        self.work = Work(size, task_size_for(size, run.executors.parallelism))
        self._frame = frame.limit(corpus.reading.limit) if corpus.reading.limit else frame
        self._parsed = partial(frames.parsed, parser, names)

    def map(self, plan: Plan, mapper: Mapper) -> DataFrame:
        """Gives the mapper's messages."""
        if self._frame is not None:
            return self.map_to_rows(lambda batches: as_batches(mapper(batches)), SCHEMA)
        mapped = map_files(self._executors, self.work, plan, mapper)
        if self._kept is None:
            return mapped
        return mapped.union(
            map_messages(self._executors, self._kept, partial(_of_kept, mapper, self._in_order))
        )

    def map_to_rows(
        self, function: Callable[[Iterator[Batch]], Iterator[pa.RecordBatch]], schema: str
    ) -> DataFrame:
        """For a DataFrame, or what was prepared from one."""
        if self._kept is not None:
            return self._executors.map(
                self._kept, lambda rows: function(batch for _, batch in from_batches(rows)), schema
            )
        parsed = self._parsed
        return self._executors.map(self._frame, lambda rows: function(parsed(rows)), schema)


def _of_kept(mapper: Mapper, in_order: bool, batches: Keyed) -> Keyed:
    """The partitions may not be in the order of their keys, so where that counts, messages get those keys."""
    if not in_order:
        return mapper(batch for _, batch in batches)
    return (
        (key, message)
        for key, own in groupby(batches, itemgetter(0))
        for _, message in mapper(batch for _, batch in own)
    )


def scanned(
    run: SparkRun, corpus: Corpus, task: Mapper, delivery: Delivery | None = None, in_order: bool = False
) -> tuple[Audit, list[Any]]:
    """Runs a task on each partition, with no shuffle. Gives the sum of the audits that they send, and all else."""
    documents, audit, others = SparkCorpus(run, corpus, in_order), Audit(), []
    messages = documents.map(Plan(corpus.reading, Analyser(), storage=corpus.storage), task)
    are_large = delivery is None and documents.work.size > LARGE
    for _, message in sorted(run.received(messages, delivery, are_large), key=itemgetter(0)):
        if isinstance(message, Audit):
            audit.add(message)
        else:
            others.append(message)
    run.lines.number_lines(audit)
    audit.check(corpus.reading)
    return audit, others
