"""Finds the delimiter, header and columns of an edge list from its first lines."""

import csv
import re
from dataclasses import dataclass
from itertools import islice

from termsift.errors import TermsiftError
from termsift.graphs.columns import choose_columns, looks_like_header
from termsift.graphs.links import LinkReading
from termsift.reading.labels import BadRecord

SAMPLE_LINES = 1000
BLANKS = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = ("\t", ",", ";", BLANKS, "|")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int = 0  # 0 for an adjacency list
    source: int = 0
    target: int = 1
    weight: int | None = None
    preamble: int = 0  # the bytes up to the end of the header


def cells_of(line: str, delimiter: str) -> list[str]:
    if delimiter == BLANKS:
        return re.findall(r"[^ \t]+", line)
    try:
        quoted = delimiter != "\t" and '"' in line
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
        if not lines and re.match(r"%+( |$)", line):  # KONECT's comments; an id may start with % too
            preamble = match.end()
        elif line.strip(" \t,;") and not is_comment(line, reading.comment):
            lines.append((line, match.end()))
            if len(lines) == SAMPLE_LINES:
                break
    if not lines:
        return None
    delimiter = reading.delimiter or _delimiter([line for line, _ in lines], reading.format == "adjacency")
    if reading.format == "adjacency":
        return Layout(delimiter, preamble=lines[0][1] if reading.header else preamble)

    first, *rest = (_cells_or_nothing(line, delimiter) for line, _ in lines)
    place = f"{name}, line {head.count(b'%c' % 10, 0, lines[0][1]) + 1}"
    if len(first) < 2:
        raise TermsiftError(f"{place}: {ragged(len(first), 2)}")
    header = _has_header(first, rest, reading) if reading.header is None else reading.header
    source, target, weight = choose_columns(
        first if header else [str(n + 1) for n in range(len(first))], reading, name
    )
    if not (header or any(reading.fields) or _extras_are_no_nodes([first, *rest])):
        raise TermsiftError(
            f"{place}: the line has {len(first)} fields; give --format adjacency if all are nodes, "
            "or choose columns with --source-field 1 --target-field 2 and any --weight-field"
        )
    return Layout(delimiter, len(first), source, target, weight, lines[0][1] if header else preamble)


def ragged(found: int, expected: int) -> str:
    return (
        f"the line has {found} field{'' if found == 1 else 's'}, not {expected}; "
        "give --format adjacency for an adjacency list, or check --delimiter"
    )


def _cells_or_nothing(line: str, delimiter: str) -> list[str]:
    try:
        return cells_of(line, delimiter)
    except BadRecord:
        return []


def _delimiter(lines: list[str], adjacency: bool) -> str:
    """The one that splits most lines, as widely as the first. Earlier ones win a tie."""

    def fit(delimiter: str) -> int:
        widths = [len(_cells_or_nothing(line, delimiter)) for line in lines]
        return sum(width > 1 and (adjacency or width == widths[0]) for width in widths)

    if adjacency and fit("\t") and all(" " not in line.partition("\t")[0].strip() for line in lines):
        return BLANKS  # a tab after the node, and spaces between its targets, is a common form
    return max(DELIMITERS, key=fit)


def _has_header(first: list[str], rest: list[list[str]], reading: LinkReading) -> bool:
    if looks_like_header(first) or any(field and not field.isdecimal() for field in reading.fields):
        return True
    # Words above columns of nothing but numbers name them.
    columns = [[row[index] for row in rest if len(row) > index] for index in range(len(first))]
    numeric = [bool(column) and all(map(NUMBER.fullmatch, column)) for column in columns]
    return not any(map(NUMBER.fullmatch, first)) and (all(numeric[:2]) or any(numeric[2:]))


def _extras_are_no_nodes(rows: list[list[str]]) -> bool:
    """Whether the columns after the second are plainly numbers of another kind than the ids."""
    extras = [cell for row in rows for cell in islice(row, 2, None)]
    whole_ids = any(cell.isdecimal() for row in rows for cell in row[:2])
    if len(rows[0]) == 2:
        return True
    return all(map(NUMBER.fullmatch, extras)) and not (whole_ids and all(map(str.isdecimal, extras)))
