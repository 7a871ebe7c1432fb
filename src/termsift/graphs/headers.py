"""Whether the first row of an edge list names its columns or is a link."""

import re
from collections.abc import Collection, Sequence

from termsift.graphs.cells import NUMBER
from termsift.graphs.columns import ENDING, SOURCE_NAME, TARGET_NAME, WEIGHT_NAME

NO_NUMBER = {"", "-", "na", "n/a", "nan", "inf", "-inf", "null", "none"}
VARIABLES = (["u", "v"], ["i", "j"])
NUMBERED_PAIR = re.compile(r"(\D*)(?:0\t\1(?:1)|1\t\1(?:2))|(.+[ _])a\t\2b", re.IGNORECASE)
# Digits, the punctuation of addresses, spaces, and being a single character.
TRAITS = tuple(map(re.compile, (r"\d", r"[./@:%#]", r" ", r"^.$")))


def could_be_header(cells: Sequence[str]) -> bool:
    """Names such as node1 and node2, which may also be ids."""
    if len(cells) > 1 and all(re.search(r"(?i:[_ ]id)$|[a-z]Id$", cell) for cell in cells[:2]):
        return True
    return any(map(SOURCE_NAME.fullmatch, cells)) and any(map(TARGET_NAME.fullmatch, cells))


def is_usual_header(cells: Sequence[str]) -> bool:
    return could_be_header(cells) and any(
        re.match(rf"(source|src|from){ENDING}$", cell, re.IGNORECASE) for cell in cells
    )


def has_header(first: list[str], rest: list[list[str]], complete: bool) -> bool | None:
    """None if it could be either. `complete` says that `rest` is all the other rows."""
    if is_usual_header(first) or any(map(WEIGHT_NAME.fullmatch, first[2:])):
        return True
    if not first[0] and len(first) > 2 and all(row and row[0].isdecimal() for row in rest):
        return True  # pandas and R give row numbers no name
    rest = [row for row in rest if row != first]
    ids = {cell for row in rest for cell in row[:2]}
    if _could_be_sizes(first, ids, len(rest), complete):
        return None
    if not ids.isdisjoint(first[:2]):
        return False
    if could_be_header(first) or _are_numbered_names(first, ids) or _are_words_above_numbers(first, rest):
        return True
    alike = first[:2] not in VARIABLES and any(looks_like_an_id(cell, ids) for cell in first[:2])
    return False if alike or not rest else None


def looks_like_an_id(cell: str, ids: Collection[str]) -> bool:
    """Whether it has a form that `ids` have and the names of columns lack."""
    if NUMBER.fullmatch(cell) or "://" in cell:
        return True
    digit, punctuation, _, single = form = _form(cell)
    return (digit or punctuation or single) and any(_form(each) == form for each in ids)


def _form(cell: str) -> tuple[bool, ...]:
    return tuple(bool(trait.search(cell)) for trait in TRAITS)


def _are_numbered_names(first: list[str], ids: set[str]) -> bool:
    """As R's V1 and V2, Spark's _c0 and _c1, or gene_a and gene_b, where no id is numbered so."""
    if not (ids and (pair := NUMBERED_PAIR.fullmatch("\t".join(first[:2])))):
        return False
    stem = pair[1] or pair[2] or ""
    if not stem and first[0] != "0":  # pandas counts from 0
        return False
    return not any(re.fullmatch(rf"{re.escape(stem)}(\d+|(?<=[ _]).)", each) for each in ids)


def _are_words_above_numbers(first: list[str], rest: list[list[str]]) -> bool:
    columns = [[row[index] for row in rest if len(row) > index] for index in range(len(first))]
    numeric = [bool(column) and all(map(NUMBER.fullmatch, column)) for column in columns]
    words = not any(NUMBER.fullmatch(cell) or cell.lower() in NO_NUMBER for cell in first)
    return words and (all(numeric[:2]) or any(numeric[2:]))


def _could_be_sizes(first: list[str], ids: set[str], rows: int, complete: bool) -> bool:
    """Many lists start with the number of nodes and the number of links."""
    if rows < 3 or not all(cell.isdecimal() and len(cell) < 20 for cell in (*first, *ids)) or not ids:
        return False
    nodes, links, largest = int(first[0]), int(first[-1]), max(map(int, ids))
    if complete:
        return links == rows and nodes - largest in (0, 1) and (links > largest or links > 9)
    return links > max(rows, nodes) and nodes >= largest and first[0] not in ids
