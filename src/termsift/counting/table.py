"""The count table: totals, and parts that are loaded one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from termsift.analysis import Analyser
from termsift.counting.counts import Counts
from termsift.counting.totals import Totals
from termsift.errors import TermsiftError
from termsift.reading.options import Reading


@dataclass(frozen=True)
class Header:
    analyser: Analyser
    counted: dict[str, Any]
    totals: Totals

    @classmethod
    def of(cls, analyser: Analyser, reading: Reading, totals: Totals) -> "Header":
        if totals.documents == 0:
            why = f"none of its {totals.no_label:,} records has a label" if totals.no_label else "it is empty"
            raise TermsiftError(f"the input has no documents: {'all are bad' if totals.bad else why}")
        counted = {"text_field": list(reading.text_field), "label_field": reading.label_field}
        return cls(analyser, counted | {"limit": reading.limit}, totals)


@dataclass(frozen=True)
class Table:
    """Part i has the terms of bucket i of `len(parts)`, and all the classes of the totals, in order."""

    header: Header
    parts: Sequence[Callable[[], Counts]]
