"""Excel workbooks. A sheet is read as the CSV that it would be saved as."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from termsift.errors import TermsiftError, cause_of, listing
from termsift.reading.chunks import Stream
from termsift.reading.files import joined
from termsift.reading.formats import csv as delimited
from termsift.reading.formats._sheets import require_room
from termsift.reading.labels import as_text
from termsift.reading.paths import columns_named
from termsift.reading.records import RecordParser

EVERY_SHEET = "*"
ROWS_AT_ONCE = 1024
ROWS_ABOVE_HEADER = 20


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    as_saved = replace(parser.reading, encoding="utf-8", delimiter=",", quote='"')
    try:
        for sheet in _sheets(stream.read(), parser):
            own = RecordParser(as_saved, f"{parser.source}, sheet {sheet.name!r}", parser.labels)
            yield from delimited.read(joined(_as_csv(_unmerged(sheet, parser))), own)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TermsiftError(
            f"{parser.source} is cut off or is not a plain Excel workbook ({cause_of(error)})"
        ) from None


def _sheets(content: bytes, parser: RecordParser) -> list[Any]:
    workbook, wanted = CalamineWorkbook.from_filelike(io.BytesIO(content)), parser.reading.record

    def load(name: str) -> Any:
        require_room(content, name, parser)
        return workbook.get_sheet_by_name(name, load_merged_cells=True)

    worksheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted not in (None, EVERY_SHEET):
        names = [each.name for each in worksheets]
        if not (found := columns_named(names, str(wanted))):
            raise TermsiftError(
                f"{parser.source} has no sheet {wanted!r}; choose with --record from: {listing(names)}"
            )
        return [load(names[found[0]])]
    shown = (load(each.name) for each in worksheets if each.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in shown if sheet.height]
    sheets = [sheet for sheet in filled if parser.reading.no_header or _header_of(sheet, parser)]
    if len(sheets) > 1 and wanted is None:
        raise TermsiftError(
            f"{parser.source} has records on the sheets {listing(sheet.name for sheet in sheets)}; "
            f"choose one with --record, or all with --record '{EVERY_SHEET}'"
        )
    return sheets or filled[:1]  # whose reader then says which field it lacks


def _header_of(sheet: Any, parser: RecordParser) -> list[str] | None:
    if parser.reading.no_header:
        return [str(number + 1) for number in range(sheet.total_width + 1)]
    top = islice(_rows(sheet), parser.reading.skip_lines + ROWS_ABOVE_HEADER)
    return next((row for row in top if all(columns_named(row, path) for path in parser.required_paths)), None)


def _rows(sheet: Any) -> Iterator[list[str]]:
    """From cell A1, so that rows and columns have the numbers that users see."""
    margin = [""] * sheet.start[1] if sheet.height else []
    for row in sheet.iter_rows() if sheet.height else ():
        yield margin + [cell if isinstance(cell, str) else as_text(cell) for cell in row]


def _unmerged(sheet: Any, parser: RecordParser) -> Iterator[list[str]]:
    """A label in a cell that is merged over several rows belongs to each of them."""
    header = _header_of(sheet, parser) or []
    columns = {column for path in parser.key_paths for column in columns_named(header, path)}
    merged = (
        (top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or () if left in columns
    )
    last_row_of = {(top, column): bottom for top, bottom, column in merged}
    reaching: dict[int, tuple[int, str]] = {}  # by column: down to which row, and with what value
    for number, row in enumerate(_rows(sheet)):
        for column in columns if last_row_of else ():
            if (number, column) in last_row_of:
                reaching[column] = last_row_of[number, column], row[column]
            elif column in reaching and number <= reaching[column][0] and any(row):
                row[column] = reaching[column][1]
        yield row


def _as_csv(rows: Iterator[list[str]]) -> Iterator[bytes]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows(some)
        yield text.getvalue().encode()
