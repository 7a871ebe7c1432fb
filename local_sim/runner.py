"""An mrjob runner. mrjob prepares the tasks' files and commands; how they are run is Hadoop's way."""

import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mrjob.compat import translate_jobconf
from mrjob.local import LocalMRJobRunner

from termsift.errors import TermsiftError
from termsift.jobs.streaming.launcher import JobFailed
from termsift.local_sim import watcher
from termsift.local_sim.conditions import Conditions
from termsift.local_sim.shuffle import Shuffle
from termsift.local_sim.splits import Split, input_files, make_splits
from termsift.local_sim.step import Step, StepReport

COUNTER = re.compile(r"^reporter:counter:([^,\n]*),([^,\n]*),(-?\d+)$", re.MULTILINE)
PRINTED = re.compile(rf"^{watcher.MARK}(.*)$", re.MULTILINE)
MOST_COUNTERS = 120


class Printed(NamedTuple):
    step: int
    task: str
    line: str
    place: str

    def __str__(self) -> str:
        return (
            f"in step {self.step}, {self.task} printed {self.line!r} at {self.place}, "
            "which Hadoop takes for a record; print to sys.stderr instead"
        )


class SimRunner(LocalMRJobRunner):  # type: ignore[misc]
    _IGNORED_HADOOP_KWARGS = ()

    def __init__(
        self, conditions: Conditions, workers: int, overrides: dict[str, str], **options: Any
    ) -> None:
        """`overrides` win over the settings of the job and of its steps."""
        for kind in ("hadoop_input_format", "hadoop_output_format"):
            if options[kind] and not re.search(r"\.Text(In|Out)putFormat$", options[kind]):
                raise TermsiftError(f"{options[kind]} is Java, which needs real Hadoop")
        super().__init__(**options | {"bootstrap_mrjob": False, "check_input_paths": False})
        self.conditions, self.workers, self.overrides = conditions, workers, overrides
        self.reports: list[StepReport] = []
        self.printed: list[Printed] = []

    def stray_lines(self) -> list[str]:
        """Describes the first line that each place in the job printed."""
        firsts: dict[str, Printed] = {}
        for each in sorted(self.printed):
            firsts.setdefault(each.place, each)
        return list(map(str, firsts.values()))

    def _script_args_for_step(self, step_num: int, mrc: str, input_manifest: bool = False) -> list[str]:
        """Puts the watcher between the interpreter and the script."""
        command: list[str] = super()._script_args_for_step(step_num, mrc, input_manifest)
        command.insert(-len(self._args_for_task(step_num, mrc)) - 1, watcher.__file__)
        return command

    def _jobconf_for_step(self, step_num: int) -> dict[str, str]:
        settings: dict[str, str] = super()._jobconf_for_step(step_num) | self.overrides
        return settings | {translate_jobconf(name, "3.3.0"): value for name, value in settings.items()}

    def _run_step(self, step: dict[str, Any], step_num: int) -> None:
        if step["type"] != "streaming":
            raise TermsiftError(
                f"step {step_num + 1} is a {step['type']} step, which needs real Hadoop or Spark"
            )
        settings = self._jobconf_for_step(step_num)
        self._create_dist_cache_dir(step_num)
        output = Path(self._output_dir_for_step(step_num))
        output.mkdir(parents=True, exist_ok=True)
        paths = [self._output_dir_for_step(step_num - 1)] if step_num else self._get_input_paths()
        if step.get("input_manifest"):
            splits = self._one_split_per_line(paths[0])
        else:
            splits = make_splits(input_files(paths, settings), settings, self.conditions.maps)
        shuffle = Shuffle(settings, self._partitioner or self._sort_values_partitioner())
        tasks = StepTasks(self, step, step_num, output)
        report = Step(tasks, settings, shuffle, self.conditions, self.workers).run(splits, output)
        allowed = int(settings.get("mapreduce.job.counters.max", MOST_COUNTERS))
        if len(report.counters) > allowed:
            raise JobFailed(
                f"step {step_num + 1} has {len(report.counters)} counters; Hadoop allows {allowed}"
            )
        self.reports.append(report)

    def _one_split_per_line(self, manifest: str) -> list[Split]:
        splits = []
        for number, line in enumerate(Path(manifest).read_bytes().splitlines()):
            path = f"{manifest}-{number}"
            splits.append(Split(path, 0, Path(path).write_bytes(b"0\t%s\n" % line)))
        return splits


@dataclass(frozen=True)
class StepTasks:
    """Each attempt is a process of its own, with a folder of its own for side files."""

    runner: SimRunner
    step: dict[str, Any]
    step_num: int
    output: Path

    def has(self, role: str) -> bool:
        return role in self.step

    def run(self, role: str, number: int, lines: bytes, report: StepReport, split: Split | None) -> bytes:
        conditions = self.runner.conditions
        kind = "reduce" if role == "reducer" else "map"
        attempts = int(self.runner._jobconf_for_step(self.step_num).get(f"mapreduce.{kind}.maxattempts", 4))
        # The machine of a doomed attempt is lost just as it ends, so whatever else it did is done twice.
        doomed = int(
            role != "combiner"
            and conditions.random(self.step_num, role, number).random() < conditions.failure_rate
        )
        for attempt in range(doomed + attempts):
            with tempfile.TemporaryDirectory(dir=self.runner._get_local_tmp_dir()) as side_files:
                finished = self._attempt(role, number, attempt, lines, split, side_files)
                log = finished.stderr.decode(errors="replace")
                for note in PRINTED.findall(log):
                    self.runner.printed.append(
                        Printed(self.step_num + 1, f"{role} {number}", *json.loads(note))
                    )
                if finished.returncode == 0 and attempt >= doomed:
                    shutil.copytree(side_files, self.output, dirs_exist_ok=True)
                    counters: Counter[tuple[str, str]] = Counter()
                    for group, name, amount in COUNTER.findall(log):
                        counters[group, name] += int(amount)
                    report.counters.update(counters)
                    return finished.stdout
            report.failed_attempts += 1
        failure = f"step {self.step_num + 1}: {role} {number} failed {attempts} times"
        cause = _cause_in(log) or f": exit status {finished.returncode}"
        raise JobFailed("; ".join([failure + cause, *self.runner.stray_lines()[:1]]), log)

    def _attempt(
        self, role: str, number: int, attempt: int, lines: bytes, split: Split | None, side_files: str
    ) -> subprocess.CompletedProcess[bytes]:
        runner = self.runner
        where = split and {"file": split.path, "start": split.start, "length": split.length}
        environment = runner._env_for_task(role, self.step_num, number, where)
        environment.pop("PYTHONUNBUFFERED", None)
        environment.setdefault("OPENBLAS_NUM_THREADS", "1")
        task = f"sim_{self.step_num:04}_{'r' if role == 'reducer' else 'm'}_{number:06}"
        environment |= {
            "mapreduce_task_id": f"task_{task}",
            "mapreduce_task_attempt_id": f"attempt_{task}_{attempt}",
            "mapreduce_task_output_dir": side_files,
        }
        folder = runner._setup_working_dir(role, self.step_num, number)
        try:
            command = runner._substep_args(self.step_num, role)
            return subprocess.run(
                command, input=lines, capture_output=True, cwd=folder, env=environment, check=False
            )
        finally:
            shutil.rmtree(folder)


def _cause_in(log: str) -> str:
    """The innermost place of a traceback, if there is one, and the task's last words."""
    lines = [
        line for line in log.splitlines() if line and not line.startswith(("reporter:", "+ ", watcher.MARK))
    ]
    places = re.findall(r'File "(?:.*/)?(.*)", line (\d+)', log)
    place = f" at {places[-1][0]}, line {places[-1][1]}" if places else ""
    return f"{place}: {lines[-1]}" if lines else ""
