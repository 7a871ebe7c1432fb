"""Launches jobs on Hadoop streaming.

mrjob reads the settings, finds Hadoop and describes the steps. The launch itself is done here, because
mrjob's would upload everything on each run and start a dozen JVMs around every job.
"""

import json
import logging
import os
import re
import subprocess
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mrjob.hadoop import HadoopJobRunner, fully_qualify_hdfs_path

from termsift.errors import TermsiftError
from termsift.jobs.streaming.job import Job, conf_paths
from termsift.jobs.streaming.launcher import JobFailed, Launcher
from termsift.mapreduce import node
from termsift.mapreduce.engine import Application
from termsift.mapreduce.packing import FOLDER_ON_NODES, packed
from termsift.output.messages import progress, tell
from termsift.settings import Execution
from termsift.storage.file_system import FileSystem
from termsift.storage.site import for_file_systems, for_job
from termsift.storage.storage import Storage
from termsift.storage.uris import as_uri
from termsift.storage.workspace import HadoopWorkspace, Workspace

PROGRESS = re.compile(r"map (\d+)% reduce (\d+)%")
SHUFFLED = re.compile(r"Reduce shuffle bytes=(\d+)")
SUBMITTED = re.compile(r"(?:Submitting tokens for job|Running job): job_(\w+)")
TRACKED = re.compile(r"The url to track the job: (\S+)")
CAUSE = re.compile(r"ERROR .*|Error: .*|Container .* is running .*|Diagnostics.*|.*Exception.*")
PASSING = re.compile(
    r"preempted|\*lost\* node|unusable node|ConnectException|SafeModeException", re.IGNORECASE
)
SORT_BUFFER = "mapreduce.task.io.sort.mb"
MAP_JVM = "mapreduce.map.java.opts"
MAP_MEMORY = "mapreduce.map.memory.mb"
HEAP_BESIDE_BUFFER = 400  # in MB
SECONDS_TO_KILL = 60


class HadoopLauncher(Launcher):
    def __init__(self, execution: Execution) -> None:
        logging.getLogger("mrjob").addHandler(logging.NullHandler())
        self.execution = execution
        self._mrjob = HadoopJobRunner(conf_paths=conf_paths(), jobconf=execution.conf, steps=[])
        self._options: dict[str, Any] = self._mrjob._opts
        self.jobconf, self.applications = _with_room_to_sort(self._options["jobconf"]), []
        self.storage = Storage(self._options["hadoop_bin"], partial(for_file_systems, self.jobconf))
        self._hadoop = self.storage.hadoop.command
        self._jar = self._mrjob.get_hadoop_streaming_jar()
        if not self._jar:
            raise TermsiftError(
                "Hadoop's streaming jar was not found; set HADOOP_HOME, or hadoop_streaming_jar in mrjob.conf"
            )

    def workspace(self) -> Workspace:
        configured = self._options["hadoop_tmp_dir"]
        own = None if configured == "tmp/mrjob" else fully_qualify_hdfs_path(configured)
        return HadoopWorkspace(self.storage, self.execution.temp_dir, own)

    @staticmethod
    def cuts(system: FileSystem) -> bool:
        return system.is_hadoops

    def lines_of(self, pattern: str) -> Iterator[bytes]:
        return self.storage.hadoop.lines(pattern)

    def place_of(self, folder: str) -> str:
        return as_uri(folder).rstrip("/")

    def run_steps(
        self,
        job: type[Job],
        spec: str,
        inputs: Sequence[str],
        output: str,
        settings: Mapping[str, str],
        workspace: Workspace,
    ) -> None:
        archive = workspace.upload(None if self.execution.no_ship else packed())
        python = self._options["task_python_bin"] or self._options["python_bin"] or ["python3"]
        command = [
            *python,
            *([f"{FOLDER_ON_NODES}/node.py"] if archive else []),
            "termsift_job.py",
            "--spec",
            "spec",
        ]
        note_command = [*self._hadoop, "fs", "-put", "-", f"{workspace.root}/note"]
        environment = {
            "HADOOP_USER_NAME": self.storage.hadoop.user,  # without Kerberos, tasks run as the daemons' user
            **self._options["cmdenv"],
            node.NOTE_COMMAND: json.dumps(note_command).encode().hex(),
        }
        settings = {"mapreduce.job.name": f"termsift {job.__name__}", **for_job(settings, workspace.root)}
        steps = job(["--spec", spec])._steps_desc()
        for number, step in enumerate(steps):
            destination = (
                output
                if number == len(steps) - 1
                else f"{workspace.root}/{os.path.basename(output)}-step-{number}"
            )
            arguments = ["-files", f"{_uri(job.mr_job_script())}#termsift_job.py,{_uri(spec)}#spec"]
            arguments += ["-archives", f"{archive}#{FOLDER_ON_NODES}"] if archive else []
            arguments += ["-libjars", ",".join(self._options["libjars"])] if self._options["libjars"] else []
            arguments += [word for key, value in settings.items() for word in ("-D", f"{key}={value}")]
            arguments += self._options["hadoop_extra_args"]
            arguments += [
                word for key, value in environment.items() for word in ("-cmdenv", f"{key}={value}")
            ]
            arguments += [word for path in inputs for word in ("-input", path)] + ["-output", destination]
            for role in ("mapper", "combiner", "reducer"):
                if role in step:
                    arguments += [
                        f"-{role}",
                        " ".join(f'"{word}"' for word in [*command, f"--step-num={number}", f"--{role}"]),
                    ]
            arguments += [] if "mapper" in step else ["-mapper", "cat"]
            self._stream(arguments, f"step {number + 1} of {len(steps)}", workspace, python)
            inputs = [f"{destination}/part-*"]

    def _stream(self, arguments: list[str], title: str, workspace: Workspace, python: list[str]) -> None:
        causes: deque[str] = deque(maxlen=20)
        job_id, shuffled, done = None, 0, 0
        with (
            progress(title, 200, self.execution.quiet) as advance,
            subprocess.Popen(
                [*self._hadoop, "jar", self._jar, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | {"LC_ALL": "C.UTF-8"},
                errors="replace",
            ) as process,
        ):
            try:
                for line in process.stdout or ():
                    if match := PROGRESS.search(line):
                        advance(int(match[1]) + int(match[2]) - done)
                        done = int(match[1]) + int(match[2])
                    elif match := SUBMITTED.search(line):
                        job_id = match[1]
                    elif match := TRACKED.search(line):
                        self.applications.append(Application(f"application_{job_id}", match[1]))
                        if not self.execution.quiet:
                            tell(f"{title}: {self.applications[-1]}")
                    elif match := SHUFFLED.search(line):
                        shuffled = int(match[1])
                    elif match := CAUSE.search(line):
                        causes.append(match[0].strip())
            except BaseException:
                process.kill()
                if job_id:  # or it would run on without anyone to read its answer
                    self._kill(job_id)
                raise
        if process.returncode:
            raise self._failure(list(causes), job_id, workspace, python)
        if not self.execution.quiet:
            tell(f"{title}: job_{job_id} shuffled {shuffled:,} bytes")

    def _kill(self, job_id: str) -> None:
        try:
            command = [*self._hadoop, "job", "-kill", f"job_{job_id}"]
            subprocess.run(command, capture_output=True, check=True, timeout=SECONDS_TO_KILL)
        except (OSError, subprocess.SubprocessError, KeyboardInterrupt):
            tell(f"the job may still be running; end it with `yarn application -kill application_{job_id}`")

    def _failure(
        self, causes: list[str], job_id: str | None, workspace: Workspace, python: list[str]
    ) -> JobFailed:
        notes = b""
        with suppress(TermsiftError):
            notes = b"\n".join(self.lines_of(f"{workspace.root}/note-*"))
        if any("Cannot run program" in cause for cause in causes):
            return JobFailed(
                f"a node cannot run {python[0]}; set python_bin in mrjob.conf to its {node.this_python()}"
            )
        cause = next(
            (cause for cause in causes if cause.startswith(("Error", "Container"))),
            causes[-1] if causes else "no cause given",
        )
        logs = f"; see `yarn logs -applicationId application_{job_id}`" if job_id else ""
        return JobFailed(
            f"the Hadoop job failed: {cause[:300]}{logs}", notes.decode(), bool(PASSING.search(cause))
        )


def _with_room_to_sort(jobconf: dict[str, str]) -> dict[str, str]:
    """A mapper's heap must hold the sort buffer, so it grows with one that the user has raised."""
    heap, buffer = re.search(r"-Xmx(\d+)m", str(jobconf[MAP_JVM])), str(jobconf[SORT_BUFFER])
    if not (heap and buffer.isdecimal() and (lacking := int(buffer) + HEAP_BESIDE_BUFFER - int(heap[1])) > 0):
        return jobconf
    options = jobconf[MAP_JVM].replace(heap[0], f"-Xmx{int(heap[1]) + lacking}m")
    return jobconf | {MAP_JVM: options, MAP_MEMORY: str(int(jobconf[MAP_MEMORY]) + lacking)}


def _uri(path: str) -> str:
    return Path(path).absolute().as_uri()
