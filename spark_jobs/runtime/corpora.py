"""Maps a function over the batches of a corpus, whether it is files or a DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.analysis.analyser import Analyser
from termsift.mapreduce.dividing import Work
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.sizing import task_size_for
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame, wanted_columns
from termsift.reading.records import RecordParser
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.messages import SCHEMA, Mapper, as_batches, map_files
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.storage.task_files import Delivery

UNKNOWN_SIZE = 4 << 30
LARGE = 256 << 20  # what is found for each document of more may not fit in the driver's JVM at once


def frame_of(source: object) -> DataFrame | None:
    records = getattr(source, "records", None)
    return records if is_spark_frame(records) else None


class SparkCorpus:
    """Its partitions are `in_order` only if that is asked for."""

    def __init__(self, run: SparkRun, corpus: Corpus, in_order: bool = False) -> None:
        self._executors, self._frame = run.executors, frame_of(corpus)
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
        if self._frame is None:
            return map_files(self._executors, self.work, plan, mapper)
        return self.map_to_rows(lambda batches: as_batches(mapper(batches)), SCHEMA)

    def map_to_rows(
        self, function: Callable[[Iterator[Batch]], Iterator[pa.RecordBatch]], schema: str
    ) -> DataFrame:
        """For a DataFrame."""
        parsed = self._parsed
        return self._executors.map(self._frame, lambda rows: function(parsed(rows)), schema)


def scanned(
    run: SparkRun, corpus: Corpus, task: Mapper, delivery: Delivery | None = None, in_order: bool = False
) -> tuple[Audit, list[Any]]:
    """Runs a task on each partition, with no shuffle. Gives the sum of the audits that they send, and all else."""
    documents, audit, others = SparkCorpus(run, corpus, in_order), Audit(), []
    messages = documents.map(Plan(corpus.reading, Analyser(), storage=corpus.storage), task)
    for _, message in run.received(
        messages, delivery, are_large=delivery is None and documents.work.size > LARGE
    ):
        if isinstance(message, Audit):
            audit.add(message)
        else:
            others.append(message)
    run.lines.number_lines(audit)
    audit.check(corpus.reading)
    return audit, others
