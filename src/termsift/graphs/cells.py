"""Splits a line of text into cells."""

import csv
import re

from termsift.reading.labels import BadRecord

BLANKS = " "  # as a delimiter: any run of spaces and tabs
# Where semicolons fit as well as commas, the commas are decimal ones.
DELIMITERS = ("\t", ";", ",", BLANKS, "|")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
LINE = re.compile(rb"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
# A line that starts so is a comment in some files and an id in others.
HASHTAG = re.compile(r"[ \t]*#\w")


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


def cells_or_nothing(line: str, delimiter: str, quoted: bool = False) -> list[str]:
    try:
        return cells_of(line, delimiter, quoted)
    except BadRecord:
        return []


def best_delimiter(lines: list[str], quoted: bool = False) -> str:
    """The one that splits most lines as widely as the first."""

    def width(line: str, delimiter: str) -> int:
        return len(cells_or_nothing(line, delimiter, quoted))

    def fit(delimiter: str) -> int:
        return [width(line, delimiter) for line in lines].count(width(lines[0], delimiter))

    candidates = [delimiter for delimiter in DELIMITERS if width(lines[0], delimiter) > 1]
    return max(candidates, key=fit) if len(candidates) > 1 else [*candidates, DELIMITERS[0]][0]


def is_comment(line: str, comment: str) -> bool:
    return bool(comment) and line.lstrip(" \t").startswith(comment)


def ragged(found: int, expected: int) -> str:
    return (
        f"the line has {found} field{'' if found == 1 else 's'}, not {expected}; "
        "give --format adjacency for an adjacency list, or check --delimiter"
    )
