"""`--engine spark`: starts each job, and brings its result to the driver or leaves it as a DataFrame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from termsift.analysis.analyser import Analyser
from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks, schema_for
from termsift.mapreduce import stages
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.tasks import StoredPart, divide
from termsift.mapreduce.wire import pack, unpack
from termsift.output.formats import format_of, write_part
from termsift.reading.corpus import Corpus
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.settings import Execution
from termsift.spark_jobs import pagerank, terms
from termsift.spark_jobs.runtime import frames
from termsift.spark_jobs.runtime.block_graph import BlockGraph
from termsift.spark_jobs.runtime.corpora import SparkCorpus, frame_of
from termsift.spark_jobs.runtime.messages import SCHEMA, from_batches, map_tasks
from termsift.spark_jobs.runtime.run import SparkRun, spark_run
from termsift.storage.storage import Storage
from termsift.storage.task_files import delivered
from termsift.table.stored import StoredTable
from termsift.table.totals import CorpusStats


class SparkEngine:
    def __init__(self, execution: Execution, storage: Storage) -> None:
        self.storage, self._execution = storage, execution

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats:
        with spark_run(self._execution, self.storage, frame_of(corpus)) as run:
            plan, partial_tables = self._map(run, corpus, analyser, None)
            with run.workspace.tasks_output(output, self._execution.overwrite) as place:
                return _collect(run, terms.count(run, plan, partial_tables, place))[0]

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, list[ScoredPairs] | None]:
        with spark_run(self._execution, self.storage, frame_of(source)) as run:
            plan, partial_tables = self._map(run, source, analyser, scoring)
            plan = replace(plan, result_format=folder and format_of(folder))
            with run.workspace.tasks_output(folder, self._execution.overwrite) as place:
                corpus_stats, ranges = _collect(run, terms.score(run, plan, scoring, partial_tables, place))
        return corpus_stats, None if folder else ranges

    def score_frame(
        self, corpus: Corpus, analyser: Analyser, scoring: Scoring
    ) -> tuple[CorpusStats, DataFrame]:
        """The work is done at once, so that errors come from here. All pairs stay cached in the cluster."""
        with spark_run(self._execution, self.storage, corpus.records) as run:
            plan, partial_tables = self._map(run, corpus, analyser, scoring)
            ranked = terms.score(run, plan, scoring, partial_tables, "")
            if scoring.top_k is not None:
                corpus_stats, ranges = _collect(run, ranked)
                rows = Results(corpus_stats.totals, scoring, analyser).reader(ranges).read_all()
                return corpus_stats, frames.from_arrow(run.executors.spark, rows)
            ranked.persist()
            corpus_stats, _ = _collect(run, ranked.where(f"key = {terms.CORPUS_STATS}"))
            results = Results(corpus_stats.totals, scoring, analyser)
            pairs = ranked.where(f"key != {terms.CORPUS_STATS}")
            result = run.executors.map(
                pairs, partial(_result_rows, results), frames.schema_of(results.schema)
            )
            return corpus_stats, result.orderBy("class", "rank")

    def pagerank(
        self, graph: GraphInput, problem: PageRankProblem, folder: str | None
    ) -> tuple[GraphSummary, Ranks | None]:
        execution, top = self._execution, problem.ranking.top
        with spark_run(execution, self.storage, frame_of(graph)) as run, run.executors.defining():
            blocks = BlockGraph(run, graph, problem, execution.workers)
            with (
                pagerank.iterated(blocks, execution.checkpoint) as inbox,
                run.workspace.tasks_output(folder, execution.overwrite) as place,
            ):
                write = partial(
                    _write_ranks, place, self.storage, folder and format_of(folder), problem.names
                )
                if folder and top is None:
                    blocks.with_ranks(inbox, write).count()
                    return blocks.summary, None
                packed = blocks.with_ranks(inbox, _packed_ranks).collect()
                ranks = Ranks.join([unpack(each) for _, each in packed]).best(top)
                if folder:
                    list(write(0, ranks))
        return blocks.summary, None if folder else ranks

    def pagerank_frame(self, graph: GraphInput, problem: PageRankProblem) -> tuple[GraphSummary, DataFrame]:
        """The ranks stay on the executors, and the links are let go."""
        with spark_run(self._execution, self.storage, graph.records) as run, run.executors.defining():
            blocks = BlockGraph(run, graph, problem, self._execution.workers)
            with pagerank.iterated(blocks, self._execution.checkpoint) as inbox:
                packed = run.executors.spark.createDataFrame(blocks.with_ranks(inbox, _packed_ranks), SCHEMA)
                schema = frames.schema_of(schema_for(problem.names))
                kept = run.executors.map(packed, partial(_rank_rows, problem.names), schema).localCheckpoint()
        ordered = kept.orderBy(kept["rank"].desc(), "node")
        return blocks.summary, ordered.limit(problem.ranking.top) if problem.ranking.top else ordered

    def _map(
        self, run: SparkRun, source: Corpus | StoredTable, analyser: Analyser, scoring: Scoring | None
    ) -> tuple[Plan, DataFrame]:
        """The first stage: partial tables by bucket, from a corpus or from a table's parts."""
        execution = self._execution
        if isinstance(source, StoredTable):
            tasks = run.shared(divide(source, run.workspace)).tasks
            return Plan.of(source, analyser, scoring, None, 0, 1), map_tasks(
                run.executors, tasks, StoredPart.messages
            )
        corpus = SparkCorpus(run, source)
        plan = Plan.of(
            source,
            analyser,
            scoring,
            execution.memory,
            corpus.size,
            execution.workers or run.executors.parallelism,
        )
        return plan, corpus.map(plan, partial(stages.count_split, plan))


def _collect(run: SparkRun, messages: DataFrame) -> tuple[CorpusStats, list[Any]]:
    received = {row.key: unpack(bytes(row.message)) for row in messages.collect()}
    if terms.CORPUS_STATS not in received:
        raise TermsiftError("the input has no documents: it is empty")
    corpus_stats = received.pop(terms.CORPUS_STATS)
    corpus_stats.audit.problems = list(map(run.lines.place, corpus_stats.audit.problems))
    return corpus_stats, [received[key] for key in sorted(received)]


def _result_rows(results: Results, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, pairs in from_batches(batches):
        yield from map(frames.narrow, results.batches([pairs]))


def _packed_ranks(index: int, ranks: Ranks) -> Iterator[tuple[int, bytes]]:
    yield index, pack(ranks)


def _write_ranks(
    place: str, storage: Storage, suffix: str | None, names: dict[str, str], index: int, ranks: Ranks
) -> Iterator[int]:
    with delivered(place, storage.hadoop) as folder:
        write_part(ranks.reader(names), folder, index, suffix or "")
    yield index


def _rank_rows(names: dict[str, str], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, ranks in from_batches(batches):
        yield from map(frames.narrow, ranks.reader(names))
