"""A job over the parts of a table, as any cluster engine runs it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from termsift.mapreduce import stages
from termsift.mapreduce.stages import Keyed, Part
from termsift.table.regrouped import RegroupedTable, Renaming
from termsift.table.stored import TableLayout
from termsift.table.table import Table

Combine = Callable[[Sequence[Any]], Any]
Mapper = Callable[[Iterator[Part], Path], Keyed]

MOST_TASKS = 512  # each may send the driver its own best candidates


@dataclass(frozen=True)
class TableJob:
    """Both functions get a folder for the files of the job's output. Without a reducer, nothing is shuffled."""

    mapper: Mapper
    reducer: Callable[[int, Iterable[Any], Path], Keyed] | None = None
    reducers: int = 0

    def beneath(self, table: Table) -> tuple[Table, "TableJob"]:
        """The table that tasks load, and the job that does this one's work on it."""
        if not isinstance(table, RegroupedTable):
            return table, self
        return replace(self, mapper=partial(_map_renamed, table.renaming, self.mapper)).beneath(table.table)


@dataclass(frozen=True)
class Answer:
    """Whatever a function gave, for the driver."""

    value: Any


def _map_renamed(renaming: Renaming, mapper: Mapper, parts: Iterator[Part], folder: Path) -> Keyed:
    renamed = (
        Part(bucket, TableLayout(renaming.header, layout.parts), renaming.applied(counts))
        for bucket, layout, counts in parts
    )
    return mapper(renamed, folder)


def shares_of(buckets: range, tasks: int) -> list[range]:
    tasks = max(1, min(tasks, MOST_TASKS, len(buckets)))
    return [
        buckets[start:end]
        for start, end in pairwise(index * len(buckets) // tasks for index in range(tasks + 1))
    ]


def parts_of(table: Table, buckets: range) -> Iterator[Part]:
    loaders = table.parts
    layout = TableLayout(table.header, len(loaders))
    table.expect(buckets)
    return (Part(bucket, layout, loaders[bucket]()) for bucket in buckets)


def answer_parts(
    function: Callable[[Part], Any], combine: Combine | None, parts: Iterator[Part], _: Path
) -> Keyed:
    if combine is None:
        yield from ((part.bucket, Answer(function(part))) for part in parts)
        return
    so_far: list[Any] = []
    for part in parts:
        so_far = [combine([*so_far, function(part)])]
    yield from ((part.bucket, Answer(value)) for value in so_far)


def write_parts(parts: Iterator[Part], folder: Path) -> Keyed:
    for part in parts:
        stages.write(part, folder)
    yield from ()
