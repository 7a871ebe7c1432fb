"""`evaluate` on Spark: each partition fills scorecards, and the driver adds them up.

spark-submit spark_jobs/evaluate.py MODEL corpus.jsonl
"""

from collections.abc import Iterable
from copy import deepcopy
from functools import partial

from termsift.learning.evaluation.judging import Scorecards, judge_share
from termsift.learning.models.model import Model
from termsift.mapreduce.stages import Keyed
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.options import Reading
from termsift.spark_jobs.runtime.corpora import scanned
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.spark_jobs.runtime.submitting import run_command


def judge(run: SparkRun, cards: Scorecards, model: Model | None, corpus: Corpus) -> Audit:
    audit, filled = scanned(run, corpus, partial(_task, cards, model, corpus.reading))
    for own in filled:
        cards.add(own)
    return audit


def _task(blank: Scorecards, model: Model | None, reading: Reading, batches: Iterable[Batch]) -> Keyed:
    cards = deepcopy(blank)
    yield 0, judge_share(cards, model, reading, batches)
    yield 0, cards


if __name__ == "__main__":
    run_command("evaluate")
