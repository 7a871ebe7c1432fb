"""One run on Spark: its session, its executors, its files, and its errors in plain words."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from termsift.cluster.failures import LineFinder
from termsift.cluster.workspace import Workspace, private_home
from termsift.errors import TermsiftError
from termsift.filesystems import PARTS, Files, is_remote, literal
from termsift.reading.files import Source
from termsift.settings import Running
from termsift.spark_jobs.executors import Executors
from termsift.spark_jobs.session import first_cause, spark_session, without_pandas_warnings


class SharedDisk(Workspace):
    """Off YARN, a local path must be the same on every node, as for Spark's own readers."""

    def share(self, path: str) -> str:
        return path if is_remote(path) else os.path.abspath(path)


@dataclass
class SparkRun:
    executors: Executors
    workspace: Workspace
    lines: LineFinder

    def shared(self, sources: Sequence[Source]) -> None:
        """Called once the input is divided: uploads it if need be."""
        self.workspace.upload()
        self.lines = LineFinder(sources, self.workspace.files)

    @contextmanager
    def job_output(self, output: str | None, overwrite: bool) -> Iterator[str]:
        """The place where tasks leave what is `published`. If all goes well, that becomes `output`."""
        with self.workspace.job_output(output, overwrite) as place:
            if output is not None and not is_remote(output):
                self.workspace.claim()
            if not is_remote(place):
                os.makedirs(f"{place}/{PARTS}")
            yield place


@contextmanager
def spark_run(running: Running, files: Files, frame: Any = None) -> Iterator[SparkRun]:
    with (
        without_pandas_warnings(),
        spark_session(running, None if frame is None else frame.sparkSession) as spark,
    ):
        temp_dir = running.temp_dir or ""
        on_hdfs = is_remote(temp_dir) or spark.master == "yarn"
        home = private_home(temp_dir if is_remote(temp_dir) else None) if on_hdfs else None
        with (Workspace if on_hdfs else SharedDisk)(files, home, running.temp_dir) as workspace:
            run = None
            try:
                yield (
                    run := SparkRun(Executors(spark, not running.no_ship), workspace, LineFinder([], files))
                )
            except (Py4JError, PySparkException) as error:
                explained = (run.lines if run else LineFinder([], files)).error_in(str(error))
                raise explained or TermsiftError(f"the Spark job failed: {first_cause(str(error))}") from None


@contextmanager
def published(place: str, files: Files) -> Iterator[Path]:
    """A folder whose files join the `PARTS` of a job's output, each whole. Two attempts write the same bytes."""
    # The driver made the folder. An executor that made its own would write parts that nobody collects.
    if not is_remote(place) and not os.path.isdir(f"{place}/{PARTS}"):
        raise TermsiftError(
            "an executor cannot reach the driver's temporary folder; "
            "give --temp-dir a folder that all nodes share or a URI, or write the output to a URI"
        )
    with tempfile.TemporaryDirectory(prefix="attempt-", dir=None if is_remote(place) else place) as scratch:
        yield Path(scratch)
        names = os.listdir(scratch)
        if not is_remote(place):
            for name in names:
                os.replace(f"{scratch}/{name}", f"{place}/{PARTS}/{name}")
        elif names:
            attempt = f"{place}/{os.path.basename(scratch)}"
            files.hadoop.run("-mkdir", "-p", f"{place}/{PARTS}")
            files.hadoop.run("-put", scratch, attempt)
            files.hadoop.run("-mv", f"{literal(attempt)}/*", f"{place}/{PARTS}", harmless="File exists")
