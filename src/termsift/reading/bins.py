"""--label-bins: classes for ranges of numbers or of dates."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.labels import BadRecord
from termsift.reading.values import MISSING, moments_in, number_in, periods_in, require_agreement

NAMED_BIN = re.compile(r"\s*(.+?)\s*=\s*(.*?)(?:\s*\.\.\s*(.*?))?\s*")
OPEN_ENDS = ("", "inf", "-inf", "+inf")


class Bin(NamedTuple):
    name: str
    first: Any
    last: Any


class Bins:
    def __init__(self, written: str) -> None:
        items = [item.strip() for item in written.split(",")]
        named = [match for item in items if (match := NAMED_BIN.fullmatch(item))]
        ranges = [(match[1], match[2], match[2] if match[3] is None else match[3]) for match in named]
        ends = [end for _, *both in ranges for end in both] or items
        self._of_dates = any(map(periods_in, ends))
        self._lowest: Any = datetime.min if self._of_dates else Decimal("-inf")
        self._highest: Any = datetime.max if self._of_dates else Decimal("inf")
        with suppress(ValueError):
            self._bins = self._named(ranges) if named else self._between(items)
            if len(named) in (0, len(items)):
                return
        raise TermsiftError(
            "--label-bins takes rising cuts such as 2.5,3.5 or 2020-01-01, "
            f"or ranges apart such as bad=1..2,good=4..5; not {written!r}"
        )

    def name_for(self, label: str) -> str | None:
        if label.lower() in MISSING:
            return None
        values: Any = moments_in(label) if self._of_dates else {number_in(label)} - {None}
        names = {self._bin_of(value) for value in values}
        require_agreement(label, names)
        if not names:
            raise BadRecord(
                f"--label-bins needs a {'date' if self._of_dates else 'number'}, and the label is {label!r}"
            )
        return names.pop()

    def _bin_of(self, value: Any) -> str | None:
        """A value on a cut is in the later bin."""
        return next((name for name, first, last in reversed(self._bins) if first <= value <= last), None)

    def _named(self, ranges: list[tuple[str, str, str]]) -> list[Bin]:
        bins = [Bin(name, self._span(first)[0], self._span(last)[1]) for name, first, last in ranges]
        bins.sort(key=lambda each: each.first)
        if any(each.first > each.last for each in bins) or any(
            one.last >= other.first for one, other in pairwise(bins)
        ):
            raise ValueError("the ranges overlap")
        return bins

    def _between(self, cuts: list[str]) -> list[Bin]:
        edges = list(pairwise([self._lowest, *(self._span(cut)[0] for cut in cuts), self._highest]))
        if any(first >= last for first, last in edges):
            raise ValueError("the cuts do not rise")
        names = [
            f"below {cuts[0]}",
            *(f"{low} to {high}" for low, high in pairwise(cuts)),
            f"{cuts[-1]} and up",
        ]
        return [Bin(name, *both) for name, both in zip(names, edges, strict=True)]

    def _span(self, end: str) -> tuple[Any, Any]:
        """The least and the greatest value that an end stands for."""
        if end in OPEN_ENDS:
            return self._lowest, self._highest
        if self._of_dates:
            [period] = periods_in(end)
            return period
        if (number := number_in(end)) is None:
            raise ValueError("not a number")
        return number, number
