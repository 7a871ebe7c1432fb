"""`--engine spark`."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.cluster.wire import unpack
from termsift.filesystems import Files
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks, schema_for
from termsift.output.formats import format_of, write_part
from termsift.reading.frames import is_spark_frame
from termsift.spark_jobs import frames
from termsift.spark_jobs.messages import SCHEMA, from_batches
from termsift.spark_jobs.pagerank import SparkPageRank, packed_ranks
from termsift.spark_jobs.run import published, spark_run
from termsift.spark_jobs.terms import SparkTerms


class SparkEngine(SparkTerms):
    def pagerank(
        self, graph: GraphInput, problem: Problem, folder: str | None
    ) -> tuple[Summary, Ranks | None]:
        running, top = self._running, problem.ranking.top
        with (
            spark_run(running, self.files, graph.records if is_spark_frame(graph.records) else None) as run,
            run.executors.defining(),
        ):
            job = SparkPageRank(run, problem, running.workers)
            summary, ranks = job.iterate(graph, running.checkpoint), None
            with run.job_output(folder, running.overwrite) as place:
                if folder and top is None:
                    job.finish(
                        partial(_write_ranks, place, self.files, format_of(folder), problem.names)
                    ).count()
                else:
                    ranks = Ranks.join(
                        [unpack(packed) for _, packed in job.finish(packed_ranks).collect()]
                    ).best(top)
                    if folder:
                        list(_write_ranks(place, self.files, format_of(folder), problem.names, 0, ranks))
            job.succeeded()
        return summary, None if folder else ranks

    def pagerank_frame(self, graph: GraphInput, problem: Problem) -> tuple[Summary, DataFrame]:
        """The ranks stay on the executors, and the links are let go."""
        with spark_run(self._running, self.files, graph.records) as run, run.executors.defining():
            job = SparkPageRank(run, problem, self._running.workers)
            summary = job.iterate(graph, self._running.checkpoint)
            blocks = run.executors.spark.createDataFrame(job.finish(packed_ranks), SCHEMA)
            rows = run.executors.map(
                blocks, partial(_rank_rows, problem.names), frames.schema_of(schema_for(problem.names))
            )
            kept = rows.localCheckpoint()
            job.succeeded()
        ordered = kept.orderBy(kept["rank"].desc(), "node")
        return summary, ordered.limit(problem.ranking.top) if problem.ranking.top else ordered


def _write_ranks(
    place: str, files: Files, suffix: str, names: dict[str, str], index: int, ranks: Ranks
) -> Iterator[int]:
    with published(place, files) as folder:
        write_part(ranks.reader(names), folder, index, suffix)
    yield index


def _rank_rows(names: dict[str, str], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, ranks in from_batches(batches):
        yield from map(frames.narrow, ranks.reader(names))
