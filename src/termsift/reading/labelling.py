"""From a record's fields to its classes: --where, and the options that reshape a label."""

import math
import operator
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import urlsplit

from termsift.errors import TermsiftError
from termsift.reading.labels import FILTERED, BadRecord, Labels, labels_of

CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==|=|<|>|!~|~)\s*(.*?)\s*", re.DOTALL)
NAMED_BIN = re.compile(r"\s*(.+?)\s*=\s*(\S*?)(?:\.\.(\S*))?\s*")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def number_in(text: str) -> float | None:
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    return None


def compiled(flag: str, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise TermsiftError(f"{flag}: {pattern!r} is not a regular expression: {error}") from None


@dataclass(frozen=True)
class Condition:
    path: str
    operator: str
    operand: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if not (match := CONDITION.fullmatch(text)):
            raise TermsiftError(
                f"--where takes a field, one of = != < <= > >= ~ !~, and a value; not {text!r}"
            )
        if "~" in match[2]:
            compiled("--where", match[3])
        return cls(match[1], match[2], match[3])

    def holds(self, value: object) -> bool:
        """For any item of a list. A missing value is empty text, and is neither less nor more than anything."""
        return any(map(self._holds_for, labels_of(value) or [""])) != self.operator.startswith("!")

    def _holds_for(self, text: str) -> bool:
        if "~" in self.operator:
            return re.search(self.operand, text) is not None
        if self.operator not in ORDERINGS:
            # CSV keeps the 5.0 that JSON would make 5.
            return re.sub(r"^(-?\d+)\.0+$", r"\1", text) == re.sub(r"^(-?\d+)\.0+$", r"\1", self.operand)
        if (bound := number_in(self.operand)) is None:
            return bool(text) and ORDERINGS[self.operator](text, self.operand)
        if text and number_in(text) is None:
            raise BadRecord(f"--where compares {self.path} with a number, and {text!r} is none")
        return bool(text) and ORDERINGS[self.operator](float(text), bound)


def parse_bins(written: str) -> list[tuple[str, float, float]]:
    """Each bin's name, and its least and greatest value."""
    items = written.split(",")
    with suppress(ValueError):
        if named := [match for item in items if (match := NAMED_BIN.fullmatch(item))]:
            ends = [(match[1], match[2], match[2] if match[3] is None else match[3]) for match in named]
            bins = [(name, float(low or "-inf"), float(high or "inf")) for name, low, high in ends]
        else:
            cuts = ["-inf", *map(str.strip, items), "inf"]
            names = [
                f"below {cuts[1]}",
                *(f"{low} to {high}" for low, high in pairwise(cuts[1:-1])),
                f"{cuts[-2]} and up",
            ]
            bins = [
                (name, float(low), math.nextafter(float(high), -math.inf))
                for name, (low, high) in zip(names, pairwise(cuts), strict=True)
            ]
        bins.sort(key=lambda each: each[1])
        apart = all(one[2] < other[1] for one, other in pairwise(bins)) and all(
            low <= high for _, low, high in bins
        )
        if apart and len(named) in (0, len(items)):
            return bins
    raise TermsiftError(
        f"--label-bins takes rising cuts such as 2.5,3.5, or ranges apart such as bad=1..2,good=4..5; not {written!r}"
    )


class Labelling:
    def __init__(
        self, where: Sequence[str], separator: str | None, host: bool, pattern: str | None, bins: str | None
    ) -> None:
        self.conditions = list(map(Condition.parse, where))
        self._separator = separator
        self._steps: list[Callable[[str], object]] = []
        if separator:
            self._steps.append(operator.methodcaller("split", separator))
        if host:
            self._steps.append(_host)
        if pattern is not None:
            self._pattern = compiled("--label-pattern", pattern)
            self._steps.append(self._matched)
        if bins is not None:
            self._bins = parse_bins(bins)
            self._steps.append(self._binned)

    def classes(self, labels: Labels, values: Sequence[object]) -> Labels:
        """`values` are those of the conditions' fields. A record loses its label if a step leaves it none."""
        if not all(condition.holds(value) for condition, value in zip(self.conditions, values, strict=True)):
            return FILTERED
        for step in self._steps:
            if labels:
                labels = labels_of(list(map(step, labels))) or None
        return labels

    def in_order(self, values: Sequence[str]) -> list[str]:
        """The classes of some labels, as they come."""
        pieces = [
            piece
            for value in values
            for piece in (value.split(self._separator) if self._separator else [value])
        ]
        return list(
            dict.fromkeys(name for piece in pieces for name in self.classes(labels_of(piece), []) or ())
        )

    def _matched(self, label: str) -> str | None:
        match = self._pattern.search(label)
        return match and match[min(1, self._pattern.groups)]

    def _binned(self, label: str) -> str | None:
        if (number := number_in(label)) is None:
            raise BadRecord(f"--label-bins needs a number, and the label is {label!r}")
        name, low, high = self._bins[bisect_right(self._bins, number, key=lambda each: each[1]) - 1]
        return name if low <= number <= high else None


def _host(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url.strip("<>") if "//" in url else f"//{url}").hostname
    return None
