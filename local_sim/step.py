"""One step of a job: map, sort, combine, shuffle and reduce."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from termsift.local_sim.conditions import Conditions
from termsift.local_sim.shuffle import Record, Shuffle, to_lines, to_records
from termsift.local_sim.splits import Split
from termsift.threads import map_together

TRACED_RECORDS = 20
TRACED_WIDTH = 100


@dataclass
class StepReport:
    """Counts only the attempts that succeeded, as Hadoop does."""

    records: Counter[str] = field(default_factory=Counter)
    sizes: Counter[str] = field(default_factory=Counter)
    counters: Counter[tuple[str, str]] = field(default_factory=Counter)
    maps: int = 0
    reducers: int = 0
    failed_attempts: int = 0
    trace: list[str] = field(default_factory=list)

    def add(self, other: "StepReport") -> None:
        self.records.update(other.records)
        self.sizes.update(other.sizes)
        self.counters.update(other.counters)
        self.failed_attempts += other.failed_attempts
        self.trace += other.trace

    def note(self, stage: str, task: str, lines: bytes) -> None:
        count = lines.count(b"\n")
        self.records[stage] += count
        self.sizes[stage] += len(lines)
        self.trace.append(f"{task}: {stage}")
        for line in lines.split(b"\n", TRACED_RECORDS)[: min(count, TRACED_RECORDS)]:
            text = line[: TRACED_WIDTH + 1].decode(errors="replace").replace("\t", "  ")
            self.trace.append(f"    {text[:TRACED_WIDTH]}{'...' if len(line) > TRACED_WIDTH else ''}")
        if count > TRACED_RECORDS:
            self.trace.append(f"    and {count - TRACED_RECORDS:,} more")


class Tasks(Protocol):
    def has(self, role: str) -> bool: ...

    def run(self, role: str, number: int, lines: bytes, report: StepReport, split: Split | None) -> bytes:
        """Runs one task to success and gives its output."""


@dataclass(frozen=True)
class Step:
    tasks: Tasks
    settings: Mapping[str, str]
    shuffle: Shuffle
    conditions: Conditions
    workers: int

    def run(self, splits: list[Split], output: Path) -> StepReport:
        reducers = self.shuffle.reducers if self.tasks.has("reducer") else 0
        report = StepReport(maps=len(splits), reducers=reducers)

        def each(
            task: Callable[[int, StepReport], list[list[Record]]], count: int
        ) -> list[list[list[Record]]]:
            reports = [StepReport() for _ in range(count)]
            results = map_together(lambda number: task(number, reports[number]), range(count), self.workers)
            for own in reports:
                report.add(own)
            return results

        results = mapped = each(
            lambda number, own: self._map(number, splits[number], reducers, own), len(splits)
        )
        if reducers:
            results = each(
                lambda number, own: [self._reduce(number, [runs[number] for runs in mapped], own)], reducers
            )
        for number, [records] in enumerate(results):
            (output / f"part-{number:05}").write_bytes(to_lines(records))
        (output / "_SUCCESS").touch()
        return report

    def _map(self, number: int, split: Split, reducers: int, report: StepReport) -> list[list[Record]]:
        """Gives a sorted run for each reducer or, without reducers, the one part file's records."""
        name = f"mapper {number}"
        lines = b"".join(line + b"\n" for line in split.lines(self.settings))
        report.note("map input", name, lines)
        if self.tasks.has("mapper"):
            lines = self.tasks.run("mapper", number, lines, report, split)
        records = to_records(lines, self.shuffle.key_fields)
        report.note("map output", name, to_lines(records))
        if not reducers:
            return [records]
        partitions: list[list[Record]] = [[] for _ in range(reducers)]
        for record in records:
            partitions[self.shuffle.partition(record[0])].append(record)
        return [self._combine(number, split, partition, report) for partition in partitions]

    def _combine(self, number: int, split: Split, records: list[Record], report: StepReport) -> list[Record]:
        def once(run: list[Record]) -> list[Record]:
            # What a combiner gives is neither sorted nor partitioned again.
            return run and to_records(self.tasks.run("combiner", number, to_lines(run), report, split))

        times = self.conditions.combiner_runs if self.tasks.has("combiner") else 0
        if times == 0 or not records:
            return self._sorted(records, number)
        if times == 1:
            combined = once(self._sorted(records, number))
        else:
            cut = self.conditions.random("spill", number).randrange(len(records) + 1)
            combined = once(
                self._merged(
                    [once(self._sorted(spill, number)) for spill in (records[:cut], records[cut:])], number
                )
            )
        report.note("combine output", f"mapper {number}", to_lines(combined))
        return combined

    def _sorted(self, records: list[Record], number: int) -> list[Record]:
        records = sorted(records)
        if not self.conditions.sorted_values:
            self.conditions.random("values", number).shuffle(records)
        return sorted(records, key=self.shuffle.order)

    def _merged(self, runs: list[list[Record]], number: int) -> list[Record]:
        if self.conditions.sorted_values:
            return self._sorted([record for run in runs for record in run], number)
        self.conditions.random("merge", number).shuffle(runs)
        return list(heapq.merge(*runs, key=self.shuffle.order))

    def _reduce(self, number: int, runs: list[list[Record]], report: StepReport) -> list[Record]:
        lines = to_lines(self._merged(runs, number))
        report.note("shuffled", f"reducer {number}", lines)
        # Hadoop throws away whatever a reducer without input gives.
        output = self.tasks.run("reducer", number, lines, report, None) if lines else b""
        records = to_records(output, int(self.settings.get("stream.num.reduce.output.key.fields", 1)))
        report.note("reduce output", f"reducer {number}", to_lines(records))
        return records
