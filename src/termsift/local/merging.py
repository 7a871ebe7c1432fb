"""Adds and subtracts tables."""

from collections.abc import Sequence
from functools import partial

from termsift.local.engine import LocalEngine
from termsift.local.partials import Partials, parts_for
from termsift.table.arithmetic import split_counts, subtract
from termsift.table.counts import Counts
from termsift.table.headers import merged_header
from termsift.table.table import MemoryTable, Table
from termsift.threads import map_together


def merged(
    engine: LocalEngine, plus: Sequence[Table], minus: Sequence[Table], allow_overlap: bool
) -> MemoryTable:
    header = merged_header(plus, minus, allow_overlap)
    parts = parts_for(header.totals.tokens)
    classes = sorted({name for table in plus for name in table.header.totals.classes})
    added, removed = (_rebucketed(engine, tables, parts) for tables in (plus, minus))

    def part(index: int) -> Counts:
        counts = added.part(index, parts, classes)
        return subtract(counts, removed.part(index, parts, classes), header.totals) if minus else counts

    return MemoryTable(header, [partial(part, index) for index in range(parts)])


def _rebucketed(engine: LocalEngine, tables: Sequence[Table], parts: int) -> Partials:
    """A part that lies within one of the result's is read when it is needed. A coarser one is cut up first."""
    partials = Partials(engine.execution.temp_dir, engine.memory // engine.workers)
    coarse = []
    for table in tables:
        loaders = table.parts
        for index, load in enumerate(loaders):
            if len(loaders) >= parts:
                partials.add_later(load, index, len(loaders))
            else:
                coarse.append(load)

    def cut(number: int) -> None:
        partials.add_all(split_counts(coarse[number](), parts).items(), parts, spill=True)

    map_together(cut, range(len(coarse)), engine.workers)
    return partials
