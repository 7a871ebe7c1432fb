"""`--engine sim`: the Hadoop jobs, unchanged, under the simulator."""

import glob
import logging
from collections.abc import Sequence
from pathlib import Path

from termsift.cluster.workspace import Workspace
from termsift.filesystems import Files
from termsift.jobs.base import Job
from termsift.jobs.launcher import REDUCERS, Launcher
from termsift.jobs.tables import TableJob
from termsift.local.workers import usable_cores
from termsift.local_sim.conditions import Conditions
from termsift.local_sim.runner import SimRunner
from termsift.local_sim.simulation import Simulation
from termsift.output.messages import tell
from termsift.settings import Running


class SimLauncher(Launcher):
    conditions = Conditions()

    def __init__(self, running: Running) -> None:
        logging.getLogger("mrjob").addHandler(logging.NullHandler())
        self.running, self.files, self.jobconf = running, Files(), running.conf

    def workspace(self) -> Workspace:
        return Workspace(self.files, None, self.running.temp_dir)

    def lines_of(self, pattern: str) -> list[bytes]:
        return [line for path in sorted(glob.glob(pattern)) for line in Path(path).read_bytes().splitlines()]

    def run_steps(
        self,
        job: type[Job],
        orders: str,
        inputs: Sequence[str],
        output: str,
        reducers: int,
        workspace: Workspace,
    ) -> None:
        arguments = ["-r", "local", "--no-conf", "--orders", orders, "--output-dir", output]
        options = job([*arguments, "--local-tmp-dir", str(workspace.local), *inputs])._runner_kwargs()
        settings = self.jobconf | job.JOBCONF | {REDUCERS: str(reducers)}
        with SimRunner(
            self.conditions, self.running.workers or usable_cores(), settings, **options
        ) as runner:
            runner.run()
        if not self.running.quiet and issubclass(job, TableJob):
            for line in Simulation([], runner.reports, Path(output)).report():
                tell(line)
