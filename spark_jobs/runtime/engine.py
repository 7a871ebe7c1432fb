"""`--engine spark`: starts each job, and brings its result to the driver or leaves it as a DataFrame."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from termsift.analysis.analyser import Analyser
from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks
from termsift.mapreduce import stages
from termsift.mapreduce.cluster import ClusterEngine, has_many_pairs, stored_size
from termsift.mapreduce.dividing import Divider, Work
from termsift.mapreduce.engine import Application
from termsift.mapreduce.parts import TableJob, shares_of
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.shuffling import CorpusJob
from termsift.mapreduce.sizing import FEW_REDUCERS, TABLE_RATIO, Sizing, task_size_for
from termsift.output.formats import format_of
from termsift.output.messages import tell
from termsift.reading.corpus import Corpus, Prepared
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import Results
from termsift.settings import Execution
from termsift.spark_jobs import terms
from termsift.spark_jobs.runtime import frames, ranks
from termsift.spark_jobs.runtime.corpora import SparkCorpus
from termsift.spark_jobs.runtime.messages import from_batches
from termsift.spark_jobs.runtime.run import SparkRun, send, spark_divider
from termsift.spark_jobs.runtime.session import Jvm, without_pandas_warnings
from termsift.spark_jobs.runtime.shuffling import shuffled
from termsift.spark_jobs.runtime.tables import CachedTable, run_on_parts
from termsift.storage.storage import Storage
from termsift.storage.task_files import Delivery
from termsift.storage.workspace import Workspace
from termsift.table.table import Header, Table
from termsift.table.totals import CorpusStats

# Spark caches a partition as one batch in the JVM's heap, which must hold it.
BUCKETS_PER_CACHED_PARTITION = 8


class SparkEngine(ClusterEngine):
    """`frame` is the input, if that is a DataFrame. The session starts with the first job."""

    def __init__(self, execution: Execution, frame: DataFrame | None = None) -> None:
        self._jvm, self._frame = Jvm(execution), frame
        super().__init__(execution, Storage(settings=self._jvm.file_settings))
        self.enter_context(without_pandas_warnings())
        self.enter_context(self._jvm)

    @cached_property
    def run(self) -> SparkRun:
        run = self.enter_context(SparkRun(self.execution, self.storage))
        run.start(
            self._jvm.session(None if self._frame is None else self._frame.sparkSession), self._announce
        )
        return run

    def shuffled(self, corpus: Corpus, analyser: Analyser, job: CorpusJob) -> Prepared:
        documents, plan = self._planned(corpus, analyser, None)
        return shuffled(self.run, documents, plan, job)

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats:
        plan, partial_tables = self._map(corpus, analyser, None)
        with self.run.delivery_to(output) as delivery:
            messages = terms.count(self.run.executors, replace(plan, delivery=delivery), partial_tables)
            return self._collect(messages, delivery)[0]

    def _table_of_corpus(self, corpus: Corpus, analyser: Analyser) -> tuple[CachedTable, CorpusStats]:
        plan, partial_tables = self._map(corpus, analyser, None)
        messages = terms.count(self.run.executors, plan, partial_tables)
        if plan.buckets > BUCKETS_PER_CACHED_PARTITION * plan.reducers:
            messages = messages.repartition(plan.buckets // BUCKETS_PER_CACHED_PARTITION, "key")
        self.run.callback(messages.persist(StorageLevel.DISK_ONLY).unpersist)
        corpus_stats, _ = self._collect(messages.where(f"key = {terms.CORPUS_STATS}"))
        header = Header.of(analyser, plan.reading, corpus_stats, plan.origin)
        return CachedTable(header, plan.buckets, messages), corpus_stats

    def from_arrow(self, rows: pa.Table) -> DataFrame:
        return frames.from_arrow(self.run.executors.spark, rows)

    def score_frame(
        self, source: Corpus | Table, analyser: Analyser, scoring: Scoring
    ) -> tuple[CorpusStats, DataFrame]:
        """The work is done at once, so that errors come from here. Many pairs stay cached in the cluster."""
        executors = self.run.executors
        if not has_many_pairs(scoring, classes=2):
            corpus_stats, ranges = self.score(source, analyser, scoring, None)
            rows = Results(corpus_stats.totals, scoring, analyser).reader(ranges or []).read_all()
            return corpus_stats, self.from_arrow(rows)
        table, corpus_stats = self.table_of(source, analyser)
        results = Results(corpus_stats.totals, scoring, analyser)
        ranked = self._messages_of(table, range(len(table.parts)), self._sorting(table, scoring, None), None)
        result = executors.map(
            ranked, partial(_result_rows, results), frames.schema_of(results.schema)
        ).persist()
        result.count()
        return corpus_stats, result.orderBy("class", "rank")

    def pagerank(
        self, graph: GraphInput, problem: PageRankProblem, folder: str | None
    ) -> tuple[GraphSummary, list[Ranks] | None]:
        return ranks.of_graph(self.run, graph, problem, folder)

    def pagerank_frame(self, graph: GraphInput, problem: PageRankProblem) -> tuple[GraphSummary, DataFrame]:
        return ranks.as_frame(self.run, graph, problem)

    def divider(self, workspace: Workspace) -> Divider:
        return spark_divider(workspace, self.execution, self._cores)

    def sizing(self, work: Work, analyser: Analyser) -> Sizing:
        sizing = Sizing.of(work.size, analyser.ngrams[1], work.task_size, self._cores, self.execution.workers)
        # A task costs little on Spark, and small partial tables are added up within the processor's cache.
        least = 1 if self.execution.workers else min(FEW_REDUCERS, sizing.buckets)
        return replace(sizing, reducers=max(least, sizing.reducers))

    def table_tasks(self, table: Table, buckets: range) -> list[range]:
        size = stored_size(table) * TABLE_RATIO
        return shares_of(buckets, -(-size // (self.execution.task_size or task_size_for(size, self._cores))))

    @property
    def _cores(self) -> int:
        """A dry run starts no session, and cannot know."""
        return self.run.executors.parallelism if "run" in vars(self) else 1

    def _score_corpus(
        self, corpus: Corpus, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, list[ScoredPairs] | None]:
        plan, partial_tables = self._map(corpus, analyser, scoring)
        with self.run.delivery_to(folder) as delivery:
            plan = replace(plan, delivery=delivery, result_format=folder and format_of(folder))
            corpus_stats, ranges = self._collect(
                terms.score(self.run.executors, plan, scoring, partial_tables), delivery
            )
        return corpus_stats, None if folder else [each.pairs for each in ranges]

    def _is_small(self, corpus: Corpus) -> bool:
        return False

    def _least_ranges(self) -> int:
        return self.execution.workers or self.run.executors.parallelism

    def _run_on(self, table: Table, buckets: range, job: TableJob, output: str | None = None) -> list[Any]:
        with self.run.delivery_to(output) as delivery:
            messages = self._messages_of(table, buckets, job, delivery)
            return _in_order(
                self.run.received(messages, delivery, are_large=bool(job.reducer) and not output)
            )

    def _messages_of(
        self, table: Table, buckets: range, job: TableJob, delivery: Delivery | None
    ) -> DataFrame:
        workspace, (table, job) = self.run.workspace(), job.beneath(table)
        tasks, table = self.table_tasks(table, buckets), self._as_tasks_see(table, workspace)
        send(workspace)
        return run_on_parts(self.run.executors, table, tasks, job, delivery)

    def _map(self, corpus: Corpus, analyser: Analyser, scoring: Scoring | None) -> tuple[Plan, DataFrame]:
        documents, plan = self._planned(corpus, analyser, scoring)
        return plan, documents.map(plan, partial(stages.count_split, plan))

    def _planned(
        self, corpus: Corpus, analyser: Analyser, scoring: Scoring | None
    ) -> tuple[SparkCorpus, Plan]:
        documents = SparkCorpus(self.run, corpus)
        sizing = self.sizing(documents.work, analyser)
        return documents, Plan.of(corpus, analyser, scoring, self.execution.memory, sizing)

    def _collect(
        self, messages: DataFrame, delivery: Delivery | None = None
    ) -> tuple[CorpusStats, list[Any]]:
        received = _in_order(self.run.received(messages, delivery))
        if not (found := [message for message in received if isinstance(message, CorpusStats)]):
            raise TermsiftError("the input has no documents: it is empty")
        self.run.lines.number_lines(found[0].audit)
        return found[0], [message for message in received if message is not found[0]]

    def _announce(self, application: Application) -> None:
        self.applications.append(application)
        if not self.execution.quiet:
            tell(str(application))


def _in_order(keyed: Iterator[tuple[int, Any]]) -> list[Any]:
    return [message for _, message in sorted(keyed, key=lambda each: each[0])]


def _result_rows(results: Results, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for _, ranked in from_batches(batches):
        yield from map(frames.narrow, results.batches([ranked.pairs], ranked.before))
