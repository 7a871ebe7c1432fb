"""Labels are text, whatever type they come in."""

import ast
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow as pa

from termsift.errors import TermsiftError, listing

# A document's classes in order; empty for a document in no class; None for a record without a label.
Labels = tuple[str, ...] | None

# In the place of the labels of a record that --where leaves out. No real label is empty.
FILTERED = ("",)

LISTS = (list, tuple, set, frozenset, np.ndarray)

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ITEM = rf"{QUOTED}|-?\d++(?:\.\d*+)?|None|null|nan"
# Tuples and sets count only if they hold text, since (1, 5) may be a range.
SPELLED_LIST = re.compile(rf"\s*(?:\[\s*(?:(?:{ITEM}),?\s*)*+\]|[({{](?:(?:{QUOTED}),?\s*)++[)}}])\s*")
NUMBER_IN_NAME = re.compile(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)")
LOWEST_BIN = re.compile(r"^below (?=-?[0-9])")


class BadRecord(ValueError):
    """Says what is wrong with one record. Its reader adds where the record is."""


class UndecodablePage(BadRecord):
    """It is counted, and stops nothing."""


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    if isinstance(value, Decimal):
        return value.is_nan()
    if isinstance(value, np.datetime64 | np.timedelta64):
        return bool(np.isnat(value))
    if isinstance(value, pa.Scalar):
        return is_missing(value.as_py())
    # The markers of pandas and of masked arrays are told by name, so that neither need be imported.
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def as_text(value: object) -> str:
    """Spells a single value so that `1`, `1.0` and `"1"` agree."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating | Decimal):
        number = float(str(value))  # through text, or a 32-bit 0.1 would be 0.10000000149
        return str(int(value)) if number.is_integer() else repr(number)
    if isinstance(value, bytes):
        raise BadRecord("a field holds bytes, not text; decode it first")
    return as_text(value.as_py()) if isinstance(value, pa.Scalar) else str(value)


def labels_of(value: object) -> Labels:
    if not isinstance(value, str):
        if isinstance(value, pa.Scalar):
            return labels_of(value.as_py())
        if is_missing(value):
            return None
        if isinstance(value, LISTS):
            return tuple(sorted({label for item in value for label in labels_of(item) or ()}))
        if isinstance(value, Mapping):
            raise BadRecord("the label is an object; name a field inside it, as in --label-field outer.inner")
    label = as_text(value).strip()
    try:
        label.encode()
    except UnicodeEncodeError:
        raise BadRecord(f"the label {label!r} is not valid Unicode") from None
    return (label,) if label else None


def key_of(labels: Labels) -> str:
    """An id, a group or a stratum is spelled as a label is. It is empty if it is missing."""
    return "\n".join(labels or ())


def labels_in_cell(cell: object) -> Labels:
    return labels_of(list_in_cell(cell))


def list_in_cell(cell: object) -> object:
    """CSV has no lists, so pandas writes them as Python or NumPy prints them, and others as JSON."""
    if isinstance(cell, str) and SPELLED_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError):
            return [_item(item) for item in re.findall(ITEM, cell)]
    return cell


def _item(spelled: str) -> object:
    if spelled in ("None", "null", "nan"):
        return None
    return json.loads(spelled) if spelled[0] == '"' else ast.literal_eval(spelled)


def naturally_sorted(classes: Iterable[str]) -> list[str]:
    """For people: 2 comes before 10, alone or within a name, and the lowest bin of --label-bins comes first."""

    def key(name: str) -> tuple[list[object], str]:
        pieces: list[object] = list(NUMBER_IN_NAME.split(LOWEST_BIN.sub("", name)))
        pieces[1::2] = [Decimal(str(number)) for number in pieces[1::2]]
        return pieces, name

    return sorted(classes, key=key)


def largest_classes(sizes: Mapping[str, int], most: int) -> list[str]:
    """In their natural order."""
    return naturally_sorted(sorted(sizes, key=lambda name: (-sizes[name], name))[:most])


def require_known_classes(asked: Iterable[str], classes: Collection[str]) -> None:
    if unknown := set(asked) - set(classes):
        raise TermsiftError(
            f"there is no class {min(unknown)!r}; the classes are {listing(naturally_sorted(classes))}"
        )
