"""Keeps partial tables until they are added up, in memory or on disk, and decides how many parts a table has."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from termsift import _kernel
from termsift.mapreduce.budget import TASKS_PER_WORKER, Budget
from termsift.mapreduce.spilling import Spill
from termsift.mapreduce.tally import Buckets
from termsift.table.arithmetic import split_counts, subset
from termsift.table.counts import Counts, RunningSum, overlapping, sum_of
from termsift.table.large_groups import counts_with_whole_groups
from termsift.table.table import Header, MemoryTable, Table
from termsift.threads import map_together

MOST_PARTS = 1024
BYTES_PER_PART, LARGEST_PART = 4 << 20, 32 << 20
BYTES_PER_TERM, BYTES_PER_PAIR = 16, 12  # beside the terms' text
ROOM_FOR_A_PART = 16  # scoring or writing one takes up to so many times its size
SAMPLED_BUCKETS = 256  # the first of so many stands for all


class Flushable(Protocol):
    @property
    def bytes(self) -> int: ...

    def flush(self, buckets: int, workers: int, /) -> Buckets: ...


def parts_for(size: int, part_size: int | None = None) -> int:
    """For a table of so many bytes in memory."""
    return min(MOST_PARTS, 1 << (max(1, -(-size // (part_size or BYTES_PER_PART))) - 1).bit_length())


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


class Piece(NamedTuple):
    """A partial table of the terms in one of some buckets."""

    load: Callable[[], Counts]
    bucket: int
    buckets: int


class Partials:
    """`for_saving` asks for parts as small as a saved table has."""

    def __init__(self, budget: Budget, for_saving: bool = False) -> None:
        self._budget, self._for_saving, self._spill = budget, for_saving, Spill(budget.temp_dir)
        self._pieces: list[Piece] = []
        self._spilled_sizes: list[int] = []
        # Each bucket costs time at every spill, and if they prove too few, all is cut up again.
        self._spill_buckets = parts_for(2 * budget.memory)

    @classmethod
    def of(cls, tables: Sequence[Table], budget: Budget) -> "Partials":
        partials = cls(budget)
        for table in tables:
            loaders = table.parts
            table.expect(range(len(loaders)))
            partials._pieces += [Piece(load, index, len(loaders)) for index, load in enumerate(loaders)]
        return partials

    def spill(self, counter: Flushable) -> None:
        """Empties a counter onto the disk."""
        _kernel.return_freed_memory()
        buckets = counter.flush(self._spill_buckets, self._budget.workers)
        _kernel.return_freed_memory()

        def put(bucket: int) -> None:
            for load in buckets[bucket]:
                self._put(load(), bucket, len(buckets))

        map_together(put, range(len(buckets)), self._budget.workers)
        buckets.clear()
        _kernel.return_freed_memory()

    def table(self, header: Header, classes: list[str], counter: Flushable | None = None) -> MemoryTable:
        """Of all that was spilled, and of what a counter still has. `classes` are as they were counted."""
        budget = self._budget
        if counter and not self._spilled_sizes and counter.bytes <= budget.for_counting:
            buckets = counter.flush(parts := self._parts_for(counter.bytes), budget.workers)
            self._pieces += [Piece(load, bucket, parts) for bucket, own in enumerate(buckets) for load in own]
        else:
            if counter:
                self.spill(counter)
            size = sum(self._spilled_sizes)
            least = parts_for(size, max(BYTES_PER_PART, budget.memory // budget.workers // ROOM_FOR_A_PART))
            parts = max(least, min(self._spill_buckets, self._parts_for(size)))
        loaders, whole_classes = self.parts(parts, classes), header.totals.classes
        return MemoryTable(header, [partial(_with_whole_groups, load, whole_classes) for load in loaders])

    def parts(self, count: int, classes: list[str]) -> list[Callable[[], Counts]]:
        """A piece that lies within one part is read when that is needed. A coarser one is cut up first."""

        def cut(piece: Piece) -> None:
            among = overlapping(range(piece.bucket, piece.bucket + 1), piece.buckets, count)
            for bucket, counts in split_counts(piece.load(), count, among):
                self._put(counts, bucket, count)

        coarse = [piece for piece in self._pieces if piece.buckets < count]
        self._pieces = [piece for piece in self._pieces if piece.buckets >= count]
        map_together(cut, coarse, self._budget.workers)
        loaders: list[list[Callable[[], Counts]]] = [[] for _ in range(count)]
        for load, bucket, buckets in self._pieces:
            loaders[bucket * count // buckets].append(load)
        return [partial(self._added_up, own, classes) for own in loaders]

    def _parts_for(self, size: int) -> int:
        """Fewer than a saved table has, if they keep all workers busy and there is ample room for them."""
        workers, memory = self._budget.workers, self._budget.memory
        largest = min(
            LARGEST_PART, memory // workers // ROOM_FOR_A_PART // 4, size // (TASKS_PER_WORKER * workers) * 2
        )
        return parts_for(size, BYTES_PER_PART if self._for_saving else max(BYTES_PER_PART, largest))

    def _put(self, counts: Counts, bucket: int, buckets: int) -> None:
        if len(counts.corpus):
            self._spilled_sizes.append(counts.nbytes)
            self._pieces.append(Piece(self._spill.put(counts), bucket, buckets))

    def _added_up(self, loaders: list[Callable[[], Counts]], classes: list[str]) -> Counts:
        # The sum and its index take several times the room of what is added.
        room = min(self._budget.memory // self._budget.workers // 6, 256 << 20)
        return sum_of((load() for load in loaders), classes, room)


def _with_whole_groups(load: Callable[[], Counts], classes: list[str]) -> Counts:
    return counts_with_whole_groups(load(), classes)
