"""Finds the delimiter, header and columns of an edge list from its first lines."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import islice

from termsift.errors import TermsiftError
from termsift.graphs.columns import choose_columns, could_be_header, is_usual_header
from termsift.graphs.links import LinkReading
from termsift.reading.labels import BadRecord

SAMPLE_LINES = 1000
BLANKS = " "  # as a delimiter: any run of spaces and tabs
# Where semicolons fit as well as commas, the commas are decimal ones.
DELIMITERS = ("\t", ";", ",", BLANKS, "|")
NO_NUMBER = {"", "-", "na", "n/a", "nan", "inf", "-inf", "null", "none"}
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int = 0  # 0 for an adjacency list
    source: int = 0
    target: int = 1
    weight: int | None = None
    preamble: int = 0  # the bytes up to the end of the header
    header: bytes = b""  # its line, which files that were joined repeat
    quoted: bool = (
        False  # between tabs or spaces a quote is part of an id, unless the first line shows otherwise
    )
    punctuated: bool = False  # numbers with any of :,;[] between them, as in `1: 2, 3`


def cells_of(line: str, delimiter: str, quoted: bool = False) -> list[str]:
    quoted = '"' in line and (quoted or delimiter not in "\t ")
    if delimiter == BLANKS:
        if not quoted:
            return re.findall(r"[^ \t]+", line)
        line = line.strip()
    try:
        cells = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
            if quoted
            else line.split(delimiter)
        )
    except csv.Error:
        raise BadRecord("a quote is not closed, or has text after it") from None
    return [cell.strip(" ") for cell in cells]


def is_comment(line: str, comment: str) -> bool:
    return bool(comment) and line.lstrip(" \t").startswith(comment)


def find_layout(head: bytes, reading: LinkReading, name: str) -> Layout | None:
    """`head` is whole lines in UTF-8. Gives None if none of them is more than a comment."""
    if head.startswith(b"%%MatrixMarket"):
        raise TermsiftError(
            f"{name} is a Matrix Market file; load it with scipy.io.mmread and pass the matrix"
        )
    lines: list[tuple[str, int]] = []
    preamble = 0
    for match in re.finditer(rb"[^\r\n]+", head):
        line = match[0].decode(errors="replace").removeprefix("\ufeff")
        if not lines and re.match(r"%+( |$)|sep=.$", line):  # KONECT's comments, and Excel's hint
            preamble = match.end()
        elif line.strip(" \t,;") and not is_comment(line, reading.comment):
            lines.append((line, match.end()))
            if len(lines) == SAMPLE_LINES:
                break
    if not lines:
        return None
    texts = [line for line, _ in lines]
    if reading.format == "adjacency":
        return replace(
            _adjacency(texts[bool(reading.header) :], reading, name),
            preamble=lines[0][1] if reading.header else preamble,
        )

    quoted = re.match(r'"[^"]*"[ \t]+"[^"]*"', texts[0]) is not None
    delimiter = reading.delimiter or max(DELIMITERS, key=lambda each: _fit(texts, each, quoted))
    first, *rest = (_cells_or_nothing(line, delimiter, quoted) for line in texts)
    place = f"{name}, line {head.count(b'%c' % 10, 0, lines[0][1]) + 1}"
    header = _has_header(first, rest, reading) if reading.header is None else reading.header
    if reading.header is not False and not is_usual_header(first) and any(map(is_usual_header, rest[:3])):
        raise TermsiftError(
            f"{place} looks like a title above the header; start it with #, or give --no-header"
        )
    if len(first) < 2:
        raise TermsiftError(f"{place}: {ragged(len(first), 2)}")
    source, target, weight = choose_columns(
        first if header else [str(n + 1) for n in range(len(first))], reading, name
    )
    if not (header or any(reading.fields) or _extras_are_no_nodes([first, *rest])):
        raise TermsiftError(
            f"{place}: the line has {len(first)} fields; give --format adjacency if all are nodes, "
            "or choose columns with --source-field 1 --target-field 2 and any --weight-field"
        )
    above = (lines[0][1], texts[0].encode()) if header else (preamble, b"")
    return Layout(delimiter, len(first), source, target, weight, *above, quoted)


def ragged(found: int, expected: int) -> str:
    return (
        f"the line has {found} field{'' if found == 1 else 's'}, not {expected}; "
        "give --format adjacency for an adjacency list, or check --delimiter"
    )


def _cells_or_nothing(line: str, delimiter: str, quoted: bool = False) -> list[str]:
    try:
        return cells_of(line, delimiter, quoted)
    except BadRecord:
        return []


def _fit(lines: list[str], delimiter: str, quoted: bool) -> int:
    """How many lines it splits, as widely as the first."""
    widths = [len(_cells_or_nothing(line, delimiter, quoted)) for line in lines]
    return widths.count(widths[0]) * (widths[0] > 1)


def _adjacency(lines: list[str], reading: LinkReading, name: str) -> Layout:
    if reading.delimiter:
        return Layout(reading.delimiter)
    if all(re.fullmatch(r"[\d\s:,;\[\]]+", line) for line in lines):
        return Layout(BLANKS, punctuated=True)
    if any("\t" in line for line in lines):
        # A tab after the node, and spaces between its targets, is a common form.
        delimiter = "\t" if any(" " in line.partition("\t")[0].strip() for line in lines) else BLANKS
    else:
        delimiter = max(
            DELIMITERS, key=lambda each: sum(len(_cells_or_nothing(line, each)) > 1 for line in lines)
        )
    rows = [_cells_or_nothing(line, delimiter) for line in lines]
    in_one_field = max(map(len, rows)) == 2 and any("," in cell for row in rows for cell in row[1:])
    if in_one_field or all(": " in f"{row[0]} " for row in rows if row):
        raise TermsiftError(
            f"{name}: a node and its targets must all be parted alike; if they are, name the --delimiter"
        )
    return Layout(delimiter)


def _has_header(first: list[str], rest: list[list[str]], reading: LinkReading) -> bool:
    if is_usual_header(first) or any(field and not field.isdecimal() for field in reading.fields):
        return True
    rest = [row for row in rest if row != first]
    if not set(first[:2]).isdisjoint(cell for row in rest for cell in row[:2]):
        return False
    if could_be_header(first):
        return True
    # Words above columns of nothing but numbers name them.
    columns = [[row[index] for row in rest if len(row) > index] for index in range(len(first))]
    numeric = [bool(column) and all(map(NUMBER.fullmatch, column)) for column in columns]
    words = not any(NUMBER.fullmatch(cell) or cell.lower() in NO_NUMBER for cell in first)
    return words and (all(numeric[:2]) or any(numeric[2:]))


def _extras_are_no_nodes(rows: list[list[str]]) -> bool:
    """Whether the columns after the second are plainly numbers of another kind than the ids."""
    extras = [cell for row in rows for cell in islice(row, 2, None)]
    whole_ids = any(cell.isdecimal() for row in rows for cell in row[:2])
    if len(rows[0]) == 2:
        return True
    return all(map(NUMBER.fullmatch, extras)) and not (whole_ids and all(map(str.isdecimal, extras)))
