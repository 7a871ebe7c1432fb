"""Adds and subtracts stored tables."""

from collections.abc import Sequence
from functools import partial

from termsift.counting.arithmetic import split_counts, subtract
from termsift.counting.counts import Counts
from termsift.counting.headers import merged_header
from termsift.counting.storage import StoredTable
from termsift.counting.table import Table
from termsift.local.engine import LocalEngine
from termsift.local.partials import Partials, parts_for
from termsift.local.workers import map_together


def merged(
    engine: LocalEngine, plus: Sequence[StoredTable], minus: Sequence[StoredTable], allow_overlap: bool
) -> Table:
    header = merged_header(plus, minus, allow_overlap)
    parts = parts_for(header.totals.tokens)
    classes = sorted({name for table in plus for name in table.layout.header.totals.classes})
    added, removed = (_rebucketed(engine, tables, parts) for tables in (plus, minus))

    def part(index: int) -> Counts:
        counts = added.part(index, parts, classes)
        return subtract(counts, removed.part(index, parts, classes), header.totals) if minus else counts

    return Table(header, [partial(part, index) for index in range(parts)])


def _rebucketed(engine: LocalEngine, tables: Sequence[StoredTable], parts: int) -> Partials:
    """A part that lies within one of the result's is read when it is needed. A coarser one is cut up first."""
    partials = Partials(engine.running.temp_dir, engine.memory // engine.workers)
    coarse = []
    for table in tables:
        for index in range(table.layout.parts):
            if table.layout.parts >= parts:
                partials.add_later(partial(table.part, index), index, table.layout.parts)
            else:
                coarse.append(partial(table.part, index))

    def cut(number: int) -> None:
        for bucket, counts in split_counts(coarse[number](), parts).items():
            partials.add(counts, bucket, parts, spill=True)

    map_together(cut, range(len(coarse)), engine.workers)
    return partials
