"""The settings with which Hadoop and Spark reach files here."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termsift.storage.uris import HDFS, scheme_of

SPARK_PREFIX = "spark.hadoop."
SECRET = re.compile(r"fs\.s3a\..*(access\.key|secret\.key|session\.token)|fs\.azure\.account\.key\..*")
SIGNING_IN = re.compile(
    rf"^({SECRET.pattern}|fs\.s3a\..*(endpoint|region|ssl\.enabled|role\.arn|credentials\.provider))$"
)
HOMES = ("HADOOP_HOME", "HADOOP_PREFIX", "HADOOP_COMMON_HOME")


def hadoop_homes() -> list[str]:
    return list(filter(None, map(os.environ.get, HOMES)))


def has_libhdfs() -> bool:
    """It looks where Arrow does. In a YARN container, another JVM would pass the limit on virtual memory."""
    folders = [os.environ.get("ARROW_LIBHDFS_DIR"), *(f"{home}/lib/native" for home in hadoop_homes())]
    return not in_container() and any(any(Path(each).glob("libhdfs.*")) for each in filter(None, folders))


def in_container() -> bool:
    return "CONTAINER_ID" in os.environ


def core_site() -> dict[str, str]:
    from xml.etree import ElementTree

    folders = [os.environ.get("HADOOP_CONF_DIR"), *(f"{home}/etc/hadoop" for home in hadoop_homes())]
    for folder in filter(None, folders):
        with suppress(OSError, ElementTree.ParseError):
            rows = ElementTree.parse(f"{folder}/core-site.xml").iter("property")
            pairs = ((row.findtext("name", "").strip(), row.findtext("value", "").strip()) for row in rows)
            return {name: value for name, value in pairs if "${" not in value}
    return {}


def for_file_systems(settings: Mapping[str, object]) -> dict[str, str]:
    """Those of Hadoop's or Spark's settings that reach Hadoop's file systems."""
    return {
        key.removeprefix(SPARK_PREFIX): str(value)
        for key, value in settings.items()
        if key.startswith((SPARK_PREFIX, "fs.", "dfs."))
    }


def for_job(settings: Mapping[str, str], workspace: str) -> dict[str, str]:
    """Everyone can read a job's settings. Hadoop itself needs the keys of a store only if the job's files are there."""
    keeps_keys = scheme_of(workspace) not in (*HDFS, "file")
    return {key: value for key, value in settings.items() if keeps_keys or not SECRET.fullmatch(key)}


def of_running_spark() -> dict[str, str]:
    """Those of the caller's session, if there is one."""
    sql = sys.modules.get("pyspark.sql")
    if not (
        session := sql and (sql.SparkSession.getActiveSession() or sql.SparkSession._instantiatedSession)
    ):
        return {}
    of_session = for_file_systems(getattr(session.conf, "getAll", {}))  # Spark 3 cannot list them
    if "connect" in type(session).__module__:
        return of_session
    # Notebooks often set them on the context's own copy, where they lie among all of Hadoop's defaults.
    context = session.sparkContext
    listed = context._jsc.hadoopConfiguration().getValByRegex(SIGNING_IN.pattern)
    of_context = {key: listed[key] for key in listed if "${" not in listed[key]}
    return for_file_systems(dict(context.getConf().getAll())) | of_context | of_session
