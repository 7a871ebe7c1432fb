"""Records that are Python objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from termsift.reading.batch import BLOCK_SIZE, Batch
from termsift.reading.chunks import Chunk, Stream
from termsift.reading.labels import BadRecord
from termsift.reading.paths import Record, records_within
from termsift.reading.records import RecordParser

MOST_ROWS = 1024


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
        return [self.parser.parse(enumerate(self.rows, self.first_row), self._record)]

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


def in_chunks(rows: Iterable[object], parser: RecordParser) -> Stream:
    """A chunk ends early if its texts are long."""

    def chunk() -> Rows:
        parser.opens_with(ascii(row).encode() for row in group)
        return Rows(parser, first_row, group, len(group))

    group: list[object] = []
    first_row, size = 1, 0
    for row in rows:
        group.append(row)
        values = row.values() if isinstance(row, dict) else row if isinstance(row, tuple) else ()
        size += sum(len(value) for value in values if isinstance(value, str))
        if len(group) == MOST_ROWS or size > BLOCK_SIZE:
            yield chunk()
            group, first_row, size = [], first_row + len(group), 0
    yield chunk()
