"""Labels as periods in order: years, months, days, or plain numbers."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.labels import BadRecord
from termsift.reading.values import (
    MISSING,
    MONTHS,
    YEAR_AND_MONTH,
    moments_in,
    number_in,
    periods_in,
    require_agreement,
)

UNITS = {"year": 4, "month": 7, "day": 10}  # and the length of a period's name, as in 2024-03-31
# A date whose day or whose month may come first, and any time after it.
EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d(?:\d\d)?)(?!\d)(.*)")
SPACED_DATE = re.compile(r"(\d\d?) (\d\d?),? (\d{4})")
MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])[-/]([12]\d{3})")
PACKED_MONTH = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])")
QUARTER = re.compile(
    r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])|Q(?P<first>[1-4])[- ]?(?P<last>\d{4})", re.IGNORECASE
)
LOCAL_TIME = re.compile(r"[\sT,\d:.]*([AP]M)?", re.IGNORECASE)


@dataclass(frozen=True)
class Periods:
    """While a corpus is read. If it `decides_later`, its other dates may yet tell what 01/02/2024 is."""

    per: str | None
    decides_later: bool

    def name_for(self, label: str) -> str | None:
        if label.lower() in MISSING:
            return None
        label = _respelled(label)
        if (number := number_in(label)) is not None and not moments_in(label):
            if not math.isfinite(number):
                raise BadRecord(f"the number {label} is too large for a trend")
            return label
        if self.decides_later and (date := EITHER_ORDER.fullmatch(label)) and moments_in(label):
            return label.removesuffix(date[5]) if LOCAL_TIME.fullmatch(date[5]) else label
        if YEAR_AND_MONTH.fullmatch(label) and self.per == "day":
            return label  # for the timeline to refuse
        return _period_of(label, self.per or "day") + "0000-01-01"[UNITS[self.per or "day"] :]


class Timeline(NamedTuple):
    """Periods in order, each with its place in time, and the period of each class."""

    unit: str | None  # None for numbers
    names: list[str]
    places: list[float]
    period_of: dict[str, str]

    @classmethod
    def of(cls, classes: Sequence[str], per: str | None) -> "Timeline":
        spelled = {name: _respelled(name) for name in classes if name.lower() not in MISSING}
        if all(map(PACKED_MONTH.fullmatch, spelled)):
            spelled = {name: f"{name[:4]}-{name[4:]}" for name in spelled}
        present = list(dict.fromkeys(spelled.values()))
        numbers = {name: number_in(name) for name in present if not moments_in(name)}
        try:
            if numbers and None not in numbers.values():
                unit, period_of = None, _of_numbers(list(numbers), present, per)
            else:
                unit, period_of = _of_dates(present, per)
        except BadRecord as error:
            raise TermsiftError(str(error)) from None
        period_of = {name: period_of[plain] for name, plain in spelled.items()}
        places = {name: _place_of(name, unit) for name in period_of.values()}
        names = sorted(places, key=places.__getitem__)
        return cls(unit, names, [places[name] for name in names], period_of)

    def only(self, periods: Iterable[int]) -> "Timeline":
        kept = [(self.names[period], self.places[period]) for period in periods]
        return self._replace(names=[name for name, _ in kept], places=[place for _, place in kept])

    def span_of(self, written: str) -> tuple[float, float]:
        """The places of the first and the last period that a user's year, month, day or number stands for."""
        with suppress(BadRecord, ValueError):
            if self.unit is None:
                return float(written), float(written)
            from_year = re.fullmatch(r"\d{4}", written)
            [ends] = [(f"{written}-01-01", f"{written}-12-31")] if from_year else periods_in(written)
            first, last = (_place_of(_period_of(str(end), self.unit), self.unit) for end in ends)
            return first, last
        raise TermsiftError(f"{written!r} is no {'number' if self.unit is None else 'date such as 2024-03'}")


def _respelled(label: str) -> str:
    """Spells 03/2024 as 2024-03, and 03 9, 2024 as 03/9/2024. A quarter stands for its first month."""
    if date := SPACED_DATE.fullmatch(label):
        return "/".join(date.groups())
    if month := MONTH_AND_YEAR.fullmatch(label):
        return f"{month[2]}-{int(month[1]):02}"
    if quarter := QUARTER.fullmatch(label):
        return (
            f"{quarter['year'] or quarter['last']}-{3 * int(quarter['quarter'] or quarter['first']) - 2:02}"
        )
    return label


def _of_numbers(numbers: list[str], present: list[str], per: str | None) -> dict[str, str]:
    if len(numbers) < len(present):
        date = next(name for name in present if name not in numbers)
        raise BadRecord(f"the labels mix dates and numbers, such as {date!r} and {numbers[0]!r}")
    if per and not (per == "year" and all(re.fullmatch(r"\d{4}(\.0)?", name) for name in numbers)):
        raise BadRecord(f"--per {per} needs dates, and the labels are numbers such as {numbers[0]!r}")
    return {name: f"{(number_in(name) or Decimal(0)).normalize():f}" for name in numbers}


def _of_dates(classes: list[str], per: str | None) -> tuple[str, dict[str, str]]:
    """Without `per`, the unit is the coarsest that loses nothing."""
    spelled = _in_one_order(classes)
    if per is None:
        days = {_period_of(date, "day") for date in spelled.values()}
        per = next(
            unit for unit, size in UNITS.items() if all(day.endswith("0000-01-01"[size:]) for day in days)
        )
    elif per == "day" and (month := next(filter(YEAR_AND_MONTH.fullmatch, classes), None)):
        raise BadRecord(f"--per day needs whole dates, and a label is {month!r}")
    return per, {name: _period_of(date, per) for name, date in spelled.items()}


def _in_one_order(classes: list[str]) -> dict[str, str]:
    """A day above 12 shows the order of all such dates. They get their month by its name."""
    dates = {name: date for name in classes if (date := EITHER_ORDER.fullmatch(name))}
    day_first = [name for name, date in dates.items() if int(date[1]) > 12]
    month_first = [name for name, date in dates.items() if int(date[3]) > 12]
    if day_first and month_first:
        raise BadRecord(
            f"the day comes first in {day_first[0]!r} and the month in {month_first[0]!r}; save dates as YYYY-MM-DD"
        )
    spelled = dict(zip(classes, classes, strict=True))
    for name, date in dates.items() if day_first or month_first else ():
        day, month = (date[1], int(date[3])) if day_first else (date[3], int(date[1]))
        if 1 <= month <= len(MONTHS):
            spelled[name] = f"{day} {MONTHS[month - 1]} {date[4]}{date[5]}"
    return spelled


def _period_of(date: str, unit: str) -> str:
    names = {moment.isoformat()[: UNITS[unit]] for moment in moments_in(date)}
    require_agreement(date, names)
    if not names:
        raise BadRecord(
            f"a trend needs dates or numbers, and a label is {date!r}; check --label-field, or save dates as YYYY-MM-DD"
        )
    return names.pop()


def _place_of(period: str, unit: str | None) -> float:
    if unit == "day":
        return datetime.fromisoformat(period).toordinal()
    return int(period[:4]) * 12 + int(period[5:]) if unit == "month" else float(period)
