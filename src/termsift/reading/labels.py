"""Labels are text, whatever type they come in."""

import math
from collections.abc import Mapping
from decimal import Decimal

import numpy as np

# A document's classes in order; empty for a document in no class; None for a record without a label.
Labels = tuple[str, ...] | None

# In the place of the labels of a record that --where leaves out. No real label is empty.
FILTERED = ("",)

LISTS = (list, tuple, set, frozenset, np.ndarray)


class BadRecord(ValueError):
    """Says what is wrong with one record. Its reader adds where the record is."""


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    # pandas' markers are told by name, so that pandas need not be imported.
    return value is None or type(value).__name__ in ("NAType", "NaTType")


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
    return str(value)


def labels_of(value: object) -> Labels:
    if isinstance(value, LISTS):
        return tuple(sorted({label for item in value for label in labels_of(item) or ()}))
    if isinstance(value, Mapping):
        raise BadRecord("the label is an object; name a field inside it, as in --label-field outer.inner")
    if is_missing(value):
        return None
    label = as_text(value).strip()
    try:
        label.encode()
    except UnicodeEncodeError:
        raise BadRecord(f"the label {label!r} is not valid Unicode") from None
    return (label,) if label else None
