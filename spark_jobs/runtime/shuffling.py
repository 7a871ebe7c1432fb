"""Runs a `CorpusJob` on Spark. Its documents stay on the executors' disks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from termsift.mapreduce.plan import Plan
from termsift.mapreduce.shuffling import CorpusJob, ShufflePlan
from termsift.mapreduce.stages import Keyed
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.chunks import Parsed, Stream
from termsift.reading.corpus import Prepared
from termsift.spark_jobs.runtime.corpora import SparkCorpus
from termsift.spark_jobs.runtime.messages import reduce_by_key
from termsift.spark_jobs.runtime.results import received
from termsift.spark_jobs.runtime.run import SparkRun

FOR_THE_DRIVER = -1
# Spark caches a partition as one batch in the JVM's heap, which must hold it.
SIZE_PER_KEY = 64 << 20


def shuffled(run: SparkRun, documents: SparkCorpus, plan: Plan, job: CorpusJob) -> Prepared:
    executors, work = run.executors, documents.work
    shuffle = ShufflePlan(
        job, plan, job.keys_for(work.size, min(SIZE_PER_KEY, work.task_size), executors.parallelism)
    )
    messages, last = documents.map(plan, shuffle.map), len(job.reducers) - 1
    for step in range(last):
        messages = reduce_by_key(executors, messages, shuffle.keys, partial(shuffle.reduce, step))
    messages = reduce_by_key(executors, messages, shuffle.keys, partial(_last_step, shuffle, last))
    run.callback(messages.persist(StorageLevel.DISK_ONLY).unpersist)
    audit, size = Audit(), 0
    for _, (own_audit, own_size) in run.received(messages.where(f"key = {FOR_THE_DRIVER}")):
        audit.add(own_audit)
        size += own_size
    run.lines.number_lines(audit)
    audit.check(plan.reading)
    kept = messages.where(f"key != {FOR_THE_DRIVER}")
    return Prepared([partial(_documents_of, kept, key) for key in range(shuffle.keys)], size, audit, kept)


def _last_step(shuffle: ShufflePlan, step: int, key: int, messages: Iterator[Any]) -> Keyed:
    size = 0
    for _, output in shuffle.reduce(step, key, messages):
        if isinstance(output, Batch):
            size += output.nbytes
            yield key, output
        else:  # the audit, which comes last
            yield FOR_THE_DRIVER, (output, size)


def _documents_of(kept: DataFrame, key: int) -> Stream:
    return (Parsed.of(batch, batch.nbytes) for _, batch in received(kept.where(f"key = {key}")))
