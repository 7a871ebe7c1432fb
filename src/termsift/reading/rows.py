"""Records that are Python objects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import numpy as np

from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.labels import BadRecord
from termsift.reading.options import LARGE_BLOCK_SIZE
from termsift.reading.paths import Record, records_within
from termsift.reading.records import RecordParser

MOST_ROWS = 4096


@dataclass(frozen=True)
class Rows:
    """Python objects: mappings, (label, text) pairs, or the errors of records that could not be read."""

    parser: RecordParser
    first_row: int
    rows: Sequence[object]
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        return replace(self, rows=self.rows[:records]), min(records, len(self.rows))

    def parse(self) -> list[Batch]:
        try:
            return [self.parser.by_values(self.columns())]
        except (BadRecord, KeyError, RecursionError):
            return [self.parser.parse(enumerate(self.rows, self.first_row), self._record)]

    def columns(self) -> dict[str, Sequence[object]]:
        """Of rows that are all flat dicts, or all pairs."""
        rows: Sequence[Any] = self.rows
        kinds, reading = set(map(type, rows)), self.parser.reading
        if kinds == {dict} and not re.search(r"[.\[]", "".join(self.parser.paths)):
            return {path: list(map(itemgetter(path), rows)) for path in self.parser.paths}
        if kinds <= {tuple, list} and set(map(len, rows)) == {2}:
            return dict(
                zip((reading.label_field, reading.text_field[0]), zip(*rows, strict=True), strict=True)
            )
        raise BadRecord("not plain rows")

    def _record(self, row: object) -> Record:
        if isinstance(row, BadRecord):
            raise row
        if isinstance(row, Mapping):
            return row
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != 2:
            raise BadRecord(f"{row!r:.60} is not a (label, text) pair")
        reading = self.parser.reading
        return dict.fromkeys(reading.text_field) | {
            reading.label_field: row[0],
            reading.text_field[0]: row[1],
        }


def read_rows(rows: Iterable[object], parser: RecordParser) -> Stream:
    """With --record, the records are those within each row."""
    if path := parser.reading.record:
        rows = (record for row in rows for record in records_within(row, path))
    return in_chunks(rows, parser)


def in_chunks(rows: Iterable[object], parser: RecordParser, kind: type[Rows] = Rows) -> Stream:
    """A chunk ends early if its texts are long."""

    def chunk() -> Rows:
        parser.opens_with(ascii(row).encode() for row in group)
        return kind(parser, first_row, group, len(group))

    group: list[object] = []
    first_row, size = 1, 0
    for row in rows:
        group.append(row)
        for value in row if isinstance(row, tuple) else row.values() if isinstance(row, dict) else ():
            if isinstance(value, str):
                size += len(value)
        if len(group) == MOST_ROWS or size > LARGE_BLOCK_SIZE:
            yield chunk()
            group, first_row, size = [], first_row + len(group), 0
    yield chunk()
