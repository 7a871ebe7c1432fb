"""Runs commands, and measures their time and the memory of all their processes."""

import csv
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TERMSIFT_CACHE", ROOT / ".cache")) / "benchmarks"
TERMSIFT = [sys.executable, "-m", "termsift"]
MB = 1_000_000
MEMORY_CAP, DISK_CAP, SECONDS_CAP = 8000 * MB, 10_000 * MB, 900

Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str
    errors: str
    worker_bytes: int = 0  # the peak of the largest of Spark's Python workers
    own_bytes: int = 0  # the peak of the first process alone
    processor_seconds: float = 0

    @property
    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(self.output.splitlines(), delimiter="\t"))


def peer(name: str) -> list[str]:
    return [sys.executable, str(ROOT / "benchmarks" / "peers" / f"{name}.py")]


def environment() -> dict[str, str]:
    unset = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if name not in unset}


def measure(command: Command, capped: bool = False, status: int = 0) -> Run:
    """Memory is the sum of the peaks of all its processes, looked at twenty times a second.

    A `capped` command is stopped, with all its processes, once it takes too much memory, disk or time.
    """
    CACHE.mkdir(parents=True, exist_ok=True)
    inputs = [word for word in command if isinstance(word, Path)]
    for path in filter(Path.is_file, chain(inputs, *(folder.rglob("*") for folder in inputs))):
        with open(path, "rb") as file:  # so that every command finds its input in the page cache
            while file.read(1 << 24):
                pass
    with tempfile.TemporaryFile("w+", dir=CACHE) as output, tempfile.TemporaryFile("w+", dir=CACHE) as errors:
        free_disk = shutil.disk_usage(tempfile.gettempdir()).free
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=environment())
        peak = worker = own = ticks = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if ticks % 10 == 0:
                sizes = _resident(process.pid)
                peak = max(peak, sum(sizes.values()))
                own = max(own, next(iter(sizes.values()), 0))
                worker = max([worker, *(size for each, size in sizes.items() if _is_spark_worker(each))])
                disk = free_disk - shutil.disk_usage(tempfile.gettempdir()).free
                if capped and (
                    peak > MEMORY_CAP or disk > DISK_CAP or time.perf_counter() - start > SECONDS_CAP
                ):
                    for each in sizes:
                        each.kill()
                    raise SystemExit(
                        f"{process.args} passed a cap: {peak:,} bytes of memory, {disk:,} of disk"
                    )
            ticks += 1
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        errors.seek(0)
        if process.returncode != status:
            raise SystemExit(f"{process.args} failed with {process.returncode}:\n{errors.read()[-3000:]}")
        return Run(
            seconds, peak, output.read(), errors.read(), worker, own, ended[2].ru_utime + ended[2].ru_stime
        )


def _resident(pid: int) -> dict[psutil.Process, int]:
    """Each process's own peak so far on Linux, and its present size elsewhere."""
    sizes = {}
    with suppress(psutil.Error, OSError):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            status = Path(f"/proc/{process.pid}/status")
            peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
            sizes[process] = int(peak[1]) * 1024 if peak else process.memory_info().rss
    return sizes


def _is_spark_worker(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return "pyspark.daemon" in process.cmdline()
    return False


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
            processor_seconds=statistics.median(run.processor_seconds for run in each),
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
