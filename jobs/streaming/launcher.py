"""What running a job takes. Hadoop and the simulator differ only in this."""

import base64
import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from termsift.errors import TermsiftError, TransientError
from termsift.jobs.streaming.job import SPLIT_SIZE, Job
from termsift.mapreduce.dividing import Divider, Work
from termsift.mapreduce.engine import Application
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.sizing import USUAL_TASK
from termsift.mapreduce.wire import pack
from termsift.reading.files import Source
from termsift.settings import Execution
from termsift.storage.file_system import FileSystem
from termsift.storage.storage import Storage
from termsift.storage.workspace import Workspace

REDUCERS = "mapreduce.job.reduces"
MAPS = "mapreduce.job.maps"


class JobFailed(TermsiftError):
    """`log` may hold the notes of failed tasks."""

    def __init__(self, message: str, log: str = "", is_transient: bool = False) -> None:
        super().__init__(message)
        self.log, self.error = log, TransientError(message) if is_transient else TermsiftError(message)


class Launcher(ABC):
    storage: Storage
    execution: Execution
    jobconf: dict[str, str]  # the user's settings over termsift's
    applications: list[Application]

    @abstractmethod
    def workspace(self) -> Workspace: ...

    @staticmethod
    @abstractmethod
    def cuts(system: FileSystem) -> bool:
        """Whether it splits the files of lines there by itself."""

    @abstractmethod
    def run_steps(
        self,
        job: type[Job],
        spec: str,
        inputs: Sequence[str],
        output: str,
        settings: Mapping[str, str],
        workspace: Workspace,
    ) -> None:
        """Raises `JobFailed`. `spec` is a local file, and the other paths are as tasks see them."""

    @abstractmethod
    def lines_of(self, pattern: str) -> Iterator[bytes]:
        """The lines of the files of a job's output that match a glob."""

    @abstractmethod
    def place_of(self, folder: str) -> str:
        """A user's folder, as the name that a job's output can go below."""

    @property
    def reducers(self) -> int | None:
        """As many as the user has asked for."""
        if REDUCERS not in self.jobconf:
            return None
        if not (wanted := str(self.jobconf[REDUCERS])).isdecimal() or int(wanted) < 1:
            raise TermsiftError(f"{REDUCERS} must be a whole number from 1 up, not {wanted!r}")
        return int(wanted)

    def divider(self, workspace: Workspace) -> Divider:
        return Divider(workspace, self.cuts, self.execution.task_size)

    def run_job(
        self,
        job: type[Job],
        spec: Any,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
        work: Work | None = None,
    ) -> None:
        """`work` is what the inputs were made of, if they are the user's."""
        path = workspace.new_path()
        path.write_bytes(pickle.dumps(spec))
        # Hadoop's splits are at least the first, and no larger once it is asked for enough of them.
        splits = {SPLIT_SIZE: work.task_size, MAPS: work.mappers} if work else {SPLIT_SIZE: USUAL_TASK}
        settings = splits | self.jobconf | job.JOBCONF | {REDUCERS: reducers}
        try:
            self.run_steps(
                job,
                str(path),
                inputs,
                output,
                {key: str(value) for key, value in settings.items()},
                workspace,
            )
        except JobFailed as failure:
            lines = LineFinder(work.in_pieces if work else [], self.storage)
            raise lines.error_in(failure.log) or failure.error from None


def inputs_of(tasks: Sequence[object], splittable: Sequence[Source], workspace: Workspace) -> list[str]:
    """The files to split, and a folder with a one-line file for each other task, so that each gets a mapper."""
    folder = workspace.new_path()
    folder.mkdir()
    for index, task in enumerate(tasks):
        (folder / f"task-{index}").write_bytes(base64.b64encode(pack(task)) + b"\n")
    return [each.path for each in splittable] + ([workspace.share(str(folder))] if tasks else [])
