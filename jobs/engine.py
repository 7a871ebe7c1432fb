"""The driver of `--engine hadoop` and `--engine sim`."""

from mrjob.protocol import StandardJSONProtocol

from termsift.analysis import Analyser
from termsift.cluster.failures import LineFinder
from termsift.cluster.plan import TASK_MEMORY, Plan, buckets_for
from termsift.cluster.tasks import divide
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import literal
from termsift.graphs.graph_input import GraphInput
from termsift.graphs.problem import Problem, Summary
from termsift.graphs.ranks import Ranks
from termsift.jobs.base import Job
from termsift.jobs.count import CountJob
from termsift.jobs.launcher import Launcher, inputs_of
from termsift.jobs.pagerank_driver import PageRankDriver
from termsift.jobs.reading import Orders
from termsift.jobs.results import gather
from termsift.jobs.score import ScoreJob
from termsift.output.formats import format_of
from termsift.reading.corpus import Corpus, Origin
from termsift.reading.options import Reading
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question


class MapReduceEngine:
    def __init__(self, launcher: Launcher) -> None:
        self.launcher, self.files, self.running = launcher, launcher.files, launcher.running

    def pagerank(
        self, graph: GraphInput, problem: Problem, folder: str | None
    ) -> tuple[Summary, Ranks | None]:
        if folder and problem.ranking.top:
            raise TermsiftError("--top gives few rows; name a local file for them, not a folder of parts")
        with self.launcher.workspace() as workspace:
            driver = PageRankDriver(self.launcher, workspace, problem)
            summary = driver.iterate(graph)
            return summary, driver.ranks(summary.nodes, folder)

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census:
        return self._run(CountJob, corpus, analyser, None, output)[0]

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, list[Pairs] | None]:
        census, pairs = self._run(ScoreJob, source, analyser, question, folder)
        return census, None if folder else [pairs]

    def _run(
        self,
        job: type[Job],
        source: Corpus | StoredTable,
        analyser: Analyser,
        question: Question | None,
        folder: str | None,
    ) -> tuple[Census, Pairs]:
        with self.launcher.workspace() as workspace:
            work = divide(source, workspace)
            reducers = self.launcher.reducers_for(work.size)
            stored = isinstance(source, StoredTable)
            plan = Plan(
                Reading(many_classes=True) if isinstance(source, StoredTable) else source.reading,
                analyser,
                source.layout.parts if isinstance(source, StoredTable) else buckets_for(work.size, reducers),
                question,
                self.running.memory or TASK_MEMORY,
                self.files,
                format_of(folder) if question and folder else None,
                reducers,
                Origin() if isinstance(source, StoredTable) else source.origin,
            )
            orders = Orders.of(plan, work, combine="mapper" if stored else self.running.combine)
            inputs = inputs_of(work, workspace)
            lines = LineFinder(work.splittable, self.files)
            with workspace.job_output(folder, self.running.overwrite) as output:
                self.launcher.run_job(job, orders, inputs, output, reducers, workspace, lines)
                census, pairs = gather(
                    map(StandardJSONProtocol().read, self.launcher.lines_of(f"{literal(output)}/part-*")),
                    question,
                )
            census.audit.problems = list(map(lines.place, census.audit.problems))
        return census, pairs
