"""Keyed messages as a DataFrame: how tasks read their input, and how they shuffle."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, functions as sql

from termsift.arrays import Texts, scalar, to_arrow, to_numpy
from termsift.mapreduce.dividing import Work
from termsift.mapreduce.splits import SplitSources
from termsift.mapreduce.stages import Keyed
from termsift.mapreduce.tasks import Reader
from termsift.mapreduce.wire import pack, unpack
from termsift.reading.files import joined
from termsift.spark_jobs.runtime.executors import Executors

Mapper = Callable[[Iterator[Any]], Keyed]

SCHEMA = "key long, message binary"


def as_batches(messages: Iterable[tuple[int, Any]]) -> Iterator[pa.RecordBatch]:
    for key, message in messages:
        packed = pack(message)
        buffers = [None, pa.py_buffer(np.array([0, len(packed)], np.int32)), pa.py_buffer(packed)]
        columns = [to_arrow(np.array([key], np.int64)), pa.Array.from_buffers(pa.binary(), 1, buffers)]
        yield pa.RecordBatch.from_arrays(columns, ["key", "message"])


def from_batches(batches: Iterable[pa.RecordBatch]) -> Keyed:
    for batch in batches:
        for key, message in zip(batch["key"].to_pylist(), batch["message"], strict=True):
            yield key, unpack(message.as_py())


def map_tasks(
    executors: Executors, tasks: Sequence[Any], function: Callable[[Any], Iterable[tuple[int, Any]]]
) -> DataFrame:
    """A partition for each task."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for index in batch["id"].to_pylist():
                yield from as_batches(function(tasks[index]))

    return executors.map(executors.spark.range(0, len(tasks), 1, max(1, len(tasks))), run, SCHEMA)


def map_remote_lines(executors: Executors, work: Work, reader: Reader, mapper: Mapper) -> DataFrame | None:
    """Spark splits the files that tasks cannot seek in, and fetches their lines as bytes."""
    if not (remote := work.splittable):
        return None
    sources = SplitSources(remote)
    lines = executors.spark.read.text([source.path for source in remote], lineSep="\n")
    lines = lines.select("_metadata.file_path", "_metadata.file_block_start", sql.col("value").cast("binary"))
    return executors.map(lines, lambda rows: as_batches(mapper(_parse_lines(rows, sources, reader))), SCHEMA)


def map_files(executors: Executors, work: Work, reader: Reader, mapper: Mapper) -> DataFrame:
    fetched = map_remote_lines(executors, work, reader, mapper)
    mapped = map_tasks(executors, work.tasks, lambda task: mapper(task.batches(reader)))
    if fetched is None:
        return mapped
    return mapped.union(fetched) if work.tasks else fetched


def map_messages(executors: Executors, messages: DataFrame, function: Callable[[Keyed], Keyed]) -> DataFrame:
    return executors.map(messages, lambda batches: as_batches(function(from_batches(batches))), SCHEMA)


def reduce_by_key(
    executors: Executors, messages: DataFrame, keys: int, reducer: Callable[[int, Iterator[Any]], Keyed]
) -> DataFrame:
    """The keys are from 0 up."""

    def run(keyed: Keyed) -> Keyed:
        for key, group in groupby(keyed, lambda each: each[0]):
            yield from reducer(key, (message for _, message in group))

    return map_messages(executors, spread(messages, keys), run)


def spread(messages: DataFrame, partitions: int) -> DataFrame:
    """Deals the keys out in turn. By Spark's hash, a third of the partitions would be empty and others have several."""
    place = (sql.col("key") % partitions).cast("int")
    if hasattr(type(messages), "repartitionById"):  # from Spark 4.1
        return messages.repartitionById(partitions, place).sortWithinPartitions("key")
    return messages.repartition(4 * partitions, place).sortWithinPartitions("key")


def _parse_lines(rows: Iterator[pa.RecordBatch], sources: SplitSources, reader: Reader) -> Iterator[Any]:
    for (path, start), blocks in groupby(_blocks(rows), lambda block: block[0]):
        stream = joined(data for _, data in blocks)
        yield from reader.split_batches(stream, sources.source_of(unquote(path)), start)


def _blocks(rows: Iterator[pa.RecordBatch]) -> Iterator[tuple[tuple[str, int], bytes]]:
    """Puts the lines together again, with the file and the start of their split."""
    newline, nothing = (scalar(text).cast(pa.large_binary()) for text in ("\n", ""))
    for batch in filter(len, rows):
        paths, starts, lines = batch.columns
        changes = to_numpy(pc.or_(pc.not_equal(paths[1:], paths[:-1]), pc.not_equal(starts[1:], starts[:-1])))
        ended = pc.binary_join_element_wise(lines.cast(pa.large_binary()), nothing, newline)
        data, offsets = Texts.from_arrow(ended.view(pa.large_string()))
        cuts = [0, *(np.flatnonzero(changes) + 1).tolist(), len(batch)]
        for first, end in pairwise(cuts):
            yield (paths[first].as_py(), starts[first].as_py()), data[offsets[first] : offsets[end]].tobytes()
