"""Adds and subtracts tables."""

from collections.abc import Sequence
from functools import partial

from termsift.local.partials import Partials, parts_of_sum
from termsift.mapreduce.budget import Budget
from termsift.table.arithmetic import subtract
from termsift.table.counts import Counts
from termsift.table.headers import merged_header
from termsift.table.table import MemoryTable, Table


def merged(budget: Budget, plus: Sequence[Table], minus: Sequence[Table], allow_overlap: bool) -> MemoryTable:
    header = merged_header(plus, minus, allow_overlap)
    parts = parts_of_sum(plus, budget.workers)
    classes = sorted({name for table in plus for name in table.header.totals.classes})
    added, removed = (Partials.of(tables, budget).parts(parts, classes) for tables in (plus, minus))

    def part(index: int) -> Counts:
        return subtract(added[index](), removed[index](), header.totals) if minus else added[index]()

    return MemoryTable(header, [partial(part, index) for index in range(parts)])
