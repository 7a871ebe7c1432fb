"""Keeps partial tables until they are added up, in memory or on disk, and decides how many parts a table has."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from termsift import _kernel
from termsift.local.budget import TASKS_PER_WORKER, Budget
from termsift.local.spilling import Spill
from termsift.mapreduce.tally import Buckets
from termsift.table.arithmetic import split_counts, subset
from termsift.table.counts import Counts, RunningSum
from termsift.table.table import Header, MemoryTable, Table
from termsift.threads import map_together

MOST_PARTS = 1024
BYTES_PER_PART, LARGEST_PART = 4 << 20, 32 << 20
BYTES_PER_TERM, BYTES_PER_PAIR = 16, 12  # beside the terms' text
SAMPLED_BUCKETS = 256  # the first of so many stands for all


class Flushable(Protocol):
    @property
    def bytes(self) -> int: ...

    def flush(self, buckets: int, workers: int, /) -> Buckets: ...


def parts_for(size: int) -> int:
    """For a table of so many bytes in memory."""
    return min(MOST_PARTS, 1 << (max(1, -(-size // BYTES_PER_PART)) - 1).bit_length())


def parts_of_sum(tables: Sequence[Table], workers: int) -> int:
    """It depends on the counts alone, so neither workers nor memory change a saved table's bytes."""
    first_parts = [
        load for table in tables for load in table.parts[: max(1, len(table.parts) // SAMPLED_BUCKETS)]
    ]

    def sampled(load: Callable[[], Counts]) -> Counts:
        counts = load()
        return subset(counts, _kernel.buckets_of(counts.terms, SAMPLED_BUCKETS) == 0)

    running = RunningSum()
    for start in range(0, len(first_parts), workers):
        for counts in map_together(sampled, first_parts[start : start + workers], workers):
            running.add(counts)
    sample = running.total()
    size = len(sample.terms.data) + BYTES_PER_TERM * len(sample.corpus) + BYTES_PER_PAIR * len(sample.cells)
    return parts_for(size * SAMPLED_BUCKETS)


class Partials:
    def __init__(self, budget: Budget, for_saving: bool = False) -> None:
        self._for_saving = for_saving
        self._budget, self._spill = budget, Spill(budget.temp_dir)
        self._loaders: defaultdict[int, list[Callable[[], Counts]]] = defaultdict(list)
        self._spilled_sizes: list[int] = []
        # No table can have more parts than a spill has buckets, but each costs time.
        self._spill_buckets = parts_for(64 * budget.memory)

    @classmethod
    def of(cls, tables: Sequence[Table], parts: int, budget: Budget) -> "Partials":
        """A part that lies within one of `parts` is read when it is needed. A coarser one is cut up first."""
        partials, coarse = cls(budget), []
        for loaders in (table.parts for table in tables):
            for index, load in enumerate(loaders):
                if len(loaders) >= parts:
                    partials._keep(load, index, len(loaders))
                else:
                    coarse.append(load)

        def cut(load: Callable[[], Counts]) -> None:
            for bucket, counts in split_counts(load(), parts).items():
                partials._put(counts, bucket, parts)

        map_together(cut, coarse, budget.workers)
        return partials

    def spill(self, counter: Flushable) -> None:
        """Empties a counter onto the disk."""
        buckets = counter.flush(self._spill_buckets, self._budget.workers)

        def put(bucket: int) -> None:
            for load in buckets[bucket]:
                self._put(load(), bucket, len(buckets))

        map_together(put, range(len(buckets)), self._budget.workers)

    def table(self, header: Header, counter: Flushable | None = None) -> MemoryTable:
        """Of all that was spilled, and of what a counter still has."""
        if counter and not self._spilled_sizes and counter.bytes <= self._budget.memory // 2:
            buckets = counter.flush(parts := self._parts_for(counter.bytes), self._budget.workers)
            for bucket, loaders in enumerate(buckets):
                for load in loaders:
                    self._keep(load, bucket, parts)
        else:
            if counter:
                self.spill(counter)
            parts = min(self._spill_buckets, self._parts_for(sum(self._spilled_sizes)))
        return MemoryTable(header, self.parts(parts, header.totals.classes))

    def parts(self, count: int, classes: list[str]) -> list[Callable[[], Counts]]:
        return [partial(self._added_up, index, count, classes) for index in range(count)]

    def _parts_for(self, size: int) -> int:
        """Fewer than a saved table has, if they keep all workers busy and there is ample room for them."""
        workers, memory = self._budget.workers, self._budget.memory
        enough = max(TASKS_PER_WORKER * workers, size // min(LARGEST_PART, memory // workers // 64 + 1))
        return parts_for(size) if self._for_saving else min(parts_for(size), 1 << (enough - 1).bit_length())

    def _put(self, counts: Counts, bucket: int, buckets: int) -> None:
        if len(counts.corpus):
            self._spilled_sizes.append(counts.nbytes)
            self._keep(self._spill.put(counts), bucket, buckets)

    def _keep(self, load: Callable[[], Counts], bucket: int, buckets: int) -> None:
        self._loaders[bucket * MOST_PARTS // buckets].append(load)

    def _added_up(self, index: int, parts: int, classes: list[str]) -> Counts:
        # The sum and its index take several times the room of what is added.
        running = RunningSum(min(self._budget.memory // self._budget.workers // 6, 256 << 20))
        step = MOST_PARTS // parts
        for fine in range(index * step, (index + 1) * step):
            for load in self._loaders.get(fine, ()):
                running.add(load())
        return running.total(classes)
