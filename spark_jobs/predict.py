"""`predict` on Spark: each partition runs the model, and nothing is shuffled.

spark-submit spark_jobs/predict.py MODEL corpus.jsonl --id-field id
"""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from termsift.learning.models.model import Model
from termsift.learning.models.predicting import Columns, Predictor
from termsift.mapreduce.stages import Keyed
from termsift.output.formats import format_of, write_part
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.corpora import SparkCorpus, scanned
from termsift.spark_jobs.runtime.results import delivering
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.spark_jobs.runtime.submitting import run_command


def predict_frame(run: SparkRun, model: Model, corpus: Corpus, columns: Columns) -> DataFrame:
    """A DataFrame gives a lazy DataFrame."""
    reading = corpus.reading

    def rows(batches: Iterator[Batch]) -> Iterator[pa.RecordBatch]:
        return map(frames.narrow, _classified(Predictor(model, reading, columns), batches))

    return SparkCorpus(run, corpus).map_to_rows(rows, frames.schema_of(columns.schema))


def predict(
    run: SparkRun, model: Model, corpus: Corpus, columns: Columns, folder: str | None
) -> tuple[Audit, list[pa.RecordBatch]]:
    """Gives the rows, unless tasks write them as parts in `folder`."""
    reading, suffix = corpus.reading, folder and format_of(folder)
    with run.delivery_to(folder) as delivery:

        def task(batches: Iterable[Batch]) -> Keyed:
            return delivering(delivery, partial(_task, Predictor(model, reading, columns), suffix, batches))

        return scanned(run, corpus, task, delivery)


def _task(predictor: Predictor, suffix: str | None, batches: Iterable[Batch], folder: Path) -> Keyed:
    rows = _classified(predictor, batches)
    if suffix:
        write_part(
            pa.RecordBatchReader.from_batches(predictor.columns.schema, rows),
            folder,
            TaskContext.get().partitionId(),
            suffix,
        )
    else:
        yield from ((0, batch) for batch in rows)
    yield 0, predictor.scan.audit


def _classified(predictor: Predictor, batches: Iterable[Batch]) -> Iterator[pa.RecordBatch]:
    for batch in predictor.scan.documents(batches):
        yield from map(predictor.rows, predictor.pieces(batch))


if __name__ == "__main__":
    run_command("predict")
