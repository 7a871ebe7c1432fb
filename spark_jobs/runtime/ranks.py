"""Takes PageRank's result from its blocks: to the driver, to a folder of parts, or into a DataFrame."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, Window, functions

from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks, best_of, rows_of, schema_for
from termsift.mapreduce.stages import Keyed
from termsift.mapreduce.wire import pack, unpack
from termsift.output.formats import format_of, write_part, write_results
from termsift.spark_jobs import pagerank
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.block_graph import BlockGraph
from termsift.spark_jobs.runtime.messages import SCHEMA, from_batches
from termsift.spark_jobs.runtime.results import delivering
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.storage.task_files import Delivery


def of_graph(
    run: SparkRun, graph: GraphInput, problem: PageRankProblem, folder: str | None
) -> tuple[GraphSummary, list[Ranks] | None]:
    execution, top = run.execution, problem.ranking.top
    with run.executors.defining():
        blocks = BlockGraph(run, graph, problem, execution.workers)
        with pagerank.iterated(blocks, execution) as inbox:
            if folder and top is None:
                with run.delivery_to(folder) as delivery:
                    write = partial(_written, delivery, format_of(folder), problem)
                    for _, parcel in blocks.with_ranks(inbox, write).collect():
                        parcel.unwrap(delivery)
                return blocks.summary, None
            ranks = best_of([unpack(each) for _, each in blocks.with_ranks(inbox, _packed).collect()], top)
            if folder:
                write_results(rows_of(ranks, problem), folder, run.storage, execution.overwrite)
    return blocks.summary, None if folder else ranks


def as_frame(run: SparkRun, graph: GraphInput, problem: PageRankProblem) -> tuple[GraphSummary, DataFrame]:
    """The ranks stay on the executors, and the links are let go."""
    with run.executors.defining():
        blocks = BlockGraph(run, graph, problem, run.execution.workers)
        with pagerank.iterated(blocks, run.execution) as inbox:
            packed = run.executors.spark.createDataFrame(blocks.with_ranks(inbox, _packed), SCHEMA)
            schema = frames.schema_of(schema_for(problem))
            kept = run.executors.map(packed, partial(_rows, problem), schema).localCheckpoint()
    topic = ["topic"] if problem.topics else []
    order, top = [kept["rank"].desc(), kept["node"]], problem.ranking.top
    if top and topic:
        place = functions.row_number().over(Window.partitionBy(*topic).orderBy(*order))
        kept = kept.withColumn("place", place).where(f"place <= {top}").drop("place")
    ordered = kept.orderBy(*topic, *order)
    return blocks.summary, ordered.limit(top) if top and not topic else ordered


def _packed(index: int, ranks: list[Ranks]) -> Iterator[tuple[int, bytes]]:
    yield index, pack(ranks)


def _written(
    delivery: Delivery | None, suffix: str, problem: PageRankProblem, index: int, ranks: list[Ranks]
) -> Keyed:
    def write(folder: Path) -> Keyed:
        write_part(rows_of(ranks, problem), folder, index, suffix)
        yield from ()

    return delivering(delivery, write)


def _rows(problem: PageRankProblem, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, ranks in from_batches(batches):
        yield from map(frames.narrow, rows_of(ranks, problem))
