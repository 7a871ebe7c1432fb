"""`score` and `count` on Spark: the stages of jobs/score.py, with shuffles between them.

    spark-submit spark_jobs/terms.py corpus.jsonl --measure mi --top 10
    spark-submit spark_jobs/terms.py count corpus.jsonl -o table

The stages are:

    map      a partition's documents         ->  bucket, partial table
    reduce   bucket, its partial tables      ->  a part of the table, written or scored
    rank     range of classes, best pairs    ->  the result
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pyspark.sql import DataFrame

from termsift.mapreduce import stages
from termsift.mapreduce.plan import Plan
from termsift.scoring.options import Scoring
from termsift.spark_jobs.runtime.messages import Keyed, reduce_by_key
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.spark_jobs.runtime.submitting import run_command
from termsift.storage.task_files import delivered

Groups = Iterator[tuple[int, Iterator[Any]]]

CORPUS_STATS = -1  # the key of the one message that the driver always needs
BUCKETS_PER_CLASS_RANGE = 8


def count(run: SparkRun, plan: Plan, partial_tables: DataFrame, place: str) -> DataFrame:
    return reduce_by_key(run.executors, partial_tables, plan.buckets, partial(write_parts, plan, place))


def score(run: SparkRun, plan: Plan, scoring: Scoring, partial_tables: DataFrame, place: str) -> DataFrame:
    plan = replace(plan, class_ranges=max(2, min(256, plan.buckets // BUCKETS_PER_CLASS_RANGE)))
    scored = reduce_by_key(run.executors, partial_tables, plan.buckets, partial(score_parts, plan, scoring))
    return reduce_by_key(
        run.executors, scored, plan.class_ranges, partial(rank_classes, plan, scoring, place)
    )


def write_parts(plan: Plan, place: str, buckets: Groups) -> Keyed:
    with delivered(place, plan.storage.hadoop) as folder:
        for bucket, messages in buckets:
            if added := stages.add_up(plan, bucket, messages):
                part, corpus_stats = added
                stages.write(part, folder)
                if bucket == 0:
                    yield CORPUS_STATS, corpus_stats


def score_parts(plan: Plan, scoring: Scoring, buckets: Groups) -> Keyed:
    for bucket, messages in buckets:
        if added := stages.add_up(plan, bucket, messages):
            part, corpus_stats = added
            yield from stages.by_class_range(plan, part, corpus_stats, stages.score(part, scoring))


def rank_classes(plan: Plan, scoring: Scoring, place: str, ranges: Groups) -> Keyed:
    for index, messages in ranges:
        best, corpus_stats = stages.rank_range(scoring, messages)
        if plan.result_format:
            with delivered(place, plan.storage.hadoop) as folder:
                stages.write_range(plan, scoring, index, best, corpus_stats.totals, folder)
        else:
            yield index, best.subset()
        if index == 0:
            yield CORPUS_STATS, corpus_stats


if __name__ == "__main__":
    run_command("score", "count")
