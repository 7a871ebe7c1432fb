"""What running a job takes. Hadoop and the simulator differ only in this."""

import base64
import pickle
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.tasks import Work
from termsift.mapreduce.wire import pack
from termsift.settings import Execution
from termsift.storage.storage import Storage
from termsift.storage.workspace import Workspace

REDUCERS = "mapreduce.job.reduces"
INPUT_PER_REDUCER = 512 << 20
MOST_REDUCERS = 8192


class JobFailed(TermsiftError):
    """`log` may hold the notes of failed tasks."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class Launcher(ABC):
    storage: Storage
    execution: Execution
    jobconf: dict[str, str]  # the user's settings over termsift's

    @abstractmethod
    def workspace(self) -> Workspace: ...

    @abstractmethod
    def run_steps(
        self,
        job: type[Job],
        spec: str,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
    ) -> None:
        """Raises `JobFailed`. `spec` is a local file, and the other paths are as tasks see them."""

    @abstractmethod
    def lines_of(self, pattern: str) -> list[bytes]:
        """The lines of the files of a job's output that match a glob."""

    def reducers_for(self, size: int) -> int:
        wanted = self.jobconf.get(REDUCERS, str(min(MOST_REDUCERS, max(1, round(size / INPUT_PER_REDUCER)))))
        if not wanted.isdecimal() or int(wanted) < 1:
            raise TermsiftError(f"{REDUCERS} must be a whole number from 1 up, not {wanted!r}")
        return int(wanted)

    def run_job(
        self,
        job: type[Job],
        spec: Any,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
        lines: LineFinder,
    ) -> None:
        path = workspace.new_path()
        path.write_bytes(pickle.dumps(spec))
        try:
            self.run_steps(job, str(path), inputs, output, reducers, workspace)
        except JobFailed as failure:
            raise lines.error_in(failure.log) or failure from None


def inputs_of(work: Work, workspace: Workspace) -> list[str]:
    """The files to split, and a folder with a one-line file for each other task, so that each gets a mapper."""
    folder = workspace.new_path()
    folder.mkdir()
    for index, task in enumerate(work.tasks):
        (folder / f"task-{index}").write_bytes(base64.b64encode(pack(task)) + b"\n")
    return [each.path for each in work.splittable] + ([workspace.share(str(folder))] if work.tasks else [])
