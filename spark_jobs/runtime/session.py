"""Finds the caller's Spark session, or starts one and stops it afterwards."""

import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import IO, Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from termsift.conf import SPARK_DEFAULTS
from termsift.errors import TermsiftError
from termsift.settings import Execution
from termsift.storage.site import SECRET, SPARK_PREFIX, for_file_systems, of_running_spark

# On one machine the JVM only moves bytes, and its optimising compiler would take a core from the kernel.
QUICK_START = {"spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1"}
LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}


def is_local(master: str) -> bool:
    return re.fullmatch(r"local(\[.*\])?", master) is not None


def is_connect(spark: SparkSession) -> bool:
    return "connect" in type(spark).__module__


class Spark:
    """A context and its session. Spark SQL is slow to start, so a new session waits until it is used."""

    def __init__(self, context: SparkContext | None, session: SparkSession | None = None) -> None:
        self.context, self._session = context, session  # Connect has no context
        self.master = str(context.master if context else self.session.conf.get("spark.master", ""))

    @classmethod
    def of(cls, session: SparkSession) -> "Spark":
        return cls(None if is_connect(session) else session.sparkContext, session)

    @property
    def session(self) -> SparkSession:
        self._session = self._session or SparkSession(self.context)
        return self._session

    def stop(self) -> None:
        started: Any = self._session or self.context
        started.stop()


def first_cause(text: str) -> str:
    """The line of a Java or Python trace that says most: the innermost exception."""
    if text.startswith("["):  # one of Spark's own errors, which leads with its cause
        return text.splitlines()[0][:400]
    lines = re.findall(
        r"^(?:Caused by: |: |Exception in thread \S+ )?[\w.$]*(?:Error|Exception)\b.*", text, re.MULTILINE
    )
    return str((lines or text.strip().splitlines() or ["no cause given"])[-1]).lstrip(": ")[:400]


@contextmanager
def without_pandas_warnings() -> Iterator[None]:
    """Spark warns of pandas versions that it has not tried, and nothing here uses pandas."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*pandas", FutureWarning)
        yield


class Jvm(ExitStack):
    """Starts Java when it is first needed: for a session, or only for the settings that one would have."""

    def __init__(self, execution: Execution) -> None:
        super().__init__()
        self._wanted = execution.conf | ({"spark.master": execution.master} if execution.master else {})

    def file_settings(self) -> dict[str, str]:
        return of_running_spark() if _callers_session() else for_file_systems(dict(self._conf.getAll()))

    @contextmanager
    def session(self, given: SparkSession | None = None) -> Iterator[Spark]:
        if active := given or _callers_session():
            if self._wanted:
                raise TermsiftError(
                    "a Spark session is running and termsift leaves its settings alone; leave out --master and --conf"
                )
            yield Spark.of(active)
            return
        callers_context, settings = SparkContext._active_spark_context, self._conf
        with self._starting():
            spark = Spark(SparkContext.getOrCreate(settings))
        try:
            yield spark
        finally:
            if callers_context is None:
                spark.stop()

    @cached_property
    def _conf(self) -> SparkConf:
        with self._starting():
            if SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
                self.enter_context(_own_jvm(self._wanted, self._log))
            return _settings(self._wanted)

    @cached_property
    def _log(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile())

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except TermsiftError:
            raise
        except Exception as error:
            self._log.seek(0)
            cause = first_cause(f"{error}\n{self._log.read().decode(errors='replace')}")
            raise TermsiftError(
                f"Spark did not start: {cause}; it needs Java 17 or later, and a --master that it can reach"
            ) from None


def _callers_session() -> SparkSession | None:
    return SparkSession.getActiveSession() or SparkSession._instantiatedSession


def _settings(wanted: dict[str, str]) -> SparkConf:
    # Once the JVM is up, a new SparkConf holds what spark-submit and the user's spark-defaults.conf said.
    SparkContext._ensure_initialized()
    settings = SparkConf().setAll(list(wanted.items()))
    lines = SPARK_DEFAULTS.read_text().splitlines()
    defaults = dict(line.split(None, 1) for line in lines if line and not line.startswith("#"))
    if (settings.get("spark.master") or "local").startswith("local"):
        defaults |= LOOPBACK
    for key, value in defaults.items():
        settings.setIfMissing(key, value)
    return settings


@contextmanager
def _own_jvm(wanted: dict[str, str], log: IO[bytes]) -> Iterator[None]:
    """Its chatter goes to `log`. It ends with the run, so that a later session can have other settings."""
    java = os.path.join(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    if not shutil.which(java):
        raise TermsiftError(
            "Spark needs Java 17 or later; install it, and set JAVA_HOME or put java on the PATH"
        )
    # They go on a command line, which every user can see. `_settings` adds the keys of stores afterwards.
    shown = {
        key: value for key, value in wanted.items() if not SECRET.fullmatch(key.removeprefix(SPARK_PREFIX))
    }
    options = (QUICK_START if is_local(wanted.get("spark.master", "")) else {}) | shown
    gateway = launch_gateway(SparkConf().setAll(list(options.items())), {"stdout": log, "stderr": log})
    try:
        SparkContext._ensure_initialized(gateway=gateway)
        yield
    finally:
        gateway.shutdown()
        gateway.proc.stdin.close()
        SparkContext._gateway = SparkContext._jvm = None
