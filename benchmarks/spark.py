"""`termsift score --engine spark` on local[2], beside Spark SQL and Spark ML, and what its tasks shuffle."""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.corpora import corpus
from benchmarks.harness import MB, TERMSIFT, Run, measure, peer, report, require_same_scores

ON_SPARK = ["--engine", "spark", "--master", "local[2]"]


def with_events(command: list[object], capped: bool = False) -> tuple[Run, list[dict]]:
    """The run, and the events in Spark's own log of it."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"enabled": "true", "dir": folder, "compress": "false", "rolling.enabled": "false"}
        run = measure(
            [*command, *(f"--conf=spark.eventLog.{key}={value}" for key, value in settings.items())], capped
        )
        [log] = (path for path in Path(folder).iterdir() if not path.name.startswith("."))
        return run, list(map(json.loads, log.read_text().splitlines()))


def traffic(megabytes: int) -> None:
    run, events = with_events([*TERMSIFT, "score", corpus("latin", megabytes), *ON_SPARK])
    tasks = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]
    mappers = [task for task in tasks if task["Stage ID"] == 0]
    shuffled = sum(task["Task Metrics"]["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in mappers)
    returned = sum(task["Task Metrics"]["Result Size"] for task in tasks if task["Task Type"] == "ResultTask")
    print(f"  {megabytes} MB in {len(mappers)} tasks")
    print(f"    shuffled: {shuffled / MB:.1f} MB; the largest Python worker: {run.worker_bytes / MB:.0f} MB")
    print(
        f"    tasks' results to the driver: {returned / 1000:.0f} kB; its Python: {run.own_bytes / MB:.0f} MB",
        flush=True,
    )


def main() -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    large, small = corpus("latin", 1000), corpus("latin", 200)
    runs = {
        "termsift": measure([*TERMSIFT, "score", large, *ON_SPARK]),
        "Spark SQL": measure([*peer("scores_spark"), "sql", large]),
    }
    require_same_scores(runs)
    report("1 GB on local[2]", runs)
    print("\ntraffic")
    for megabytes in (100, 200, 1000):
        traffic(megabytes)
    runs = {
        "termsift": measure([*TERMSIFT, "score", small, *ON_SPARK]),
        "Spark ML": measure([*peer("scores_spark"), "selector", small]),
    }
    report("200 MB on local[2]; Spark ML answers another question, so the answers are not compared", runs)


if __name__ == "__main__":
    main()
