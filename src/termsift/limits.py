"""The cores and memory that this process may use. Containers and Slurm limit them through Linux's cgroups."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ROOT = Path("/")


def usable_cores() -> int:
    cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores.append(math.ceil(quota / period))
    return min(cores)


def usable_memory() -> int:
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 8 << 30]
    for group in _groups("memory"):
        sizes += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    return min(sizes)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it, in both versions of cgroups."""
    memberships = [line.split(":", 2) for line in _text(ROOT / "proc/self/cgroup").splitlines()]
    for mount in map(str.split, _text(ROOT / "proc/self/mountinfo").splitlines()):
        top, folder, kind, options = mount[3], mount[4], mount[-3], mount[-1].split(",")
        if kind == "cgroup2" or (kind == "cgroup" and controller in options):
            wanted = "" if kind == "cgroup2" else controller
            own = next(
                (PurePosixPath(path) for _, names, path in memberships if wanted in names.split(",")), None
            )
            steps = own.relative_to(top).parts if own and own.is_relative_to(top) else ()
            yield from (ROOT.joinpath(folder[1:], *steps[:depth]) for depth in range(len(steps) + 1))


def _numbers(group: Path, *names: str) -> list[int]:
    """No limit is written as `max` or -1."""
    return [int(word) for name in names for word in _text(group / name).split() if word.isdecimal()]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace")
    return ""
