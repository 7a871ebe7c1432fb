"""What all of termsift's jobs need from mrjob and Hadoop, kept apart from what they compute.

PageRank starts hundreds of tasks that need neither NumPy nor Arrow, so what does is imported late.
"""

import json
import os
import pickle
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from mrjob.conf import find_mrjob_conf
from mrjob.job import MRJob
from mrjob.protocol import StandardJSONProtocol

from termsift.conf import MRJOB_CONF
from termsift.errors import TermsiftError
from termsift.jobs.streaming.protocol import WireProtocol
from termsift.mapreduce import node
from termsift.mapreduce.sizing import USUAL_TASK
from termsift.options.spelling import keep_flags
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.task_files import Delivery, keep_with_attempt, task_folder

Item = TypeVar("Item")
KeyValues = Iterator[tuple[Any, Any]]

SECONDS_BETWEEN_REPORTS = 20
SPLIT_SIZE = "mapreduce.input.fileinputformat.split.minsize"
REQUIRED = {
    "textinputformat.record.delimiter": "\n",  # or Hadoop would also end a line at a lone CR
    "mapreduce.output.fileoutputformat.compress": "false",  # whatever the site's default; the driver reads it
}


def hadoop_setting(name: str, default: str = "") -> str:
    return os.environ.get(name.replace(".", "_"), default)


def conf_paths() -> list[str]:
    """Later files win."""
    return [str(MRJOB_CONF), *filter(None, [find_mrjob_conf()])]


class Job(MRJob):  # type: ignore[misc]
    INTERNAL_PROTOCOL = WireProtocol
    OUTPUT_PROTOCOL = StandardJSONProtocol
    JOBCONF = REQUIRED

    def configure_args(self) -> None:
        super().configure_args()
        self.add_file_arg("--spec", help="used by termsift's own launcher")

    @cached_property
    def spec(self) -> Any:
        """What termsift's launcher sent, in a file because streaming mangles arguments. None in a script."""
        return self.options.spec and pickle.loads(Path(self.options.spec).read_bytes())

    @classmethod
    def run(cls) -> None:
        keep_flags(sys.argv[1:])
        super().run()

    def execute(self) -> None:
        try:
            super().execute()
        except Exception as error:
            from termsift.mapreduce.failures import failure_note

            if self.options.spec:
                node.leave_note(failure_note(error))
            if not isinstance(error, TermsiftError):
                raise
            sys.exit(f"termsift: {error}")

    def _runner_kwargs(self) -> dict[str, Any]:
        """As a script on Hadoop, a job loads termsift's settings and ships what the nodes lack."""
        settings: dict[str, Any] = super()._runner_kwargs()
        if self.options.runner == "hadoop" and not self.options.spec:
            from termsift.mapreduce.packing import FOLDER_ON_NODES, packed

            python = settings.get("task_python_bin") or settings.get("python_bin") or "python3"
            settings |= {
                "conf_paths": conf_paths()
                if settings["conf_paths"] is None
                else [str(MRJOB_CONF), *settings["conf_paths"]],
                "upload_archives": [*settings["upload_archives"], f"{packed()}#{FOLDER_ON_NODES}"],
                "task_python_bin": f"{python} {FOLDER_ON_NODES}/node.py",
                "bootstrap_mrjob": False,
                "jobconf": {SPLIT_SIZE: USUAL_TASK, **settings["jobconf"]},
            }
        return settings

    def reporting(self, items: Iterable[Item], what: str) -> Iterator[Item]:
        """Hadoop kills a task that is silent for ten minutes."""
        last = time.monotonic()
        for done, item in enumerate(items):
            if time.monotonic() - last > SECONDS_BETWEEN_REPORTS:
                self.set_status(f"{done} {what} done")
                last = time.monotonic()
            yield item

    @contextmanager
    def side_files(self, delivery: Delivery | None = None) -> Iterator[Path]:
        """A folder whose files are delivered, or else join the job's output if this attempt is the one that counts."""
        with task_folder() as folder:
            yield folder
            if not any(folder.iterdir()):
                return
            if delivery:
                delivery.send(folder)
            else:
                keep_with_attempt(
                    folder, hadoop_setting("mapreduce.task.output.dir"), Hadoop(node.hadoop_of_driver())
                )

    def leave_totals(self, totals: dict[str, Any]) -> None:
        """For the driver. Counters would be rounded to integers, and can be lost."""
        with self.side_files() as folder:
            (folder / f"totals-{hadoop_setting('mapreduce.task.partition')}").write_text(
                json.dumps(totals) + "\n"
            )
