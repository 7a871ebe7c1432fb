"""Finds the delimiter, header and columns of a plain edge list."""

import re
from dataclasses import replace

from termsift.errors import TermsiftError
from termsift.graphs.cells import (
    BLANKS,
    NUMBER,
    best_delimiter,
    cells_or_nothing,
    ragged,
)
from termsift.graphs.columns import choose_columns, numbered_names
from termsift.graphs.declarations import Declaration
from termsift.graphs.head import Head
from termsift.graphs.headers import could_be_header, has_header, is_usual_header
from termsift.graphs.layout import Layout
from termsift.graphs.links import LinkReading
from termsift.graphs.spellings import MISSING, look_alikes, refuse_two_spellings

DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d\d?|\d{4,})")  # 1,500 might be a thousand and a half


def edge_list_layout(head: Head, reading: LinkReading, declared: Declaration, name: str) -> Layout:
    texts = [row.text for row in head.rows]
    quoted = any(re.match(r'"[^"]*"[ \t]+"[^"]*"', text) for text in texts[:2])
    delimiter = reading.delimiter or best_delimiter(texts, quoted)
    first, *rest = rows = _without_padding([cells_or_nothing(text, delimiter, quoted) for text in texts])
    place = f"{name}, line {head.rows[0].number}"
    if reading.header is not False and not is_usual_header(first) and any(map(is_usual_header, rest[:5])):
        raise TermsiftError(
            f"{place} looks like a title above the header; start it with #, or give --no-header"
        )
    if len(first) < 2:
        raise TermsiftError(f"{place}: {ragged(len(first), 2)}")

    names = None if reading.header is False else _names_in_comment(head.comments, delimiter, len(first))
    header = reading.header
    if header is None and declared.format:
        header = False
    elif header is None:
        by_name = not names and any(field and not field.isdecimal() for field in reading.fields)
        header = by_name or has_header(first, rest, head.complete)
    if header is None and (
        names or (not first[0].isdecimal() and any(head.recurs(cell, delimiter) for cell in first[:2]))
    ):
        header = False
    if header is None:
        raise TermsiftError(
            f"{place}: {texts[0]!r:.60} could be a header or a link; give --header or --no-header"
        )
    names = first if header else names
    chosen = choose_columns(names or numbered_names(len(first)), reading, name, declared.weight)
    explained = names or declared.format or any(reading.fields) or reading.weight_field is not None
    if not (explained or _extras_are_no_nodes(rows)):
        raise TermsiftError(
            f"{place}: the line has {len(first)} fields; give --weight-field 3 if the third is a weight, "
            "--weight-field none if only the first two are nodes, or --format adjacency if all are"
        )
    links = [row for row in rows[header:] if len(row) >= len(first) and not (header and row == first)]
    ids = {row[end] for row in links for end in (chosen.source, chosen.target)}
    weights = [] if chosen.weight is None else [row[chosen.weight] for row in links]
    chosen.require_one_kind(
        (row[chosen.source] for row in links), (row[chosen.target] for row in links), name
    )
    refuse_two_spellings(ids, name)
    return Layout(
        delimiter,
        len(first),
        chosen.source,
        chosen.target,
        chosen.weight,
        chosen.direction,
        header=texts[0].encode() if header else b"",
        quoted=quoted,
        decimal_comma=any(map(DECIMAL_COMMA.fullmatch, weights)),
        numeric=_are_numbers(ids),
        findings=replace(chosen.findings, look_alikes=look_alikes(ids)),
    )


def _without_padding(rows: list[list[str]]) -> list[list[str]]:
    """Some programs end each line with the delimiter."""
    if all(rows[0]):
        return rows
    width = max((index + 1 for row in rows for index, cell in enumerate(row) if cell), default=0)
    return [row[: max(2, width)] for row in rows]


def _are_numbers(ids: set[str]) -> bool:
    present = ids.difference(MISSING)
    return bool(present) and all(map(NUMBER.fullmatch, present))


def _names_in_comment(comments: list[str], delimiter: str, width: int) -> list[str] | None:
    """SNAP and NumPy write the header as a comment."""
    for comment in reversed(comments):
        for parting in (delimiter, BLANKS, ","):
            names = cells_or_nothing(comment.lstrip("#% "), parting)
            if len(names) == width and could_be_header(names):
                return names
    return None


def _extras_are_no_nodes(rows: list[list[str]]) -> bool:
    """Whether the columns after the second are plainly numbers of another kind than the ids."""
    extras = [cell for row in rows for cell in row[2:]]
    whole_ids = any(cell.isdecimal() for row in rows for cell in row[:2])
    if len(rows[0]) == 2:
        return True
    return all(map(NUMBER.fullmatch, extras)) and not (whole_ids and all(map(str.isdecimal, extras)))
