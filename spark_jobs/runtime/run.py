"""One run on Spark: its session, its executors, its files, and its errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from termsift.errors import TermsiftError
from termsift.mapreduce.failures import LineFinder
from termsift.mapreduce.tasks import Work
from termsift.settings import Execution
from termsift.spark_jobs.runtime.executors import Executors
from termsift.spark_jobs.runtime.session import first_cause, spark_session, without_pandas_warnings
from termsift.storage.storage import Storage
from termsift.storage.workspace import Workspace, spark_workspace


@dataclass
class SparkRun:
    executors: Executors
    workspace: Workspace
    lines: LineFinder

    def shared(self, work: Work) -> Work:
        """Called once the input is divided: uploads it if need be."""
        self.workspace.upload()
        self.lines = LineFinder(work.splittable, self.workspace.storage)
        return work


@contextmanager
def spark_run(execution: Execution, storage: Storage, frame: Any = None) -> Iterator[SparkRun]:
    with (
        without_pandas_warnings(),
        spark_session(execution, None if frame is None else frame.sparkSession) as spark,
        spark_workspace(storage, execution.temp_dir, spark.master == "yarn") as workspace,
    ):
        run, no_lines = None, LineFinder([], storage)
        try:
            run = SparkRun(Executors(spark, not execution.no_ship), workspace, no_lines)
            yield run
        except (Py4JError, PySparkException) as error:
            explained = (run.lines if run else no_lines).error_in(str(error))
            raise explained or TermsiftError(f"the Spark job failed: {first_cause(str(error))}") from None
