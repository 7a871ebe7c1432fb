"""`count` and `score` on Spark.

map      a partition's documents       ->  bucket, partial table
reduce   bucket, its tables + totals   ->  a part of the table, or its best pairs for each range of classes
rank     range of classes, best pairs  ->  the result
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.analysis import Analyser
from termsift.cluster.plan import INPUT_PER_BUCKET, TASK_MEMORY, Plan, buckets_for
from termsift.cluster.tasks import StoredPart, divide
from termsift.cluster.wire import unpack
from termsift.counting.storage import StoredTable, TableLayout
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import Files
from termsift.output.formats import format_of, write_part
from termsift.reading.corpus import Corpus
from termsift.reading.frames import is_spark_frame, wanted_columns
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.scoring.results import Results
from termsift.scoring.scorer import Scorer
from termsift.settings import Running
from termsift.spark_jobs import frames
from termsift.spark_jobs.messages import (
    SCHEMA as MESSAGES,
    Keyed,
    as_batches,
    from_batches,
    map_files,
    map_tasks,
    reduce_by_key,
)
from termsift.spark_jobs.run import SparkRun, published, spark_run

Groups = Iterator[tuple[int, Iterator[Any]]]

CENSUS = -1  # the key of the one message that the driver always needs
BUCKETS_PER_RANKER = 8


def write_table(plan: Plan, place: str, buckets: Groups) -> Keyed:
    with published(place, plan.files) as folder:
        for bucket, messages in buckets:
            if reduced := plan.reduce(bucket, messages):
                census, header, counts = reduced
                layout = TableLayout(header, plan.buckets)
                layout.write_part(bucket, counts, folder)
                if bucket == 0:
                    layout.write_marker(folder)
                    yield CENSUS, census


def score_buckets(plan: Plan, buckets: Groups) -> Keyed:
    assert plan.question
    for bucket, messages in buckets:
        if reduced := plan.reduce(bucket, messages):
            census, header, counts = reduced
            best = Scorer(header.totals, plan.question).best_pairs(counts)
            for index in range(plan.result_parts):
                yield index, best.share(index, plan.result_parts, header.totals)
            if bucket == 0:
                yield from ((index, census) for index in range(plan.result_parts))


def rank_classes(plan: Plan, place: str, ranges: Groups) -> Keyed:
    assert plan.question
    for index, messages in ranges:
        received = list(messages)
        [census] = [message for message in received if isinstance(message, Census)]
        best = Pairs.join([message for message in received if message is not census]).best(plan.question.most)
        if plan.result_format:
            with published(place, plan.files) as folder:
                write_part(plan.results(census.totals).reader([best]), folder, index, plan.result_format)
        else:
            yield index, best.subset()
        if index == 0:
            yield CENSUS, census


class SparkTerms:
    def __init__(self, running: Running) -> None:
        self.files = Files()
        self._running = running

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census:
        with spark_run(self._running, self.files, _frame(corpus)) as run:
            plan, mapped = self._map(run, corpus, analyser, None)
            plan = replace(plan, origin=corpus.origin)
            with run.job_output(output, self._running.overwrite) as place:
                reduced = reduce_by_key(
                    run.executors, mapped, plan.buckets, partial(write_table, plan, place)
                )
                return _collect(run, reduced)[0]

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, list[Pairs] | None]:
        with (
            spark_run(self._running, self.files, _frame(source)) as run,
            run.job_output(folder, self._running.overwrite) as place,
        ):
            census, ranges = _collect(
                run, self._rank(run, source, analyser, question, folder and format_of(folder), place)
            )
        return census, None if folder else ranges

    def score_frame(self, corpus: Corpus, analyser: Analyser, question: Question) -> tuple[Census, DataFrame]:
        """The work is done at once, so that errors come from here. All pairs stay cached in the cluster."""
        with spark_run(self._running, self.files, corpus.records) as run:
            ranked = self._rank(run, corpus, analyser, question, None, "")
            if question.most is not None:
                census, ranges = _collect(run, ranked)
                return census, frames.from_arrow(
                    run.executors.spark, Results(census.totals, question, analyser).reader(ranges).read_all()
                )
            ranked.persist()
            census, _ = _collect(run, ranked.where(f"key = {CENSUS}"))
            results = Results(census.totals, question, analyser)
            rows = partial(_result_rows, results)
            result = run.executors.map(
                ranked.where(f"key != {CENSUS}"), rows, frames.schema_of(results.schema)
            )
            return census, result.orderBy("class", "rank")

    def _rank(
        self,
        run: SparkRun,
        source: Corpus | StoredTable,
        analyser: Analyser,
        question: Question,
        result_format: str | None,
        place: str,
    ) -> DataFrame:
        plan, mapped = self._map(run, source, analyser, question)
        plan = replace(
            plan,
            result_format=result_format,
            result_parts=max(2, min(256, plan.buckets // BUCKETS_PER_RANKER)),
        )
        scored = reduce_by_key(run.executors, mapped, plan.buckets, partial(score_buckets, plan))
        return reduce_by_key(run.executors, scored, plan.result_parts, partial(rank_classes, plan, place))

    def _map(
        self, run: SparkRun, source: Corpus | StoredTable, analyser: Analyser, question: Question | None
    ) -> tuple[Plan, DataFrame]:
        executors, running = run.executors, self._running
        reading = source.reading if isinstance(source, Corpus) else Reading(many_classes=True)

        def planned(size: int, least: int) -> Plan:
            return Plan(
                reading,
                analyser,
                buckets_for(size, least),
                question,
                running.memory or TASK_MEMORY,
                self.files,
            )

        least = running.workers or executors.parallelism
        if (frame := _frame(source)) is not None:
            parser = RecordParser(reading, "the DataFrame", unit="its partition's row")
            names = wanted_columns(frame.columns, parser)
            frame = frames.select(frame, names)
            plan = planned(frames.size_of(frame) or 64 * INPUT_PER_BUCKET, least)
            frame = frame.limit(reading.limit) if reading.limit else frame
            return plan, executors.map(frame, partial(_map_rows, plan, parser, names), MESSAGES)
        work = divide(source, run.workspace)
        run.shared(work.splittable)
        if isinstance(source, StoredTable):
            return planned(0, source.layout.parts), map_tasks(executors, work.tasks, StoredPart.messages)
        plan = planned(work.size, least)
        return plan, map_files(executors, work, plan, plan.map)


def _frame(source: Corpus | StoredTable) -> DataFrame | None:
    return source.records if isinstance(source, Corpus) and is_spark_frame(source.records) else None


def _map_rows(
    plan: Plan, parser: RecordParser, names: list[str], rows: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    return as_batches(plan.map(frames.parsed(parser, names, rows)))


def _result_rows(results: Results, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, pairs in from_batches(batches):
        yield from map(frames.narrow, results.batches([pairs]))


def _collect(run: SparkRun, messages: DataFrame) -> tuple[Census, list[Any]]:
    received = {row.key: unpack(bytes(row.message)) for row in messages.collect()}
    if CENSUS not in received:
        raise TermsiftError("the input has no documents: it is empty")
    census = received.pop(CENSUS)
    census.audit.problems = list(map(run.lines.place, census.audit.problems))
    return census, [received[key] for key in sorted(received)]
