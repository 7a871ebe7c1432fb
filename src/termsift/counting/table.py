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
    inputs: tuple[str, ...] = ()  # a digest for each file, so that a merge notices one that is counted twice

    @classmethod
    def of(cls, analyser: Analyser, reading: Reading, totals: Totals, inputs: tuple[str, ...]) -> "Header":
        if totals.documents == 0 and reading.shard is None:
            left_out = {
                "are bad": totals.bad,
                "have no label": totals.no_label,
                "are filtered out": totals.filtered,
            }
            why = ", ".join(f"{count:,} records {fate}" for fate, count in left_out.items() if count)
            raise TermsiftError(f"the input has no documents: {why or 'it is empty'}")
        totals.require_classes(reading)
        return cls(analyser, reading.counted, totals, inputs)


@dataclass(frozen=True)
class Table:
    """Part i has the terms of bucket i of `len(parts)`, and all the classes of the totals, in order."""

    header: Header
    parts: Sequence[Callable[[], Counts]]
