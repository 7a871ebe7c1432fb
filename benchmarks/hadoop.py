"""`termsift score --engine hadoop` beside a plain mrjob job, on the one-machine cluster, from HDFS."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.corpora import corpus
from benchmarks.harness import MB, TERMSIFT, Run, measure, peer, report, require_same_scores
from tests.hadoop_cluster import running_cluster


def on_hdfs(megabytes: int) -> str:
    uri = f"hdfs:///{megabytes}.jsonl"
    subprocess.run(
        [f"{os.environ['HADOOP_HOME']}/bin/hadoop", "fs", "-put", corpus("latin", megabytes), uri], check=True
    )
    return uri


def termsift(uri: str, *options: str) -> Run:
    return measure([*TERMSIFT, "score", uri, "--engine", "hadoop", *options])


def plain_job(uri: str, megabytes: int, scratch: Path) -> Run:
    """It has an interpreter with mrjob installed, and a reducer for each core."""
    with open(corpus("latin", megabytes), "rb") as lines:
        (scratch / "sizes.json").write_text(json.dumps(Counter(json.loads(line)["label"] for line in lines)))
    options = ["--python-bin", sys.executable, "--no-bootstrap-mrjob", "-D", "mapreduce.job.reduces=2"]
    run = measure([*peer("scores_mrjob"), "-r", "hadoop", *options, "--sizes", scratch / "sizes.json", uri])
    rows = ["class\tterm\tscore\tn11\tn10"]
    for line in run.output.splitlines():
        label, (score, term, n11, n10) = map(json.loads, line.split("\t"))
        rows.append(f"{label}\t{term}\t{-score}\t{n11}\t{n10}")
    return replace(run, output="\n".join(rows))


def shuffled(run: Run) -> str:
    steps = re.findall(r"(?:shuffled |shuffle bytes=)([\d,]+)", run.errors)
    return " + ".join(f"{int(step.replace(',', '')) / MB:.1f} MB" for step in steps)


def compare(title: str, runs: dict[str, Run]) -> None:
    require_same_scores(runs)
    report(f"{title} (memory is the driver's)", runs)
    for name, run in runs.items():
        print(f"  {name} shuffles {shuffled(run)}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, running_cluster(Path(scratch, "hadoop")) as variables:
        os.environ.update(variables, MRJOB_CONF=os.devnull)
        uri = on_hdfs(10)
        report("the first run, which also packs and uploads termsift: 10 MB", {"termsift": termsift(uri)})
        compare("10 MB", {mode: termsift(uri, "--combine", mode) for mode in ("mapper", "combiner", "none")})
        for megabytes in (200, 1000):
            uri = on_hdfs(megabytes)
            compare(
                f"{megabytes} MB",
                {"termsift": termsift(uri), "mrjob": plain_job(uri, megabytes, Path(scratch))},
            )


if __name__ == "__main__":
    main()
