"""Finds the delimiter, quote and columns of a CSV or TSV file from its first rows."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Literal

from termsift.errors import TermsiftError, listing
from termsift.reading.options import LARGEST_RECORD, MissingField, undecodable
from termsift.reading.paths import columns_named
from termsift.reading.records import RecordParser

DELIMITERS = ",\t;|"
QUOTES = ('"', "'", "")  # earlier ones win a tie
SAMPLE_ROWS = 200
# So many lines of a text do not all have the same number of delimiters. Texts seldom have tabs at all.
ROWS_PAST_CHANCE, ROWS_PAST_CHANCE_TSV = 20, 3
INTERVAL = re.compile(r"[\[(][-+.\w]+, ?[-+.\w]+[\])]")
# Stands for a lone CR while the csv module, which would end a row there, reads.
LONE_CR = "\ufdd0"
UNCLOSED = (
    "a quote is never closed, or has text after it; double the quotes within a field, or give --quote none"
)

Sample = list[tuple[int, int, list[str] | None]]  # as `Dialect.rows` gives them


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str  # empty for none

    def rows(self, block: bytes, one_column: bool = False) -> Iterator[tuple[int, int, list[str] | None]]:
        """Each row that is not blank, with the lines before it and to its end. None has a broken quote.

        A file of one column spells an empty text as "", which is a row.
        """
        text = re.sub(r"\r(?!\n|\Z)", LONE_CR, block.decode(errors="surrogateescape"))
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        csv.field_size_limit(max(csv.field_size_limit(), LARGEST_RECORD))
        reader = csv.reader(
            io.StringIO(text, "\n"),
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=quoting,
            strict=True,
        )
        while True:
            before = reader.line_num
            try:
                row = [cell.replace(LONE_CR, "\r") for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error:
                yield before, reader.line_num, None
            else:
                if any(map(str.strip, row)) or (one_column and len(row) == 1):
                    yield before, reader.line_num, row


@dataclass(frozen=True)
class Columns:
    dialect: Dialect
    names: list[str]
    wanted: dict[str, int]  # the place of each field that is read
    preamble_lines: int
    has_header: bool
    label_place: int | None
    labels: set[str]  # of the first rows

    @property
    def has_intervals(self) -> bool:
        """Beside labels such as (2,4], which R writes, [0,2] is no list."""
        bracketed = [label for label in self.labels if label.startswith(("[", "("))]
        return all(map(INTERVAL.fullmatch, bracketed)) and any(
            each[0] + each[-1] != "[]" for each in bracketed
        )

    def rows(self, block: bytes) -> Iterator[tuple[int, int, list[str] | None]]:
        return self.dialect.rows(block, len(self.names) == 1)

    def are_rows(self, block: bytes) -> bool:
        """Whether the lines of a quoted field, nearly all as wide as a row, are rows between two stray quotes."""
        unquoted = Dialect(self.dialect.delimiter, "").rows(block)
        rows = [row for _, _, row in unquoted if row and len(row) == len(self.names)]
        if self.label_place is not None and rows:
            labels = Counter(row[self.label_place] for row in rows)
            known = sum(times for label, times in labels.items() if label in self.labels)
            # In a file that is sorted by label, the first rows do not show the later labels.
            [(commonest, times)] = labels.most_common(1)
            if 2 * known > len(rows) or (times == len(rows) >= ROWS_PAST_CHANCE_TSV and commonest.strip()):
                return True
        return len(rows) >= (ROWS_PAST_CHANCE_TSV if self.dialect.delimiter == "\t" else ROWS_PAST_CHANCE)


def find_columns(head: bytes, parser: RecordParser, suffix_delimiter: str) -> Columns | None:
    """`head` is the file's first whole lines. Gives None if they are blank."""
    reading = parser.reading
    lines = head.removeprefix(codecs.BOM_UTF8).split(b"\n", reading.skip_lines)
    skipped, body = reading.skip_lines, lines[-1] if len(lines) > reading.skip_lines else b""
    delimiters = reading.delimiter or DELIMITERS
    if declared := re.match(rb'"?sep=([\x01-\x7f])"?\r?\n', body):  # Excel's own way to say it
        delimiters = reading.delimiter or declared[1].decode()
        skipped, body = skipped + 1, body[declared.end() :]
    quotes = QUOTES if reading.quote is None else [reading.quote]
    samples = {
        dialect: _sample(dialect, body)
        for dialect in (Dialect(*each) for each in product(delimiters, quotes))
    }
    if not all(samples.values()):
        return None

    dialect = _best(samples, parser, suffix_delimiter)
    (before, _, first), *rest = samples[dialect]
    for line, _, row in rest[:20]:
        if not reading.no_header and _names_fields(row, parser) and not _names_fields(first, parser):
            raise TermsiftError(
                f"{parser.source}: the header is on line {skipped + line + 1}, below what looks like a title; "
                f"give --skip-lines {skipped + line}"
            )
    if first is None:
        raise TermsiftError(f"{parser.problem(skipped + before + 1, UNCLOSED)}")
    rows = [row for _, _, row in samples[dialect] if row]
    if reading.no_header:
        names = [str(number + 1) for number in range(Counter(map(len, rows)).most_common(1)[0][0])]
    else:
        names, skipped = first, skipped + _end_of_header(samples[dialect])
    places = _places(names, parser)
    place = places.get(reading.label_field)
    labels = {row[place] for row in rows if len(row) == len(names)} if place is not None else set()
    return Columns(dialect, names, places, skipped, not reading.no_header, place, labels)


def _end_of_header(sample: Sample) -> int:
    """A survey from Qualtrics has its questions below the names, and then their ids."""
    ends = [end for _, end, row in sample[1:3] if row and '{"ImportId":' in row[0].replace("'", '"')]
    opening = [row[0] for _, _, row in sample[:2] if row]
    if opening in (["V1", "ResponseID"], ["StartDate", "Start Date"]):  # an export without the ids
        ends.append(sample[1][1])
    return max(ends, default=sample[0][1])


def _sample(dialect: Dialect, body: bytes) -> Sample:
    cut = body.find(b"\n", 1 << 17) + 1 or len(body)
    rows = list(islice(dialect.rows(body[:cut]), SAMPLE_ROWS))
    # A sample may end within a quoted field.
    return rows[:-1] if len(rows) > 1 and rows[-1][2] is None and len(body) > 1 << 17 else rows


def _best(samples: dict[Dialect, Sample], parser: RecordParser, suffix_delimiter: str) -> Dialect:
    """One whose header has the wanted fields, and then the one that gives most rows the same width."""

    def fit(dialect: Dialect) -> tuple[bool, bool, float]:
        rows = [row for _, _, row in samples[dialect]]
        width, count = (Counter(len(row) for row in rows if row).most_common(1) or [(0, 0)])[0]
        named = not parser.reading.no_header and any(_names_fields(row, parser) for row in rows[:21])
        return named, width > 1, count / len(rows)

    def is_candidate(dialect: Dialect) -> bool:
        """Else a double quote that is never closed would pass for text, under a dialect that nothing speaks for."""
        if dialect.quote == '"' or parser.reading.quote is not None:
            return True
        if dialect.quote == "'":
            return samples[dialect] != samples[Dialect(dialect.delimiter, "")]
        return dialect.delimiter == "\t"

    candidates = list(filter(is_candidate, samples))
    fits = {dialect: fit(dialect) for dialect in candidates}
    best = [dialect for dialect in candidates if fits[dialect] == max(fits.values())]
    delimiters = list(dict.fromkeys(dialect.delimiter for dialect in best))
    _, has_several_columns, _ = fits[best[0]]
    is_settled_by_suffix = suffix_delimiter == "\t" and "\t" in delimiters
    if len(delimiters) > 1 and has_several_columns and not is_settled_by_suffix:
        raise TermsiftError(
            f"{parser.source}: the rows fit each of the delimiters {listing(delimiters)}; choose one with --delimiter"
        )
    return next((dialect for dialect in best if dialect.delimiter == suffix_delimiter), best[0])


def _names_fields(row: list[str] | None, parser: RecordParser) -> bool:
    return row is not None and all(columns_named(row, path) for path in parser.required_paths)


def _places(names: list[str], parser: RecordParser) -> dict[str, int]:
    places = {}
    for path in parser.paths:
        found = columns_named(names, path)
        if len(found) > 1:
            raise TermsiftError(f"{parser.source}: {len(found)} columns are named {path!r}; rename one")
        if found:
            places[path] = found[0]
        elif path in parser.required_paths:
            if any("\0" in name or re.search("[\udc80-\udcff]", name) for name in names):
                raise TermsiftError(f"{parser.source}: {undecodable(parser.reading.encoding)}")
            hint = "" if parser.reading.no_header else "; give --no-header if the first row is data"
            raise MissingField(f"{parser.reading.lacks_field(parser.source, path, names)}{hint}", names)
    return places
