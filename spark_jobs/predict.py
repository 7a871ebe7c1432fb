"""`predict` on Spark: each partition runs the model, and nothing is shuffled.

spark-submit spark_jobs/predict.py MODEL corpus.jsonl --id-field id
"""

from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from termsift.learning.models.model import Model
from termsift.learning.models.predicting import SCHEMA, Predictor
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.wire import unpack
from termsift.output.formats import format_of, write_part
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.settings import Execution
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.corpora import SparkCorpus, frame_of
from termsift.spark_jobs.runtime.messages import Keyed
from termsift.spark_jobs.runtime.run import spark_run
from termsift.spark_jobs.runtime.submitting import run_command
from termsift.storage.task_files import delivered


def predict_frame(execution: Execution, model: Model, corpus: Corpus, ranked: int | None) -> DataFrame:
    """A DataFrame gives a lazy DataFrame."""
    reading = corpus.reading

    def rows(batches: Iterator[Batch]) -> Iterator[pa.RecordBatch]:
        return map(frames.narrow, _classified(Predictor(model, reading), ranked, batches))

    with spark_run(execution, corpus.storage, corpus.records) as run:
        return SparkCorpus(run, corpus).map_to_rows(rows, frames.schema_of(SCHEMA))


def predict(
    execution: Execution, model: Model, corpus: Corpus, ranked: int | None, folder: str | None
) -> tuple[Audit, list[pa.RecordBatch]]:
    """Gives the rows, unless tasks write them as parts in `folder`."""
    plan = Plan(
        corpus.reading,
        model.vocabulary.analyser,
        1,
        storage=corpus.storage,
        result_format=folder and format_of(folder),
    )
    audit, rows = Audit(), []
    with spark_run(execution, corpus.storage, frame_of(corpus)) as run:
        documents = SparkCorpus(run, corpus)
        with run.workspace.tasks_output(folder, execution.overwrite) as place:
            for row in documents.map(plan, partial(_task, model, plan, ranked, place)).collect():
                if isinstance(message := unpack(bytes(row.message)), Audit):
                    audit.add(message)
                else:
                    rows.append(message)
            audit.problems = list(map(run.lines.place, audit.problems))
            audit.check(corpus.reading)
    return audit, rows


def _task(model: Model, plan: Plan, ranked: int | None, place: str, batches: Iterable[Batch]) -> Keyed:
    predictor = Predictor(model, plan.reading)
    rows = _classified(predictor, ranked, batches)
    if plan.result_format:
        with delivered(place, plan.storage.hadoop) as folder:
            results = pa.RecordBatchReader.from_batches(SCHEMA, rows)
            write_part(results, folder, TaskContext.get().partitionId(), plan.result_format)
    else:
        yield from ((0, batch) for batch in rows)
    yield 0, predictor.scan.audit


def _classified(
    predictor: Predictor, ranked: int | None, batches: Iterable[Batch]
) -> Iterator[pa.RecordBatch]:
    for batch in predictor.scan.documents(batches):
        yield from (predictor.rows(scored, ranked) for scored in predictor.scored(batch))


if __name__ == "__main__":
    run_command("predict")
