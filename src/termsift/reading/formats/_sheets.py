"""A sheet is loaded as one rectangle, so a single stray cell far out can take gigabytes. This looks before it is."""

import io
import re
import zipfile
from typing import IO
from xml.etree import ElementTree

from termsift.errors import TermsiftError
from termsift.reading.options import BLOCK_SIZE
from termsift.reading.records import RecordParser

BYTES_PER_CELL = 32
MOST_CELLS = 100_000_000
DECLARED_END = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')


def require_room(workbook: bytes, sheet: str, parser: RecordParser) -> None:
    most = min(MOST_CELLS, parser.reading.room / BYTES_PER_CELL)
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        if (part := _part_of(sheet, archive)) not in archive.namelist():
            return
        with archive.open(part) as cells:
            # What is declared includes cells that have only a format, so it is merely an upper bound.
            declared = DECLARED_END.search(cells.read(4096))
            if declared and _area(declared[1], int(declared[2])) <= most:
                return
            cells.seek(0)
            column, row = _end_of(cells)
    if _area(column, row) > most:
        raise TermsiftError(
            f"{parser.source}, sheet {sheet!r} has cells as far as column {column.decode()} and row {row:,}, which is "
            "too much for the memory; delete stray cells, save it as CSV, or name another sheet with --record"
        )


def _part_of(sheet: str, archive: zipfile.ZipFile) -> str | None:
    def elements(name: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(archive.read(name)).iter() if name in archive.namelist() else ()
        return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in found]

    ids = [
        each.get("id") for each in elements("xl/workbook.xml") if each.get("name") == sheet and "id" in each
    ]
    targets = [each["Target"] for each in elements("xl/_rels/workbook.xml.rels") if each.get("Id") in ids]
    return next((target[1:] if target.startswith("/") else f"xl/{target}" for target in targets), None)


def _end_of(cells: IO[bytes]) -> tuple[bytes, int]:
    column, row, before = b"A", 1, b""
    while block := cells.read(BLOCK_SIZE):
        if found := FILLED_CELL.findall(before[-200:] + block):
            column = max({column, *dict(found)}, key=lambda letters: (len(letters), letters))
            row = max(row, int(found[-1][1]))
        before = block
    return column, row


def _area(column: bytes, rows: int) -> int:
    return rows * sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(column)))
