"""The driver of the MapReduce engines. Hadoop and the simulator differ only in how they run a job."""

import base64
import pickle
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from mrjob.protocol import StandardJSONProtocol

from termsift.analysis import Analyser
from termsift.cluster.failures import LineFinder
from termsift.cluster.plan import TASK_MEMORY, Plan, buckets_for
from termsift.cluster.tasks import divide
from termsift.cluster.wire import pack
from termsift.cluster.workspace import Workspace
from termsift.counting.storage import StoredTable
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.filesystems import Files, without_scheme
from termsift.jobs.base import Job
from termsift.jobs.count import CountJob
from termsift.jobs.reading import Orders
from termsift.jobs.results import gather
from termsift.jobs.score import ScoreJob
from termsift.output.formats import format_of
from termsift.reading.corpus import Corpus
from termsift.reading.options import Reading
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.settings import Running

REDUCERS = "mapreduce.job.reduces"
INPUT_PER_REDUCER = 512 << 20
MOST_REDUCERS = 8192


class JobFailed(TermsiftError):
    """`log` may hold the notes of failed tasks."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class MapReduceEngine(ABC):
    files: Files
    running: Running
    jobconf: dict[str, str]  # the user's settings over termsift's

    @abstractmethod
    def workspace(self) -> Workspace: ...

    @abstractmethod
    def run_steps(
        self,
        job: type[Job],
        orders: str,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
    ) -> None:
        """Raises `JobFailed`. `orders` is a local file, and the other paths are as tasks see them."""

    @abstractmethod
    def output_lines(self, output: str) -> list[bytes]: ...

    def reducers_for(self, size: int) -> int:
        wanted = self.jobconf.get(REDUCERS, str(min(MOST_REDUCERS, max(1, round(size / INPUT_PER_REDUCER)))))
        if not wanted.isdecimal() or int(wanted) < 1:
            raise TermsiftError(f"{REDUCERS} must be a whole number from 1 up, not {wanted!r}")
        return int(wanted)

    def run_job(
        self,
        job: type[Job],
        orders: Any,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
        lines: LineFinder,
    ) -> None:
        path = workspace.new_path()
        path.write_bytes(pickle.dumps(orders))
        try:
            self.run_steps(job, str(path), inputs, output, reducers, workspace)
        except JobFailed as failure:
            raise lines.error_in(failure.log) or failure from None

    def count(self, corpus: Corpus, analyser: Analyser, output: str) -> Census:
        return self._run(CountJob, corpus, analyser, None, output)[0]

    def score(
        self, source: Corpus | StoredTable, analyser: Analyser, question: Question, folder: str | None
    ) -> tuple[Census, Pairs | None]:
        census, pairs = self._run(ScoreJob, source, analyser, question, folder)
        return census, None if folder else pairs

    def _run(
        self,
        job: type[Job],
        source: Corpus | StoredTable,
        analyser: Analyser,
        question: Question | None,
        folder: str | None,
    ) -> tuple[Census, Pairs]:
        with self.workspace() as workspace:
            work = divide(source, workspace)
            reducers = self.reducers_for(work.size)
            stored = isinstance(source, StoredTable)
            plan = Plan(
                Reading() if isinstance(source, StoredTable) else source.reading,
                analyser,
                source.layout.parts if isinstance(source, StoredTable) else buckets_for(work.size, reducers),
                question,
                self.running.memory or TASK_MEMORY,
                self.files,
                format_of(folder) if question and folder else None,
                reducers,
            )
            splittable = {without_scheme(each.path): each for each in work.splittable}
            orders = Orders(plan, "mapper" if stored else self.running.combine, splittable)
            inputs = [each.path for each in work.splittable]
            if work.tasks:
                inputs.append(share_tasks(work.tasks, workspace))
            lines = LineFinder(work.splittable, self.files)
            with workspace.job_output(folder, self.running.overwrite) as output:
                self.run_job(job, orders, inputs, output, reducers, workspace, lines)
                census, pairs = gather(map(StandardJSONProtocol().read, self.output_lines(output)), question)
            census.audit.problems = list(map(lines.place, census.audit.problems))
        return census, pairs


def share_tasks(tasks: Sequence[object], workspace: Workspace) -> str:
    """A folder with a one-line file for each task, so that each gets a mapper."""
    folder = workspace.new_path()
    folder.mkdir()
    for index, task in enumerate(tasks):
        (folder / f"task-{index}").write_bytes(base64.b64encode(pack(task)) + b"\n")
    return workspace.share(str(folder))
