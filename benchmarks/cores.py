"""How a run would use many cores: the share that only one worker can do at a time, and the cost of more workers."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.corpora import corpus
from benchmarks.formats import converted
from benchmarks.harness import CACHE, TERMSIFT, Command, environment, median_runs, require_same_scores

SAMPLES_PER_SECOND = 500
# Imports are start-up, wherever they happen.
START_UP = re.compile(r"importlib\._bootstrap")
# A worker holds its stream's lock within this call. The first thread works only while the others wait.
IN_TURN = re.compile(r"__next__ \([\w/]*threads\.py|^_run_module_as_main")
WAITING = re.compile(r"^_run_module_as_main.*run_together \(")


def stacks(command: Command, *options: str) -> Counter[str]:
    """How often py-spy found a thread in each stack."""
    profile, py_spy = CACHE / "profile.txt", shutil.which("py-spy", path=Path(sys.executable).parent)
    spy = [
        py_spy,
        "record",
        "--format",
        "raw",
        "--rate",
        SAMPLES_PER_SECOND,
        "--nonblocking",
        "--output",
        profile,
        *options,
        "--",
    ]
    subprocess.run(list(map(str, [*spy, *command])), capture_output=True, env=environment(), check=False)
    lines = (line.rpartition(" ") for line in profile.read_text().splitlines())
    found = Counter({stack: int(times) for stack, _, times in lines if stack and not START_UP.search(stack)})
    profile.unlink()
    return Counter({stack: times for stack, times in found.items() if not WAITING.search(stack)})


def serial_share(command: Command, repeats: int = 3) -> tuple[float, float]:
    """Of a run with one worker: what is serial, and what else holds the interpreter lock."""
    command = [*command, "--workers", 1]
    every, locked = (
        sum((stacks(command, *only) for _ in range(repeats)), Counter()) for only in ([], ["--gil"])
    )
    serial = sum(times for stack, times in every.items() if IN_TURN.search(stack))
    otherwise_locked = sum(times for stack, times in locked.items() if not IN_TURN.search(stack))
    return serial / every.total(), otherwise_locked / every.total()


def main() -> None:
    lines = corpus("latin", 1000)
    score = [*TERMSIFT, "score"]
    commands = {
        "words": [*score, lines],
        "--stem english": [*score, lines, "--stem", "english"],
        "--where 'id>100'": [*score, converted(lines, "ids.jsonl"), "--where", "id>100"],
        "WET": [*score, converted(lines, "wet.gz"), "--label-from", "host"],
    }
    print(
        "\n1 GB, start-up aside: serial, otherwise under the lock, both, and Amdahl's gain on 16 and 64 cores"
    )
    for name, command in commands.items():
        share = sum(shares := serial_share(command))
        gains = "".join(f"{1 / (share + (1 - share) / cores):8.1f} x" for cores in (16, 64))
        print(f"  {name:<34}{shares[0]:8.1%}{shares[1]:8.1%}{share:8.1%}{gains}", flush=True)

    runs = median_runs({f"--workers {count}": [*score, lines, "--workers", count] for count in (1, 2, 32)}, 5)
    require_same_scores(runs)
    print("\n1 GB by workers: time, the gain over one, processor time, and that over two workers'")
    one, two, _ = runs.values()
    for name, run in runs.items():
        print(
            f"  {name:<34}{run.seconds:8.2f} s{one.seconds / run.seconds:8.2f} x"
            f"{run.processor_seconds:8.2f} s{run.processor_seconds / two.processor_seconds:8.2f} x"
        )


if __name__ == "__main__":
    main()
