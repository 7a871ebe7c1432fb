"""Adds up partial tables by bucket within a task's memory, with its disk for the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from termsift.mapreduce.spilling import Spill
from termsift.table.arithmetic import split_counts
from termsift.table.counts import Counts, RunningSum, overlapping, sum_of

# A mapper spills no more buckets than this, since each piece carries the names of its classes.
MOST_SPILLED = 64


class SpilledBuckets:
    def __init__(self, buckets: int) -> None:
        self.buckets, self._spill = buckets, Spill(None)
        self._pieces: defaultdict[int, list[Callable[[], Counts]]] = defaultdict(list)

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def put(self, pieces: Iterable[tuple[int, Counts]]) -> None:
        for bucket, counts in pieces:
            self._pieces[bucket].append(self._spill.put(counts))

    def total(self, bucket: int, classes: list[str]) -> Counts:
        return sum_of((load() for load in self._pieces[bucket]), classes)

    def totals(self, buckets: int, classes: list[str]) -> Iterator[tuple[int, Counts]]:
        """Of every bucket of a finer split."""
        for own in range(self.buckets):
            among = overlapping(range(own, own + 1), self.buckets, buckets)
            yield from pieces_of(self.total(own, classes), buckets, among)


class RangeSum:
    """Of the buckets `among` some, whose partial tables come uncut."""

    def __init__(self, buckets: int, among: range, memory: int) -> None:
        self._among, self._memory = among, memory
        self._running, self._spilled = RunningSum(memory // 8), SpilledBuckets(buckets)

    def add(self, counts: Counts) -> None:
        self._running.add(counts)
        if len(self._among) > 1 and self._running.nbytes > self._memory // 3:
            self._spill()

    def totals(self, classes: list[str]) -> Iterator[tuple[int, Counts]]:
        if not self._spilled:
            total, self._running = self._running.total(classes), RunningSum()
            return pieces_of(total, self._spilled.buckets, self._among)
        self._spill()
        return ((bucket, self._spilled.total(bucket, classes)) for bucket in self._among)

    def _spill(self) -> None:
        total, self._running = self._running.total(), RunningSum(self._memory // 8)
        self._spilled.put(split_counts(total, self._spilled.buckets, self._among))


def pieces_of(counts: Counts, buckets: int, among: range) -> Iterator[tuple[int, Counts]]:
    """`counts` has no terms of other buckets."""
    return iter([(among.start, counts)]) if len(among) == 1 else split_counts(counts, buckets, among)
