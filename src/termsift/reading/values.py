"""Numbers, truth values and dates, by their value and however a file spells them."""

import re
from calendar import monthrange
from collections.abc import Set
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from termsift.reading.labels import BadRecord

TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)
# How CSV spells a number or a date that is missing.
MISSING = {"na", "n/a", "nan", "nat", "null"}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
YEAR_AND_MONTH = re.compile(rf"\d{{4}}[-/]\d\d|{MONTH}[ -]\d{{4}}", re.IGNORECASE)
# A date has a day, a month and a year. dateutil would also make one of `May`, `10:30` or the version 1.2.3.
DATE = re.compile(
    rf"""(?:[a-z]+,?\ )?  # the day of the week
    (?: \d{{4}}([-/.])\d\d?\1\d\d? | \d\d?([-/])\d\d?\2\d\d(?:\d\d)? | \d\d?\.\d\d?\.\d{{4}}
      | \d\d?(?:st|nd|rd|th)?[-/ ]{MONTH}[-/, ]+\d\d(?:\d\d)? | {MONTH}[- ]+\d\d?(?:st|nd|rd|th)?[-, ].*?\d{{4}}
    )(?!\d).*""",
    re.IGNORECASE | re.VERBOSE,
)
# The hours ahead of UTC of the zones that mail and news name. Any other name may mean any zone.
ZONES = {
    "UT": 0,
    "CET": 1,
    "CEST": 2,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}
FARTHEST_ZONES = (-12, 14)
# A year of two digits that would come after this may as well be a century earlier.
LAST_PLAIN_YEAR = 2040
EPOCH = datetime(1970, 1, 1)
INSTANT = timedelta(microseconds=1)


class Period(NamedTuple):
    """Both ends belong to it."""

    first: datetime
    last: datetime


def number_in(text: str) -> Decimal | None:
    """Exact, since ids have more digits than a float holds."""
    with suppress(InvalidOperation):
        return number if (number := Decimal(text)).is_finite() else None
    return None


def periods_in(text: str) -> list[Period]:
    """What a user's date stands for: an instant, a whole day or a month. 01/02/2024 has two readings."""
    if number_in(text) is not None:
        return []
    starts = moments_in(text)
    if YEAR_AND_MONTH.fullmatch(text):
        return [
            Period(start, start + (timedelta(monthrange(start.year, start.month)[1]) - INSTANT))
            for start in starts
        ]
    return [Period(start, start if ":" in text else start + (timedelta(1) - INSTANT)) for start in starts]


@lru_cache(maxsize=1 << 16)
def moments_in(text: str) -> tuple[datetime, ...]:
    """Each reading of a record's date, in UTC if it has a zone."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{8}(\d{6})?", text):
            text = f"{text[:8]}T{text[8:] or '00'}"
        if (number := number_in(text)) is not None:
            return _since_1970(number)
        return (_in_utc(datetime.fromisoformat(text)),)
    with suppress(ValueError, OverflowError):
        if DATE.fullmatch(text) or YEAR_AND_MONTH.fullmatch(text):
            return _readings(text)
    return ()


def require_agreement(date: str, outcomes: Set[object]) -> None:
    """A date with several readings will do only if they all have one outcome, such as a bin."""
    if len(outcomes) > 1:
        raise BadRecord(
            f"in the date {date!r} the day or the month may come first, or the century or zone is unclear; "
            "save dates as YYYY-MM-DD"
        )


def _since_1970(number: Decimal) -> tuple[datetime, ...]:
    """pandas writes dates to JSON in milliseconds, and logs use seconds. Their size tells the unit."""
    for least, per_second in ((10**17, 10**9), (10**14, 10**6), (2**32, 10**3), (10**8, 1)):
        if abs(number) >= least:
            return (EPOCH + int(number * 10**6 / per_second) * INSTANT,)
    return ()


def _readings(text: str) -> tuple[datetime, ...]:
    from dateutil import parser

    def zone(unknown: int, name: str | None, offset: int | None) -> int:
        return 3600 * (ZONES.get(name, unknown) if name else 0) if offset is None else offset

    # JavaScript's GMT+0200 is ahead of UTC, and dateutil would take it for behind, as POSIX does.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    orders = [False] if text[:4].isdecimal() else [False, True]
    found = {
        parser.parse(text, default=EPOCH, dayfirst=day_first, tzinfos=partial(zone, unknown))
        for day_first, unknown in product(orders, FARTHEST_ZONES if ":" in text else [0])
    }
    found |= {
        each.replace(each.year - 100)
        for each in found
        if each.year > LAST_PLAIN_YEAR and str(each.year) not in text
    }
    return tuple(sorted(set(map(_in_utc, found))))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
