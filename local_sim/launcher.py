"""`--engine sim`: the Hadoop jobs, unchanged, under the simulator."""

import glob
import logging
from collections.abc import Sequence
from pathlib import Path

from termsift.jobs.streaming.job import Job
from termsift.jobs.streaming.launcher import REDUCERS, Launcher
from termsift.jobs.streaming.term_job import TermJob
from termsift.limits import usable_cores
from termsift.local_sim.conditions import Conditions
from termsift.local_sim.runner import SimRunner
from termsift.local_sim.simulation import Simulation
from termsift.output.messages import tell
from termsift.settings import Execution
from termsift.storage.storage import Storage
from termsift.storage.workspace import Workspace


class SimLauncher(Launcher):
    conditions = Conditions()

    def __init__(self, execution: Execution) -> None:
        logging.getLogger("mrjob").addHandler(logging.NullHandler())
        self.execution, self.storage, self.jobconf = execution, Storage(), execution.conf

    def workspace(self) -> Workspace:
        return Workspace(self.storage, self.execution.temp_dir)

    def lines_of(self, pattern: str) -> list[bytes]:
        return [line for path in sorted(glob.glob(pattern)) for line in Path(path).read_bytes().splitlines()]

    def run_steps(
        self,
        job: type[Job],
        spec: str,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
    ) -> None:
        arguments = ["-r", "local", "--no-conf", "--spec", spec, "--output-dir", output]
        options = job([*arguments, "--local-tmp-dir", str(workspace.local), *inputs])._runner_kwargs()
        settings = self.jobconf | job.JOBCONF | {REDUCERS: str(reducers)}
        with SimRunner(
            self.conditions, self.execution.workers or usable_cores(), settings, **options
        ) as runner:
            runner.run()
        if not self.execution.quiet and issubclass(job, TermJob):
            for line in Simulation([], runner.reports, Path(output)).report():
                tell(line)
