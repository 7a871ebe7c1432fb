"""A graph on the executors: each partition holds one block, cached where it was built."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from termsift.errors import TermsiftError
from termsift.graphs.block_steps import Block, Message
from termsift.graphs.blocks import Outgoing, partition_links
from termsift.graphs.columns import choose_columns
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.names import NodeNames
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks, ranks_of
from termsift.graphs.tables import rows_of_batches
from termsift.mapreduce.stages import Keyed
from termsift.mapreduce.wire import pack, unpack
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.corpora import frame_of
from termsift.spark_jobs.runtime.messages import (
    SCHEMA,
    Mapper,
    as_batches,
    map_remote_lines,
)
from termsift.spark_jobs.runtime.run import SparkRun

INPUT_PER_BLOCK = 96 << 20
MOST_BLOCKS = 4096


class BlockGraph:
    def __init__(
        self, run: SparkRun, graph: GraphInput, problem: PageRankProblem, blocks: int | None
    ) -> None:
        if run.executors.context is None:
            raise TermsiftError(
                "PageRank keeps its links in place as an RDD, which Spark Connect lacks; use a classic session"
            )
        self.context, self.problem = run.executors.context, problem
        self._run, self._count = run, blocks or 0
        self.blocks, self.summary, self.checksums = self._build(graph)

    def with_ranks(self, inbox: RDD, function: Callable[[int, list[Ranks]], Iterator[Any]]) -> RDD:
        """Applies a function to each block's best nodes in each vector."""
        return self.each(self._nodes.union(inbox), partial(_with_ranks, self.problem.ranking.top, function))

    def _build(self, graph: GraphInput) -> tuple[RDD, GraphSummary, list[int]]:
        partitioned = self._partitioned_links(graph)
        count, problem, received = (
            self._count,
            replace(self.problem, names=NodeNames()),
            self.deliver(partitioned),
        )
        outgoing = self._kept(
            received,
            lambda index, found: [(index, Outgoing.of(list(map(unpack, found)), count))],
            StorageLevel.DISK_ONLY,
        )
        routing_tables = self.deliver(
            self.each(outgoing, lambda index, found: found[0].routing_tables(index))
        )
        both = outgoing.union(routing_tables)
        blocks = self._kept(
            both, lambda index, found: [(index, Block.of(index, found[0], dict(found[1:]), problem))]
        )
        self._nodes = self._kept(
            both, lambda index, found: [(index, found[0].nodes(dict(found[1:]))[0])], StorageLevel.DISK_ONLY
        )

        facts = self.each(blocks, lambda _, found: [found[0].facts]).collect()
        summary = GraphSummary(
            sum(each.summary.nodes for each in facts),
            sum(each.summary.links for each in facts),
            sum(each.summary.dead_ends for each in facts),
            facts[0].summary.findings,
            sum(each.summary.unlinked for each in facts),
        )
        found = {node for each in facts for node in each.jump_targets}
        summary.check(self.problem, found, [node for each in facts for node in each.linked])
        return blocks, summary, [each.checksum for each in facts]

    def _partitioned_links(self, graph: GraphInput) -> RDD:
        """Local files are read without Spark SQL, whose start would take longer than a small graph does."""
        run, frame = self._run, frame_of(graph)
        reader = replace(graph, sources=(), records=None)
        work = run.divided(
            lambda divider: divider.divide_graph(graph if frame is None else reader, self.problem)
        )
        size = work.size if frame is None else frames.size_of(frame) or 0
        cores = run.executors.parallelism
        waves = max(1, -(-size // (cores * INPUT_PER_BLOCK)))  # so that no core idles in the last one
        count = self._count = self._count or min(MOST_BLOCKS, waves * cores)
        partition = partial(partition_links, blocks=count)

        def read(_: int, tasks: list[Any]) -> Keyed:
            batches = chain.from_iterable(task.batches(reader) for task in tasks)
            return ((block, pack(parcel)) for block, parcel in partition(batches))

        tasks = list(enumerate(work.tasks))
        partitioned = self.each(self.context.parallelize(tasks, max(1, len(tasks))), read)
        rows = (
            map_remote_lines(run.executors, work, reader, partition)
            if frame is None
            else self._partitioned_rows(graph, partition)
        )
        return (
            partitioned
            if rows is None
            else partitioned.union(rows.rdd.map(lambda row: (row[0], bytes(row[1]))))
        )

    def _partitioned_rows(self, graph: GraphInput, partition: Mapper) -> DataFrame:
        frame, both_ways = graph.records, graph.reading.both_ways
        chosen = choose_columns(frame.columns, graph.reading, "the DataFrame")

        def partition_rows(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            chunks = rows_of_batches(batches, chosen, both_ways, "a partition of the DataFrame")
            return as_batches(partition(chain.from_iterable(chunk.parse() for chunk in chunks)))

        used = frames.select(frame, [frame.columns[index] for index in chosen.used])
        return self._run.executors.map(used, partition_rows, SCHEMA)

    def each(self, keyed: RDD, function: Callable[[int, list[Any]], Any], keep_places: bool = False) -> RDD:
        """Calls `function` with each partition's number and values. In a union, the left side's come first."""
        wrapped = self._run.executors.wrap(partial(_on_partition, function))
        return keyed.mapPartitionsWithIndex(lambda index, items: wrapped(chain([index], items)), keep_places)

    def _kept(
        self,
        keyed: RDD,
        function: Callable[[int, list[Any]], Any],
        level: StorageLevel = StorageLevel.MEMORY_AND_DISK,
    ) -> RDD:
        # With the messages' serialiser and partitioner, a union with them costs no pass and no shuffle.
        kept = self.each(keyed, function, keep_places=True)._reserialize(self._serialiser).persist(level)
        self._run.callback(kept.unpersist)
        return kept

    def deliver(self, messages: RDD) -> RDD:
        delivered = messages.partitionBy(self._count, int)
        self._serialiser = delivered._jrdd_deserializer
        return delivered


def _on_partition(function: Callable[[int, list[Any]], Any], items: Iterator[Any]) -> Iterator[Any]:
    index = next(items)
    yield from function(index, [value for _, value in items])


def _with_ranks(
    top: int | None, function: Callable[[int, list[Ranks]], Iterator[Any]], index: int, found: list[Any]
) -> Iterator[Any]:
    messages: list[Message] = found[1:]
    [vectors] = [message.state.ranks for message in messages if message.state]
    return function(index, [each.best(top) for each in ranks_of(found[0].to_arrow(), list(vectors))])
