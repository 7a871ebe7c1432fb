"""Runs commands, and measures their time and the memory of all their processes."""

import csv
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TERMSIFT_CACHE", ROOT / ".cache")) / "benchmarks"
TERMSIFT = [sys.executable, "-m", "termsift"]
MB = 1_000_000

Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str
    errors: str

    @property
    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.output.splitlines(), delimiter="\t"))


def peer(name: str) -> list[str]:
    return [sys.executable, str(ROOT / "benchmarks" / "peers" / f"{name}.py")]


def measure(command: Command, extra_environment: Mapping[str, str] | None = None) -> Run:
    """Memory is the larger of the sampled sum over all processes and the kernel's peak for any one."""
    unset = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "stdout", "w+") as output, open(CACHE / "stderr", "w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=errors,
            env=environment | dict(extra_environment or {}),
        )
        peak = ticks = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if ticks % 20 == 0:
                peak = max(peak, _resident(process.pid))
            ticks += 1
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{process.args} failed with {process.returncode}:\n{errors.read()[-3000:]}")
        largest = ended[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, max(peak, largest), output.read(), errors.read())


def _resident(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            total += process.memory_info().rss
    return total


def median_runs(commands: Mapping[str, Command], repeats: int) -> dict[str, Run]:
    """Takes turns, so that a slow spell of the machine falls on all. Memory is the highest seen."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(measure(command))
    return {
        name: Run(
            statistics.median(run.seconds for run in each),
            max(run.peak_bytes for run in each),
            each[0].output,
            each[0].errors,
        )
        for name, each in runs.items()
    }


def require_same_scores(runs: Mapping[str, Run]) -> None:
    """The same pairs with the same counts, and scores that agree to eight digits."""

    def pairs(run: Run) -> dict[tuple[str, ...], float]:
        return {(row["class"], row["term"], row["n11"], row["n10"]): float(row["score"]) for row in run.rows}

    ours, *others = runs
    expected = pairs(runs[ours])
    for name in others:
        found = pairs(runs[name])
        if not expected or found.keys() != expected.keys():
            raise SystemExit(f"{name} and {ours} differ: {sorted(found.keys() ^ expected.keys())[:6]}")
        if not all(math.isclose(found[pair], expected[pair], rel_tol=1e-8) for pair in expected):
            raise SystemExit(f"{name} and {ours} give different scores")


def report(title: str, runs: Mapping[str, Run]) -> None:
    """Prints each run beside the first."""
    print(f"\n{title}")
    first = next(iter(runs.values()))
    for name, run in runs.items():
        ratio = run.seconds / first.seconds
        print(f"  {name:<34}{run.seconds:9.2f} s{run.peak_bytes / MB:8.0f} MB{ratio:8.2f} x", flush=True)
