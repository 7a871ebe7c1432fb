"""Maps a function over the batches of a corpus, whether it is files or a DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.mapreduce.plan import Plan
from termsift.mapreduce.tasks import divide
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame, wanted_columns
from termsift.reading.records import RecordParser
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.messages import SCHEMA, Mapper, as_batches, map_files
from termsift.spark_jobs.runtime.run import SparkRun

UNKNOWN_SIZE = 4 << 30


def frame_of(source: object) -> DataFrame | None:
    records = getattr(source, "records", None)
    return records if is_spark_frame(records) else None


class SparkCorpus:
    def __init__(self, run: SparkRun, corpus: Corpus) -> None:
        self._executors, self._work = run.executors, None
        if (frame := frame_of(corpus)) is None:
            self._work = run.shared(divide(corpus, run.workspace))
            self.size = self._work.size
            return
        parser = RecordParser(corpus.reading, "the DataFrame", unit="its partition's row")
        names = wanted_columns(frame.columns, parser)
        frame = frames.select(frame, names)
        self.size = frames.size_of(frame) or UNKNOWN_SIZE
        self._frame = frame.limit(corpus.reading.limit) if corpus.reading.limit else frame
        self._parsed = partial(frames.parsed, parser, names)

    def map(self, plan: Plan, mapper: Mapper) -> DataFrame:
        """Gives the mapper's messages."""
        if self._work:
            return map_files(self._executors, self._work, plan, mapper)
        return self.map_to_rows(lambda batches: as_batches(mapper(batches)), SCHEMA)

    def map_to_rows(
        self, function: Callable[[Iterator[Batch]], Iterator[pa.RecordBatch]], schema: str
    ) -> DataFrame:
        """For a DataFrame."""
        parsed = self._parsed
        return self._executors.map(self._frame, lambda rows: function(parsed(rows)), schema)
