"""Finds the caller's Spark session, or starts one and stops it afterwards."""

import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from termsift.conf import SPARK_DEFAULTS
from termsift.errors import TermsiftError
from termsift.settings import Execution

# On one machine the JVM only moves bytes, and its optimising compiler would take a core from the kernel.
QUICK_START = {"spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1"}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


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


@contextmanager
def spark_session(execution: Execution, given: SparkSession | None = None) -> Iterator[Spark]:
    if active := given or SparkSession.getActiveSession() or SparkSession._instantiatedSession:
        if execution.master or execution.conf:
            raise TermsiftError(
                "a Spark session is running and termsift leaves its settings alone; leave out --master and --conf"
            )
        yield Spark.of(active)
        return
    wanted = execution.conf | ({"spark.master": execution.master} if execution.master else {})
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        try:
            if SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
                stack.enter_context(_own_jvm(wanted, log))
            callers_context = SparkContext._active_spark_context
            spark = Spark(SparkContext.getOrCreate(_settings(wanted)))
        except TermsiftError:
            raise
        except Exception as error:
            log.seek(0)
            cause = first_cause(f"{error}\n{log.read().decode(errors='replace')}")
            raise TermsiftError(
                f"Spark did not start: {cause}; it needs Java 17 or later, and a --master that it can reach"
            ) from None
        if callers_context is None:
            stack.callback(spark.stop)
        yield spark


def _settings(wanted: dict[str, str]) -> SparkConf:
    # Once the JVM is up, a new SparkConf holds what spark-submit and the user's spark-defaults.conf said.
    SparkContext._ensure_initialized()
    settings = SparkConf().setAll(list(wanted.items()))
    lines = (line.split(None, 1) for line in SPARK_DEFAULTS.read_text().splitlines() if line[:1] not in "#")
    defaults = dict(lines) | (
        LOOPBACK if (settings.get("spark.master") or "local").startswith("local") else {}
    )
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
    options = (QUICK_START if is_local(wanted.get("spark.master", "")) else {}) | wanted
    gateway = launch_gateway(SparkConf().setAll(list(options.items())), {"stdout": log, "stderr": log})
    try:
        SparkContext._ensure_initialized(gateway=gateway)
        yield
    finally:
        gateway.shutdown()
        gateway.proc.stdin.close()
        SparkContext._gateway = SparkContext._jvm = None
