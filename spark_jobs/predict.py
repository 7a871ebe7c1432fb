"""`predict` on Spark: each partition runs the model, and nothing is shuffled."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext

from termsift.cluster.plan import Plan
from termsift.cluster.tasks import divide
from termsift.cluster.wire import unpack
from termsift.errors import TermsiftError
from termsift.filesystems import Files
from termsift.models.model import Model
from termsift.models.predicting import SCHEMA, Predictor
from termsift.output.formats import format_of, is_folder_of_parts, write_part
from termsift.output.messages import tell
from termsift.output.summary import reading_notes
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame, wanted_columns
from termsift.reading.records import RecordParser
from termsift.settings import Running
from termsift.spark_jobs import frames
from termsift.spark_jobs.messages import SCHEMA as MESSAGES, Keyed, as_batches, map_files
from termsift.spark_jobs.run import published, spark_run


def predict_on_spark(
    running: Running, model: Model, corpus: Corpus, ranked: int | None, output: str | None
) -> Any:
    """Gives a lazy DataFrame for a DataFrame, None after writing a folder of parts, or else a reader."""
    if not corpus.reading.carried:
        raise TermsiftError(
            "rows have no order on Spark; name the field that tells documents apart with --id-field"
        )
    frame, files = corpus.records if is_spark_frame(corpus.records) else None, Files()
    folder = output if is_folder_of_parts(output) else None
    plan = Plan(
        corpus.reading, model.vocabulary.analyser, 1, files=files, result_format=folder and format_of(folder)
    )
    with spark_run(running, files, frame) as run:
        if frame is not None:
            parser = RecordParser(corpus.reading, "the DataFrame", unit="its partition's row")
            names = wanted_columns(frame.columns, parser)
            frame, parsed = frames.select(frame, names), partial(frames.parsed, parser, names)
            if output is None:
                return run.executors.map(
                    frame,
                    lambda rows: map(frames.narrow, _rows(model, plan, ranked, parsed(rows), Audit())),
                    frames.schema_of(SCHEMA),
                )
        else:
            work = divide(corpus, run.workspace)
            run.shared(work.splittable)
        with run.job_output(folder, running.overwrite) as place:
            task = partial(_predict, model, plan, ranked, place)
            if frame is None:
                messages = map_files(run.executors, work, plan, task)
            else:
                messages = run.executors.map(frame, lambda rows: as_batches(task(parsed(rows))), MESSAGES)
            received = [unpack(bytes(row.message)) for row in messages.collect()]
            audit = Audit()
            for message in received:
                if isinstance(message, Audit):
                    audit.add(message)
            audit.problems = list(map(run.lines.place, audit.problems))
            audit.check(corpus.reading)
    for line in [*corpus.notes(), *reading_notes(audit)] if not running.quiet else ():
        tell(line)
    return (
        None
        if folder
        else pa.RecordBatchReader.from_batches(
            SCHEMA, [each for each in received if not isinstance(each, Audit)]
        )
    )


def _rows(
    model: Model, plan: Plan, ranked: int | None, batches: Iterable[Batch], audit: Audit
) -> Iterator[pa.RecordBatch]:
    predictor = Predictor(model, plan.reading)
    for batch in plan.checked(batches, audit):
        yield from (predictor.rows(scored, ranked) for scored in predictor.scored(batch))


def _predict(model: Model, plan: Plan, ranked: int | None, place: str, batches: Iterable[Batch]) -> Keyed:
    audit = Audit()
    rows = _rows(model, plan, ranked, batches, audit)
    if plan.result_format:
        with published(place, plan.files) as folder:
            write_part(
                pa.RecordBatchReader.from_batches(SCHEMA, rows),
                folder,
                TaskContext.get().partitionId(),
                plan.result_format,
            )
    else:
        yield from ((0, batch) for batch in rows)
    yield 0, audit
