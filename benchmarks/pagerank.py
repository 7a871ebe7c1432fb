"""`termsift pagerank` beside SciPy, igraph and NetworKit; and on Spark beside GraphFrames and DataFrames.

Usage: python -m benchmarks.pagerank [local] [spark]
"""

import os
import subprocess
import sys
from itertools import pairwise

from benchmarks.corpora import cached
from benchmarks.graphs import graph
from benchmarks.harness import TERMSIFT, Run, measure, median_runs, peer, report
from benchmarks.spark import ON_SPARK, with_events

NODES = 2_000_000
GRAPHFRAMES = ["io.graphframes:graphframes-spark4_2.13", "io.graphframes:graphframes-graphx-spark4_2.13"]


def require_close(runs: dict[str, Run], tolerances: dict[str, float]) -> None:
    ours, *others = ({row["node"]: float(row["rank"]) for row in run.rows} for run in runs.values())
    for name, theirs in zip(list(runs)[1:], others, strict=True):
        distance = sum(abs(ours[node] - theirs[node]) for node in ours.keys() | theirs.keys())
        print(f"  L1 distance to {name}: {distance:.2g}", flush=True)
        if distance > tolerances.get(name, 2e-8):
            raise SystemExit(f"{name} gives other ranks")


def local() -> None:
    for ids in ("numbers", "hosts"):
        path = graph(NODES, ids)
        commands = {
            "termsift": [*TERMSIFT, "pagerank", path],
            "SciPy": [*peer("pagerank_local"), "scipy", path, ids],
        }
        runs = median_runs(commands, 3)
        runs |= {
            name: measure([*peer("pagerank_local"), name.lower(), path, ids])
            for name in ("igraph", "NetworKit")
        }
        report(f"{ids}: {runs['termsift'].errors.strip()}", runs)
        require_close(runs, {})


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
    print("  seconds per round of up to ten iterations:", *(f"{seconds:.1f}" for seconds in rounds))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["local", "spark"]:
        {"local": local, "spark": spark}[part]()
