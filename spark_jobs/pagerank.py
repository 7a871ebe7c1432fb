"""PageRank on Spark.

Each partition holds one block of the graph, cached where it was built. An iteration is one stage: a
block meets its messages, which are partitioned alike, and sends new ones. The totals travel in those
messages, so the driver looks in only every few iterations, and then sees two numbers per block.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from termsift.cluster.tasks import divide_graph
from termsift.cluster.wire import pack, unpack
from termsift.errors import TermsiftError
from termsift.graphs.blocks import Block, Message, Outgoing, deal_links
from termsift.graphs.columns import choose_columns
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks
from termsift.graphs.tables import rows_of_batches
from termsift.reading.frames import is_spark_frame
from termsift.spark_jobs import frames
from termsift.spark_jobs.checkpoints import Checkpoints
from termsift.spark_jobs.messages import SCHEMA, Mapper, as_batches, map_remote_lines, own_tasks
from termsift.spark_jobs.run import SparkRun

Keyed = Iterator[tuple[int, Any]]

STEPS_PER_ROUND = 10
INPUT_PER_BLOCK = 64 << 20
MOST_BLOCKS = 4096


class SparkPageRank:
    def __init__(self, run: SparkRun, problem: Problem, blocks: int | None) -> None:
        if run.executors.context is None:
            raise TermsiftError(
                "PageRank keeps its links in place as an RDD, which Spark Connect lacks; use a classic session"
            )
        self._context = run.executors.context
        self._run, self._problem, self._blocks = run, problem, blocks or 0

    def iterate(self, graph: GraphInput, checkpoint: str | None) -> Summary:
        blocks, summary, checksums = self._build(graph)
        ranking, nodes = self._problem.ranking, summary.nodes
        key = hashlib.sha256(repr((checksums, ranking.damping)).encode()).hexdigest()[:16]
        checkpoints = Checkpoints(self._context, checkpoint, key, self._deliver)
        summary.iterations, inbox = checkpoints.latest(ranking.iterations)
        summary.resumed = summary.iterations
        if inbox is None:
            inbox = self._deliver(self._each(blocks, lambda _, found: found[0].start(nodes)))
        else:
            summary.bound = self._bound(inbox)
        while not ranking.is_done(summary.iterations, summary.bound):
            wanted = (
                ranking.steps_from(summary.bound)
                if ranking.iterations is None
                else ranking.iterations - summary.iterations
            )
            for _ in range(steps := max(1, min(STEPS_PER_ROUND, wanted))):
                inbox = self._deliver(self._each(blocks.union(inbox), partial(_step, ranking.damping, nodes)))
            summary.iterations += steps
            with checkpoints.cutting(inbox, summary.iterations) as inbox:
                summary.bound = self._bound(inbox)
        self._inbox = inbox
        self._run.workspace.callback(checkpoints.release)
        self.succeeded = checkpoints.discard
        return summary

    def finish(self, function: Callable[[int, Ranks], Iterator[Any]]) -> RDD:
        """Applies a function to each block's best nodes."""
        return self._each(
            self._nodes.union(self._inbox), partial(_with_ranks, self._problem.ranking.top, function)
        )

    def _build(self, graph: GraphInput) -> tuple[RDD, Summary, list[int]]:
        dealt = self._dealt_links(graph)
        count, teleport, received = self._blocks, self._problem.teleport, self._deliver(dealt)
        sought = self._problem.sought
        outgoing = self._kept(
            received,
            lambda index, found: [(index, Outgoing.of(list(map(unpack, found)), count))],
            StorageLevel.DISK_ONLY,
        )
        introductions = self._deliver(
            self._each(outgoing, lambda index, found: found[0].introductions(index))
        )
        both = outgoing.union(introductions)
        blocks = self._kept(
            both, lambda index, found: [(index, Block.of(index, found[0], dict(found[1:]), teleport, sought))]
        )
        self._nodes = self._kept(
            both, lambda index, found: [(index, found[0].nodes(dict(found[1:]))[0])], StorageLevel.DISK_ONLY
        )

        facts = self._each(blocks, lambda _, found: [found[0].facts]).collect()
        summary = Summary(
            sum(each.summary.nodes for each in facts),
            sum(each.summary.links for each in facts),
            sum(each.summary.dead_ends for each in facts),
            facts[0].summary.findings,
        )
        found = [node for each in facts for node in each.teleport_found]
        summary.check(self._problem, found, [node for each in facts for node in each.linked])
        return blocks, summary, [each.checksum for each in facts]

    def _dealt_links(self, graph: GraphInput) -> RDD:
        """Local files are read without Spark SQL, whose start would take longer than a small graph does."""
        run, frame = self._run, graph.records if is_spark_frame(graph.records) else None
        reader = replace(graph, sources=(), records=None)
        work = divide_graph(graph if frame is None else reader, self._problem, run.workspace)
        run.shared(work.splittable)
        size = work.size if frame is None else frames.size_of(frame) or 0
        count = self._blocks = self._blocks or min(
            MOST_BLOCKS, max(run.executors.parallelism, -(-size // INPUT_PER_BLOCK))
        )
        deal = partial(deal_links, blocks=count)

        def read(_: int, tasks: list[Any]) -> Keyed:
            batches = filter(None, chain.from_iterable(task.batches(reader) for task in tasks))
            return ((block, pack(links)) for block, links in deal(batches))

        tasks = list(enumerate(own_tasks(run.executors, work)))
        dealt = self._each(self._context.parallelize(tasks, max(1, len(tasks))), read)
        rows = (
            map_remote_lines(run.executors, work, reader, deal)
            if frame is None
            else self._dealt_rows(graph, deal)
        )
        return dealt if rows is None else dealt.union(rows.rdd.map(lambda row: (row[0], bytes(row[1]))))

    def _dealt_rows(self, graph: GraphInput, deal: Mapper) -> DataFrame:
        frame, both_ways = graph.records, graph.reading.both_ways
        chosen = choose_columns(frame.columns, graph.reading, "the DataFrame")

        def deal_rows(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            chunks = rows_of_batches(batches, chosen, both_ways, "a partition of the DataFrame")
            return as_batches(deal(chain.from_iterable(chunk.parse() for chunk in chunks)))

        used = frames.select(frame, [frame.columns[index] for index in chosen.used])
        return self._run.executors.map(used, deal_rows, SCHEMA)

    def _each(self, keyed: RDD, function: Callable[[int, list[Any]], Any], keep_places: bool = False) -> RDD:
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
        kept = self._each(keyed, function, keep_places=True)._reserialize(self._serialiser).persist(level)
        self._run.workspace.callback(kept.unpersist)
        return kept

    def _deliver(self, messages: RDD) -> RDD:
        delivered = messages.partitionBy(self._blocks, int)
        self._serialiser = delivered._jrdd_deserializer
        return delivered

    def _bound(self, inbox: RDD) -> float:
        sums = self._each(
            inbox, lambda _, found: [(each.change, each.roundings, each.next_roundings) for each in found]
        ).collect()
        change, roundings, next_roundings = map(sum, zip(*sums, strict=True))
        # Rank swings to and from a hub, so the mean of two steps tells best where it will settle.
        self._problem.ranking.require_within_reach((roundings + next_roundings) / 2)
        return self._problem.ranking.bound(change, roundings)


def _on_partition(function: Callable[[int, list[Any]], Any], items: Iterator[Any]) -> Iterator[Any]:
    index = next(items)
    yield from function(index, [value for _, value in items])


def _step(damping: float, nodes: int, index: int, found: list[Any]) -> Keyed:
    block: Block = found[0]
    return block.step(found[1:], damping, nodes)


def _with_ranks(
    top: int | None, function: Callable[[int, Ranks], Iterator[Any]], index: int, found: list[Any]
) -> Iterator[Any]:
    messages: list[Message] = found[1:]
    [ranks] = [message.ranks for message in messages if message.ranks is not None]
    return function(index, Ranks(found[0].to_arrow(), ranks).best(top))


def packed_ranks(index: int, ranks: Ranks) -> Iterator[tuple[int, bytes]]:
    yield index, pack(ranks)
