"""Excel workbooks. A sheet is read as the CSV that it would be saved as."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from termsift.errors import TermsiftError, cause_of, listing
from termsift.reading.chunks import Stream
from termsift.reading.files import joined
from termsift.reading.formats import csv as delimited
from termsift.reading.labels import as_text
from termsift.reading.paths import columns_named
from termsift.reading.records import RecordParser

EVERY_SHEET = "*"
ROWS_AT_ONCE = 1024
ROWS_ABOVE_HEADER = 20


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    as_saved = replace(parser.reading, encoding="utf-8", delimiter=",", quote='"')
    try:
        for sheet in _sheets(CalamineWorkbook.from_filelike(io.BytesIO(stream.read())), parser):
            own = RecordParser(as_saved, f"{parser.source}, sheet {sheet.name!r}", parser.labels)
            yield from delimited.read(joined(_as_csv(_rows(sheet))), own)
    except CalamineError as error:
        raise TermsiftError(
            f"{parser.source} is cut off or is not a plain Excel workbook ({cause_of(error)})"
        ) from None


def _sheets(workbook: CalamineWorkbook, parser: RecordParser) -> list[Any]:
    names = [each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    wanted = parser.reading.record
    if wanted not in (None, EVERY_SHEET):
        if not (found := columns_named(names, str(wanted))):
            raise TermsiftError(
                f"{parser.source} has no sheet {wanted!r}; choose with --record from: {listing(names)}"
            )
        return [workbook.get_sheet_by_name(names[found[0]])]
    filled = [sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height]
    sheets = [sheet for sheet in filled if parser.reading.no_header or _has_fields(sheet, parser)]
    if len(sheets) > 1 and wanted is None:
        raise TermsiftError(
            f"{parser.source} has records on the sheets {listing(sheet.name for sheet in sheets)}; "
            f"choose one with --record, or all with --record '{EVERY_SHEET}'"
        )
    return sheets or filled[:1]  # whose reader then says which field it lacks


def _has_fields(sheet: Any, parser: RecordParser) -> bool:
    top = islice(_rows(sheet), parser.reading.skip_lines + ROWS_ABOVE_HEADER)
    return any(all(columns_named(row, path) for path in parser.required_paths) for row in top)


def _rows(sheet: Any) -> Iterator[list[str]]:
    """From column A, so that columns have the numbers that users see."""
    margin = [""] * sheet.start[1] if sheet.height else []
    for row in sheet.iter_rows() if sheet.height else ():
        yield margin + [cell if isinstance(cell, str) else as_text(cell) for cell in row]


def _as_csv(rows: Iterable[list[str]]) -> Iterator[bytes]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows(some)
        yield text.getvalue().encode()
