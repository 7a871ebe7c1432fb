"""A sum of stored tables, of which a cluster's task can make any parts by itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from termsift.table.arithmetic import split_counts, subtract
from termsift.table.counts import Counts, overlapping, sum_of
from termsift.table.stored import StoredTable
from termsift.table.table import UnsavedTable


@dataclass(frozen=True)
class SumOfTables(UnsavedTable):
    """It has at least as many parts as any of its tables, so each part takes one piece from each."""

    plus: Sequence[StoredTable]
    minus: Sequence[StoredTable]
    buckets: int
    name: str = "a sum of tables"
    # Of each table, the pieces of its last part that neighbouring buckets will want.
    _pieces: dict[int, dict[int, Counts]] = field(default_factory=dict)

    @property
    def parts(self) -> list[Callable[[], Counts]]:
        return [partial(self._part, bucket) for bucket in range(self.buckets)]

    @property
    def size(self) -> int:
        return sum(table.size for table in (*self.plus, *self.minus))

    def expect(self, buckets: range) -> None:
        for table in (*self.plus, *self.minus):
            table.expect(overlapping(buckets, self.buckets, table.layout.parts))

    def _part(self, bucket: int) -> Counts:
        classes = sorted({name for table in self.plus for name in table.header.totals.class_documents})
        added = self._sum(self.plus, bucket, classes)
        if not self.minus:
            return added
        return subtract(added, self._sum(self.minus, bucket, classes), self.header.totals)

    def _sum(self, tables: Sequence[StoredTable], bucket: int, classes: list[str]) -> Counts:
        return sum_of((self._piece(table, bucket) for table in tables), classes)

    def _piece(self, table: StoredTable, bucket: int) -> Counts:
        if table.layout.parts == self.buckets:
            return table.part(bucket)
        if bucket not in self._pieces.get(id(table), ()):
            own = overlapping(range(bucket, bucket + 1), self.buckets, table.layout.parts)
            among = overlapping(own, table.layout.parts, self.buckets)
            self._pieces[id(table)] = dict(split_counts(table.part(own.start), self.buckets, among))
        return self._pieces[id(table)].pop(bucket)
