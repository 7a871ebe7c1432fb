"""`score` and `count` on Spark: the stages of jobs/score.py, with shuffles between them.

    spark-submit spark_jobs/terms.py corpus.jsonl --measure mi --top 10
    spark-submit spark_jobs/terms.py count corpus.jsonl -o table

The stages are:

    map      a partition's documents         ->  range of terms, partial table
    reduce   range, its partial tables       ->  parts of the table: written, kept or scored
    rank     range of classes, best pairs    ->  the result
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from termsift.mapreduce import ranking, stages
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.stages import Keyed
from termsift.scoring.options import Scoring
from termsift.spark_jobs.runtime.executors import Executors
from termsift.spark_jobs.runtime.messages import reduce_by_key
from termsift.spark_jobs.runtime.results import delivering
from termsift.spark_jobs.runtime.submitting import run_command

CORPUS_STATS = -1  # the key of the one message that the driver always needs
REDUCERS_PER_CLASS_RANGE = 16


def count(executors: Executors, plan: Plan, partial_tables: DataFrame) -> DataFrame:
    """Writes the table if the plan has a delivery, and otherwise gives each bucket's counts."""

    def reducer(term_range: int, messages: Iterator[Any]) -> Keyed:
        return delivering(plan.delivery, partial(add_up, plan, term_range, messages))

    return reduce_by_key(executors, partial_tables, plan.reducers, reducer)


def score(executors: Executors, plan: Plan, scoring: Scoring, partial_tables: DataFrame) -> DataFrame:
    plan = replace(plan, class_ranges=max(1, plan.reducers // REDUCERS_PER_CLASS_RANGE))

    def rank(class_range: int, messages: Iterator[Any]) -> Keyed:
        return delivering(
            plan.delivery, partial(ranking.finish_class_range, plan, scoring, class_range, messages)
        )

    scored = reduce_by_key(executors, partial_tables, plan.reducers, partial(score_parts, plan, scoring))
    return reduce_by_key(executors, scored, plan.class_ranges, rank)


def add_up(plan: Plan, term_range: int, messages: Iterator[Any], folder: Path) -> Keyed:
    for part, corpus_stats in stages.add_up(plan, term_range, messages):
        if plan.delivery:
            stages.write(part, folder)
        else:
            yield part.bucket, part.counts
        if part.bucket == 0:
            yield CORPUS_STATS, corpus_stats


def score_parts(plan: Plan, scoring: Scoring, term_range: int, messages: Iterator[Any]) -> Keyed:
    added = stages.add_up(plan, term_range, messages)
    if scored := [(stages.score(part, scoring), corpus_stats) for part, corpus_stats in added]:
        best = stages.rank([pairs for pairs, _ in scored], scoring)
        yield from ranking.by_class_range(plan, best, scored[0][1], is_first=term_range == 0)


if __name__ == "__main__":
    run_command("score", "count")
