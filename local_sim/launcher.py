"""`--engine sim`: the Hadoop jobs, unchanged, under the simulator."""

import glob
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job
from termsift.jobs.streaming.launcher import Launcher
from termsift.jobs.streaming.term_job import TermJob
from termsift.limits import usable_cores
from termsift.local_sim.conditions import Conditions
from termsift.local_sim.runner import SimRunner
from termsift.local_sim.simulation import Simulation
from termsift.output.messages import tell
from termsift.settings import Execution
from termsift.storage.file_system import FileSystem
from termsift.storage.hadoop_command import lines_in
from termsift.storage.site import for_file_systems
from termsift.storage.storage import Storage
from termsift.storage.uris import public
from termsift.storage.workspace import Workspace


class SimLauncher(Launcher):
    conditions = Conditions()

    def __init__(self, execution: Execution) -> None:
        logging.getLogger("mrjob").addHandler(logging.NullHandler())
        self.execution, self.jobconf = execution, execution.conf
        self.storage = Storage(settings=partial(for_file_systems, execution.conf))
        self.applications = []

    def workspace(self) -> Workspace:
        return Workspace(self.storage, self.execution.temp_dir)

    @staticmethod
    def cuts(system: FileSystem) -> bool:
        return system.is_local

    def lines_of(self, pattern: str) -> Iterator[bytes]:
        return lines_in(map(Path, sorted(glob.glob(pattern))))

    def place_of(self, folder: str) -> str:
        if not self.storage.at(folder).is_local:
            raise TermsiftError(f"the simulator writes only to this machine, not to {public(folder)}")
        return os.path.abspath(folder)

    def run_steps(
        self,
        job: type[Job],
        spec: str,
        inputs: Sequence[str],
        output: str,
        settings: Mapping[str, str],
        workspace: Workspace,
    ) -> None:
        arguments = ["-r", "local", "--no-conf", "--spec", spec, "--output-dir", output]
        options = job([*arguments, "--local-tmp-dir", str(workspace.local), *inputs])._runner_kwargs()
        with SimRunner(
            self.conditions, self.execution.workers or usable_cores(), dict(settings), **options
        ) as runner:
            runner.run()
        if not self.execution.quiet and issubclass(job, TermJob):
            for line in Simulation([], runner.reports, Path(output)).report():
                tell(line)
