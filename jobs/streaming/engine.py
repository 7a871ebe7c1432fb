"""The driver of `--engine hadoop` and `--engine sim`."""

from dataclasses import replace

from mrjob.protocol import StandardJSONProtocol

from termsift.analysis import Analyser
from termsift.errors import TermsiftError
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.ranking import GraphSummary, PageRankProblem
from termsift.graphs.ranks import Ranks
from termsift.jobs.chi_square import ChiSquareJob
from termsift.jobs.count import CountJob
from termsift.jobs.score import ScoreJob
from termsift.jobs.streaming.job import Job
from termsift.jobs.streaming.launcher import Launcher, inputs_of
from termsift.jobs.streaming.pagerank_driver import PageRankDriver
from termsift.jobs.streaming.results import gather
from termsift.jobs.streaming.split import JobSpec
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.splits import SplitSources
from termsift.mapreduce.tasks import divide
from termsift.output.formats import format_of
from termsift.reading.corpus import Corpus
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.storage.uris import literal
from termsift.table.stored import StoredTable
from termsift.table.totals import CorpusStats


class MapReduceEngine:
    def __init__(self, launcher: Launcher) -> None:
        self.launcher, self.storage, self.execution = launcher, launcher.storage, launcher.execution

    def pagerank(
        self, graph: GraphInput, problem: PageRankProblem, folder: str | None
    ) -> tuple[GraphSummary, Ranks | None]:
        if folder and problem.ranking.top:
            raise TermsiftError("--top gives few rows; name a local file for them, not a folder of parts")
        with self.launcher.workspace() as workspace:
            driver = PageRankDriver(self.launcher, workspace, problem)
            summary = driver.iterate(graph)
            return summary, driver.ranks(summary.nodes, folder)

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> CorpusStats:
        return self._run(CountJob, corpus, analyser, None, output)[0]

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, scoring: Scoring, folder: str | None
    ) -> tuple[CorpusStats, list[ScoredPairs] | None]:
        corpus_stats, pairs = self._run(ScoreJob, source, analyser, scoring, folder)
        return corpus_stats, None if folder else [pairs]

    def _run(
        self,
        fast_job: type[Job],
        source: Corpus | StoredTable,
        analyser: Analyser,
        scoring: Scoring | None,
        folder: str | None,
    ) -> tuple[CorpusStats, ScoredPairs]:
        execution = self.execution
        job = fast_job if execution.combine == "mapper" or isinstance(source, StoredTable) else ChiSquareJob
        with self.launcher.workspace() as workspace:
            work = divide(source, workspace)
            reducers = self.launcher.reducers_for(work.size)
            plan = Plan.of(source, analyser, scoring, execution.memory, work.size, reducers)
            if scoring and folder:
                plan = replace(plan, result_format=format_of(folder), class_ranges=reducers)
            spec = JobSpec(plan, SplitSources(work.splittable), execution.combine)
            inputs, lines = inputs_of(work, workspace), LineFinder(work.splittable, self.storage)
            with workspace.job_output(folder, execution.overwrite) as output:
                self.launcher.run_job(job, spec, inputs, output, reducers, workspace, lines)
                records = map(
                    StandardJSONProtocol().read, self.launcher.lines_of(f"{literal(output)}/part-*")
                )
                corpus_stats, pairs = gather(records, scoring or Scoring())
            corpus_stats.audit.problems = list(map(lines.place, corpus_stats.audit.problems))
        return corpus_stats, pairs
