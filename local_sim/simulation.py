"""`termsift simulate`: runs a job from its file, reports on it, and checks that its answer is stable."""

import logging
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from termsift.errors import TermsiftError, counted
from termsift.limits import usable_cores
from termsift.local_sim.conditions import PLAINEST, Conditions
from termsift.local_sim.loading import load_job
from termsift.local_sim.runner import SimRunner
from termsift.local_sim.shuffle import to_records
from termsift.local_sim.splits import HIDDEN, no_such_input
from termsift.local_sim.step import StepReport
from termsift.storage.listings import name_of
from termsift.storage.storage import Storage

STAGES = ("map input", "map output", "combine output", "shuffled", "reduce output")


@dataclass(frozen=True)
class Simulation:
    parts: list[bytes]  # the content of each part file
    steps: list[StepReport]
    folder: Path  # temporary
    stray_lines: Sequence[str] = ()  # says what tasks printed among their records

    def __repr__(self) -> str:
        return f"<Simulation of {counted(len(self.steps), 'step')}, with {counted(len(self.parts), 'part file')}>"

    def report(self) -> Iterator[str]:
        for number, step in enumerate(self.steps, 1):
            tasks = {"mapper": step.maps, "reducer": step.reducers, "failed attempt": step.failed_attempts}
            yield f"step {number}: " + ", ".join(counted(count, noun) for noun, count in tasks.items())
            for stage in STAGES:
                if stage in step.records:
                    yield f"  {stage:<16}{step.records[stage]:>12,} records{step.sizes[stage]:>15,} bytes"
            for (group, name), amount in sorted(step.counters.items()):
                yield f"  counter {group} / {name}: {amount:,}"
        yield from self.stray_lines

    def answer(self) -> dict[bytes, list[bytes]]:
        """The values of each key, in whatever part or order they came."""
        values = defaultdict(list)
        for key, value in sorted(to_records(b"".join(self.parts))):
            values[key].append(value)
        return values


class Simulator(ExitStack):
    def __init__(
        self,
        script: str,
        inputs: list[str],
        job_args: Sequence[str],
        settings: dict[str, str],
        output: str | None,
    ) -> None:
        super().__init__()
        logging.getLogger("mrjob").addHandler(logging.NullHandler())
        self._job = load_job(script, job_args)
        self._script, self._job_args = os.path.abspath(script), list(job_args)
        self._settings, self._output = settings, output
        if output is not None:
            Storage().check_output(output)
            if Storage().at(output).entry(output):
                raise TermsiftError(
                    f"{output} exists, and Hadoop never writes into a folder that does; choose another"
                )
        self._scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="termsift-")))
        self._inputs = [
            self._saved_input() if path == "-" else self._on_this_machine(path) for path in inputs
        ]

    def _on_this_machine(self, pattern: str) -> str:
        """Remote files are copied to a folder, which stands for them."""
        if (system := Storage().at(pattern)).is_local:
            return os.path.abspath(pattern)
        named = system.matching(pattern)
        files = [
            file for each in named for file in (system.files_in(each.path) if each.is_folder else [each])
        ]
        if not (files := [file for file in files if not name_of(file).startswith(HIDDEN)]):
            raise no_such_input(pattern)
        folder = tempfile.mkdtemp(dir=self._scratch)
        system.expect(files)
        for number, file in enumerate(files):
            with (
                system.reading(file.path) as stream,
                open(f"{folder}/{number}-{name_of(file)}", "wb") as copy,
            ):
                shutil.copyfileobj(stream, copy)
        return folder

    def _saved_input(self) -> str:
        with open(self._scratch / "stdin", "ab") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return file.name

    def run(self, seed: int | None, trace: Callable[[str], None] | None) -> Simulation:
        simulation = self._run(Conditions() if seed is None else Conditions.varied(seed))
        if trace:
            for number, step in enumerate(simulation.steps, 1):
                for line in (f"step {number}", *(f"  {line}" for line in step.trace)):
                    trace(line)
        return simulation

    def check(self, runs: int) -> None:
        expected = self._run(PLAINEST).answer()
        for seed in range(1, runs + 1):
            conditions = Conditions.varied(seed)
            try:
                found = self._run(conditions).answer()
            except TermsiftError as error:
                raise TermsiftError(f"with --seed {seed} ({conditions}) {error}") from None
            for key in sorted(expected.keys() | found.keys()):
                if found[key] != expected[key]:
                    raise TermsiftError(
                        f"the answer depends on how the job is run: with --seed {seed} ({conditions}), "
                        f"the key {_shown([key])} gives {_shown(found[key])}, "
                        f"against {_shown(expected[key])} without combiners and with sorted values"
                    )
        if not expected:
            raise TermsiftError("--check has nothing to compare: the job gives no output on this input")

    def keep(self, simulation: Simulation) -> None:
        if self._output is not None:
            with Storage().publish(self._output) as draft:
                shutil.copytree(simulation.folder, draft.folder(), dirs_exist_ok=True)

    def _run(self, conditions: Conditions) -> Simulation:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        try:
            job = self._job(["-r", "local", *self._job_args, *self._inputs])
        except ValueError as error:
            raise TermsiftError(f"the job refuses its options: {error}") from None
        options = job._runner_kwargs() | {"output_dir": str(folder), "mr_job_script": self._script}
        with SimRunner(conditions, usable_cores(), self._settings, **options) as runner:
            runner.run()
        parts = [path.read_bytes() for path in sorted(folder.glob("part-*"))]
        return Simulation(parts, runner.reports, folder, runner.stray_lines())


def _shown(values: list[bytes]) -> str:
    return ", ".join(value.decode(errors="replace")[:80] for value in values[:5]) if values else "nothing"
