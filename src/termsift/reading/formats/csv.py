"""CSV and TSV. Arrow parses each block; if it objects, the csv module finds the row and the cause."""

import codecs
import re
import shlex
from collections.abc import Generator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import scalar
from termsift.errors import TermsiftError
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk, Refused, Stream
from termsift.reading.files import after_lines, line_blocks, lines_of, with_line_feeds
from termsift.reading.formats._dialect import UNCLOSED, Columns, find_columns
from termsift.reading.frames import ArrowRows
from termsift.reading.labels import BadRecord
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE, LARGEST_RECORD, TOO_LARGE, undecodable
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class DelimitedRows:
    parser: RecordParser
    columns: Columns
    first_line: int
    block: bytes
    size: int = 0

    def head(self, records: int) -> tuple[Chunk, int]:
        ends = [end for _, end, _ in islice(self.columns.rows(self.block), records)]
        rest = after_lines(self.block, max(ends, default=0))
        return replace(self, block=self.block[: len(self.block) - len(rest)]), len(ends)

    def parse(self) -> list[Batch]:
        try:
            return [ArrowRows(self.parser, 0, self._table()).by_columns()]
        except (pa.ArrowException, BadRecord, KeyError):
            rows = self.columns.rows(self.block)
            return [self.parser.parse(((self.first_line + line, row) for line, _, row in rows), self._record)]

    def _table(self) -> pa.Table:
        from pyarrow import csv

        dialect, wanted = self.columns.dialect, self.columns.wanted
        names = [str(index) for index in range(len(self.columns.names))]
        used = sorted({names[index] for index in wanted.values()})
        table = csv.read_csv(
            pa.BufferReader(self.block),
            csv.ReadOptions(use_threads=False, block_size=len(self.block) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=dialect.delimiter, quote_char=dialect.quote or False, newlines_in_values=True
            ),
            # The text is checked later, as that of any Arrow table is.
            csv.ConvertOptions(
                check_utf8=False, include_columns=used, column_types=dict.fromkeys(used, pa.large_string())
            ),
        )
        # Blank rows and repeated headers are rare, and are left to the parser of single rows.
        place = next(iter(wanted.values()))
        for cell in ("", self.columns.names[place]):
            if pc.any(pc.equal(pc.utf8_trim_whitespace(table[names[place]]), scalar(cell.strip()))).as_py():
                raise BadRecord("not plain rows")
        return pa.Table.from_arrays([table[names[index]] for index in wanted.values()], list(wanted))

    def _record(self, row: list[str] | None) -> Record | None:
        names, wanted = self.columns.names, self.columns.wanted
        if row is None:
            raise BadRecord(UNCLOSED)
        if self.columns.has_header and [row[0].removeprefix("\ufeff"), *row[1:]] == names:
            return None  # files that were joined with `cat`
        # Spreadsheets pad rows with empty cells, and leave out those under columns without a name.
        if any(names[len(row) :]) or any(row[len(names) :]):
            spaced = any(cell.startswith(' "') for cell in row)
            advice = (
                "remove the space before its opening quote"
                if spaced
                else "check its quotes, --delimiter and --quote"
            )
            raise BadRecord(f"the row has {len(row)} fields, not {len(names)}; {advice}")
        record = {path: row[index] for path, index in wanted.items()}
        if any(map(UNDECODED.search, record.values())):
            raise BadRecord(undecodable(self.parser.reading.encoding))
        return record


def read(stream: IO[bytes], parser: RecordParser, suffix_delimiter: str = ",") -> Stream:
    columns = None
    line, held = 1, b""  # `held` starts with a record, on that line
    for number, block in line_blocks(stream, parser.reading.encoding, LARGE_BLOCK_SIZE // BLOCK_SIZE):
        if block is None:
            yield Refused(parser.problem(line, TOO_LARGE))
            line, held = number + 1, b""
            continue
        held += block
        if columns is None:
            held = with_line_feeds(held)
            if (columns := find_columns(held, parser, suffix_delimiter)) is None:
                continue
            parser = replace(parser, lists_in_cells=not columns.has_intervals)
            line = 1 + columns.preamble_lines
            held = after_lines(held.removeprefix(codecs.BOM_UTF8), columns.preamble_lines)
        line, held = yield from _whole_records(parser, columns, line, held, ended=False)
    if columns:
        yield from _whole_records(parser, columns, line, held, ended=True)


def _whole_records(
    parser: RecordParser, columns: Columns, line: int, held: bytes, ended: bool
) -> Generator[Chunk, None, tuple[int, bytes]]:
    """Gives back what waits for a closing quote. A broken quote costs the line on which its record starts."""
    dialect = columns.dialect
    while held:
        whole, malformed, row_like = (
            _kernel.scan_quotes(held, dialect.delimiter, dialect.quote, len(columns.names))
            if dialect.quote
            else (len(held), False, [])
        )
        if parser.reading.quote is None:
            _refuse_swallowed_rows(parser, columns, line, held, row_like)
        if whole:
            parser.opens_with(lines_of(held))
            chunk = DelimitedRows(parser, columns, line, held[:whole])
            yield chunk
            line, held = line + _kernel.count_newlines(chunk.block), held[whole:]
        if not held or not (malformed or ended or len(held) > LARGEST_RECORD):
            break
        yield Refused(parser.problem(line, UNCLOSED if malformed or ended else f"{UNCLOSED}; or {TOO_LARGE}"))
        line, held = line + 1, after_lines(held, 1)
    return line, held


def _refuse_swallowed_rows(
    parser: RecordParser, columns: Columns, line: int, block: bytes, quotes: list[tuple[int, int]]
) -> None:
    """In a file that was written without quoting, two stray quotes join all the rows between them."""
    for opening, closing in quotes:
        start, end = block.rfind(b"\n", 0, opening) + 1, block.find(b"\n", closing) + 1 or len(block)
        if columns.are_rows(block[start:end]):
            cause = "a quoted field holds what look like rows; if they are, give --quote none"
            problem = parser.problem(line + block.count(b"\n", 0, start), cause)
            raise TermsiftError(f"{problem}, and if not, --quote {shlex.quote(columns.dialect.quote)}")
