"""What this machine has of Hadoop, and the settings with which Hadoop and Spark reach files."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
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


def hadoop_user() -> str:
    """Who Hadoop takes us for without Kerberos. In a container that should be the job's owner, not the process's."""
    if name := os.environ.get("HADOOP_USER_NAME") or os.environ.get("SPARK_USER"):
        return name
    with suppress(ImportError, KeyError):
        import pwd

        return os.environ["USER"] if in_container() else pwd.getpwuid(os.getuid()).pw_name
    return os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"


def shell_from_jars(last_folder: str) -> list[str]:
    """The command for `hadoop fs`, if Java can run it from a container's class path or from Spark's jars."""
    java = shutil.which(f"{os.environ['JAVA_HOME']}/bin/java" if os.environ.get("JAVA_HOME") else "java")
    spark = find_spec("pyspark")
    homes = [os.environ.get("SPARK_HOME"), spark and os.path.dirname(spark.origin or "")]
    jars = [f"{home}/jars/*" for home in homes if home and os.path.isdir(f"{home}/jars")][:1]
    if not (java and (jars or in_container())):
        return []
    folders = [os.environ.get(name) for name in ("HADOOP_CONF_DIR", "CLASSPATH", "SPARK_DIST_CLASSPATH")]
    class_path = os.pathsep.join(filter(None, [*folders, *jars, last_folder]))
    return [java, "-XX:TieredStopAtLevel=1", "-cp", class_path, "org.apache.hadoop.fs.FsShell"]


def write_site(path: Path, settings: Mapping[str, str]) -> None:
    from html import escape

    rows = (
        f"<property><name>{escape(key)}</name><value>{escape(value)}</value></property>"
        for key, value in settings.items()
    )
    path.write_text(f"<configuration>{''.join(rows)}</configuration>", "utf-8")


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
