"""`termsift pagerank` beside graph-mate, SciPy, igraph and NetworKit; and on Spark beside GraphFrames and DataFrames.

Usage: python -m benchmarks.pagerank [local] [others] [topics] [spark]
"""

import math
import os
import subprocess
import sys
from itertools import pairwise

from benchmarks.corpora import cached
from benchmarks.graphs import graph, rmat, topics
from benchmarks.harness import TERMSIFT, Run, measure, median_runs, peer, report
from benchmarks.spark import ON_SPARK, with_events

NODES, RMAT_SCALE = 2_000_000, 20
GRAPHFRAMES = ["io.graphframes:graphframes-spark4_2.13", "io.graphframes:graphframes-graphx-spark4_2.13"]


def require_close(runs: dict[str, Run], tolerances: dict[str, float]) -> None:
    """A peer's nodes without any link are left out, and its ranks are scaled to add up to 1."""
    ours, *others = ({row["node"]: float(row["rank"]) for row in run.rows} for run in runs.values())
    for name, theirs in zip(list(runs)[1:], others, strict=True):
        total = math.fsum(theirs[node] for node in ours)
        distance = sum(abs(ours[node] - theirs[node] / total) for node in ours)
        print(f"  L1 distance to {name}: {distance:.2g}", flush=True)
        if distance > tolerances.get(name, 2e-8):
            raise SystemExit(f"{name} gives other ranks")


def local() -> None:
    """graph-mate stops by SciPy's rule, and also early. Its ranks have single precision."""
    for name, path in {"web": graph(NODES, "numbers"), "R-MAT": rmat(RMAT_SCALE)}.items():
        theirs = [*peer("pagerank_local"), "graph-mate", path, "numbers"]
        commands = {"termsift": [*TERMSIFT, "pagerank", path], "graph-mate": theirs}
        if name == "web":
            commands["graph-mate, 35 sweeps"] = [*theirs, 35]
            commands["termsift, host names"] = [*TERMSIFT, "pagerank", graph(NODES, "hosts")]
        runs = median_runs(commands, 5)
        report(f"{name}: {runs['termsift'].errors.strip()}", runs)
        runs.pop("termsift, host names", None)
        require_close(runs, dict.fromkeys(runs, 1e-4))


def others() -> None:
    for ids in ("numbers", "hosts"):
        path = graph(NODES, ids)
        runs = {"termsift": measure([*TERMSIFT, "pagerank", path])}
        for name in ("SciPy", "igraph", "NetworKit"):
            runs[name] = measure([*peer("pagerank_local"), name.lower(), path, ids])
        report(f"{ids}: {runs['termsift'].errors.strip()}", runs)
        require_close(runs, {})


def by_topic() -> None:
    command = [*TERMSIFT, "pagerank", graph(NODES, "numbers"), "--top", 100]
    commands = {f"{count} topics": [*command, "--topics", topics(NODES, count)] for count in (1, 16)}
    report("the best 100 nodes", median_runs(commands | {"no topic": command}, 3))


def graphframes_jars() -> str:
    from importlib.metadata import version

    def fetch(folder: object) -> None:
        for name in GRAPHFRAMES:
            artifact = f"-Dartifact={name}:{version('graphframes-py')}"
            subprocess.run(
                ["mvn", "-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={folder}"], check=True
            )

    return ",".join(map(str, cached("graphframes", fetch).iterdir()))


def spark() -> None:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", GRAPHFRAMES_JARS=graphframes_jars())
    ours = [*TERMSIFT, "pagerank", *ON_SPARK, "--conf", "spark.driver.memory=2g"]
    small = graph(NODES // 10, "numbers")
    runs = {"termsift": measure([*ours, small, "--iterations", 20], capped=True)}
    for name in ("DataFrames", "GraphFrames"):
        runs[name] = measure([*peer("pagerank_spark"), name.lower(), small], capped=True)
    report("20 iterations on a tenth of the graph, local[2]", runs)
    # GraphFrames lets dead ends leak and rescales at the end, so its twentieth step is not quite ours.
    require_close(runs, {"GraphFrames": 0.05})

    full, events = with_events([*ours, graph(NODES, "numbers")], capped=True)
    runs = {
        "termsift on Spark": full,
        "termsift local": measure([*TERMSIFT, "pagerank", graph(NODES, "numbers")]),
    }
    report(f"the full graph: {full.errors.strip()}", runs)
    require_close(runs, {})
    ends = [event["Completion Time"] for event in events if event["Event"] == "SparkListenerJobEnd"]
    rounds = ((end - start) / 1000 for start, end in pairwise(ends[:-1]))
    print("  seconds per round of iterations:", *(f"{seconds:.1f}" for seconds in rounds))


if __name__ == "__main__":
    parts = {"local": local, "others": others, "topics": by_topic, "spark": spark}
    for part in sys.argv[1:] or parts:
        parts[part]()
