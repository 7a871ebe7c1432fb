"""The driver of `--engine hadoop` and `--engine sim`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mrjob.protocol import StandardJSONProtocol

from termsift.analysis import Analyser
from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks
from termsift.jobs.chi_square import ChiSquareJob
from termsift.jobs.count import CountJob
from termsift.jobs.score import ScoreJob
from termsift.jobs.streaming.corpus_job import ShuffleJob, documents_in, file_of
from termsift.jobs.streaming.job import Job
from termsift.jobs.streaming.launcher import Launcher, inputs_of
from termsift.jobs.streaming.pagerank_driver import PageRankDriver
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.jobs.streaming.results import gather
from termsift.jobs.streaming.split import JobSpec
from termsift.jobs.streaming.table_job import PartsJob, PartsSpec
from termsift.mapreduce.cluster import ClusterEngine, stored_size
from termsift.mapreduce.dividing import Divider, Work
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.parts import TableJob, parts_of, shares_of
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.shuffling import CorpusJob, ShufflePlan
from termsift.mapreduce.sizing import TABLE_RATIO, USUAL_TASK, Sizing
from termsift.mapreduce.splits import SplitSources
from termsift.output.formats import format_of
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus, Prepared
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.storage.names import PARTS
from termsift.storage.uris import literal
from termsift.storage.workspace import Workspace
from termsift.table.stored import StoredTable
from termsift.table.table import Table
from termsift.table.totals import CorpusStats


class MapReduceEngine(ClusterEngine):
    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher.execution, launcher.storage)
        self.launcher, self.applications = launcher, launcher.applications
        self._task_size = self.execution.task_size or USUAL_TASK
        self._counted: list[Table] = []

    def pagerank(
        self, graph: GraphInput, problem: PageRankProblem, folder: str | None
    ) -> tuple[GraphSummary, list[Ranks] | None]:
        if folder and problem.ranking.top:
            raise TermsiftError("--top gives few rows; name a local file for them, not a folder of parts")
        return PageRankDriver(self.launcher, self._workspace(), problem).rank(graph, folder)

    def shuffled(self, corpus: Corpus, analyser: Analyser, job: CorpusJob) -> Prepared:
        launcher, workspace = self.launcher, self._workspace()
        work = self.divider(workspace).divide(corpus)
        plan = Plan.of(corpus, analyser, None, self.execution.memory, self.sizing(work, analyser))
        shuffle = ShufflePlan(job, plan, job.keys_for(work.size, work.task_size, launcher.reducers or 1))
        inputs = inputs_of(work.tasks, work.splittable, workspace)
        with workspace.job_output(None, overwrite=False) as (place, _):
            spec = JobSpec(shuffle, SplitSources(work.splittable))
            reducers = launcher.reducers or shuffle.keys
            launcher.run_job(ShuffleJob, spec, inputs, place, reducers, workspace, work)
        audit, sizes = Audit(), {}
        for key, message in map(WireProtocol().read, launcher.lines_of(f"{literal(place)}/part-*")):
            if isinstance(message, Audit):
                audit.add(message)
            else:
                sizes[key] = message
        LineFinder(work.in_pieces, self.storage).number_lines(audit)
        audit.check(corpus.reading)
        parts = [
            partial(documents_in, f"{place}/{PARTS}/{file_of(key)}", self.storage) for key in sorted(sizes)
        ]
        return Prepared(parts, sum(sizes.values()), audit)

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats:
        return self._run(CountJob, corpus, analyser, None, output)[0]

    def _table_of_corpus(self, corpus: Corpus, analyser: Analyser) -> tuple[Table, CorpusStats]:
        corpus_stats, _, place = self._run(CountJob, corpus, analyser, None, None)
        self._counted.append(StoredTable.open(f"{place}/{PARTS}", self.storage))
        return self._counted[-1], corpus_stats

    def divider(self, workspace: Workspace) -> Divider:
        return self.launcher.divider(workspace)

    def sizing(self, work: Work, analyser: Analyser) -> Sizing:
        sizing = Sizing.of(work.size, analyser.ngrams[1], work.task_size, reducers=self.launcher.reducers)
        return sizing if self.execution.combine == "mapper" else replace(sizing, reducers=sizing.buckets)

    def table_tasks(self, table: Table, buckets: range) -> list[range]:
        return shares_of(buckets, -(-stored_size(table) * TABLE_RATIO // self._task_size))

    def _score_corpus(
        self, corpus: Corpus, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, list[ScoredPairs] | None]:
        corpus_stats, pairs, _ = self._run(ScoreJob, corpus, analyser, scoring, folder)
        return corpus_stats, None if folder else [pairs]

    def _is_small(self, corpus: Corpus) -> bool:
        return corpus.unpacked_size <= self._task_size

    def _least_ranges(self) -> int:
        return self.launcher.reducers or 1

    def _run_on(self, table: Table, buckets: range, job: TableJob, output: str | None = None) -> list[Any]:
        table, job = job.beneath(table)
        # A job takes 20 s to start. The driver is quicker with a sample, or with a small table of this run's own.
        is_small = any(table is own for own in self._counted) and stored_size(table) <= self._task_size // 2
        if not (output or job.reducer) and (is_small or len(buckets) < len(table.parts)):
            return [message for _, message in job.mapper(parts_of(table, buckets), Path())]
        workspace, launcher = self._workspace(), self.launcher
        inputs = inputs_of(self.table_tasks(table, buckets), [], workspace)
        table = self._as_tasks_see(table, workspace)
        with workspace.job_output(output, self.execution.overwrite) as (place, delivery):
            reducers = min(job.reducers, launcher.reducers or job.reducers)
            launcher.run_job(PartsJob, PartsSpec(table, job, delivery), inputs, place, reducers, workspace)
            lines = () if output else launcher.lines_of(f"{literal(place)}/part-*")
            return [
                message for _, message in sorted(map(WireProtocol().read, lines), key=lambda each: each[0])
            ]

    def _run(
        self,
        fast_job: type[Job],
        corpus: Corpus,
        analyser: Analyser,
        scoring: Scoring | None,
        folder: str | None,
    ) -> tuple[CorpusStats, ScoredPairs, str]:
        """Gives the corpus's statistics, the best pairs, and the place of the job's own output."""
        execution, launcher, workspace = self.execution, self.launcher, self._workspace()
        work = self.divider(workspace).divide(corpus)
        plan = Plan.of(corpus, analyser, scoring, execution.memory, self.sizing(work, analyser))
        reducers = launcher.reducers or Sizing.of(work.size, 1, work.task_size).reducers
        if scoring and folder:
            plan = replace(plan, result_format=format_of(folder), class_ranges=reducers)
        job = fast_job if execution.combine == "mapper" else ChiSquareJob
        inputs = inputs_of(work.tasks, work.splittable, workspace)
        with workspace.job_output(folder, execution.overwrite) as (place, delivery):
            spec = JobSpec(replace(plan, delivery=delivery), SplitSources(work.splittable), execution.combine)
            launcher.run_job(job, spec, inputs, place, reducers, workspace, work)
            records = map(StandardJSONProtocol().read, launcher.lines_of(f"{literal(place)}/part-*"))
            corpus_stats, pairs = gather(records, scoring or Scoring())
        LineFinder(work.in_pieces, self.storage).number_lines(corpus_stats.audit)
        return corpus_stats, pairs, place

    def _workspace(self) -> Workspace:
        return self.enter_context(self.launcher.workspace())
