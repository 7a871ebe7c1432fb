"""Spark's JVMs start in half the time from a snapshot of their classes. As a script, this loads the usual ones."""

import os
import subprocess
import sys

from tests.hadoop_cluster import CACHE, QUICK_START
from tests.support import ROOT

OPTIONS = f"{QUICK_START} -XX:+UseSerialGC -Xlog:disable"


def java_options():
    """A JVM with other jars passes over the snapshot."""
    import pyspark

    snapshot = CACHE / f"spark-{pyspark.__version__}.jsa"
    if not snapshot.exists():
        CACHE.mkdir(exist_ok=True)
        draft = CACHE / f"spark-{os.getpid()}.jsa"
        variables = {
            "SPARK_SUBMIT_OPTS": f"{OPTIONS} -XX:ArchiveClassesAtExit={draft}",
            "PYSPARK_PYTHON": sys.executable,
        }
        subprocess.run([sys.executable, "-m", __name__], env=os.environ | variables, cwd=ROOT, check=True)
        draft.rename(snapshot)
    return f"{OPTIONS} -XX:SharedArchiveFile={snapshot}"


if __name__ == "__main__":
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    spark.range(4).repartition(2, "id").sortWithinPartitions("id").mapInArrow(
        lambda rows: rows, "id long"
    ).collect()
    spark.stop()
    SparkContext._gateway.proc.communicate()  # the snapshot is written as the JVM ends
