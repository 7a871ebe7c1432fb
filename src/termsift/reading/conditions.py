"""--where: conditions on a record's fields, which compare numbers, dates and truth values by value."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, strings, to_numpy
from termsift.errors import TermsiftError
from termsift.expressions import Expression
from termsift.reading.labels import BadRecord, labels_of
from termsift.reading.values import MISSING, TRUTHS, moments_in, number_in, periods_in, require_agreement

# The brackets of a path such as messages[role=user].content are not the comparison.
CONDITION = re.compile(r"\s*((?:\[[^\]]*\]|.)+?)\s*(!=|<=|>=|==|=|<|>|!~|~)\s*(.*?)\s*", re.DOTALL)
AMOUNT = re.compile(r"([$€£¥]?) ?(-?\d+(?:,\d{3})*(?:\.\d+)?) ?([%€]?)")
# A float keeps any 15 digits, so these mean the same as text and as a number of JSON.
PLAIN_NUMBER = r"-?[1-9][0-9]{0,23}|-?(?:0|[1-9][0-9]{0,5})(?:\.[0-9]{1,9})?"
PLAIN_TIME = r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[0-5]\d(?:\.\d{1,6})?)?Z?)?"
# Whether a value meets a condition whose operand reaches from `first` to `last`, as a day does.
TESTS: dict[str, Callable[[Any, Any, Any], bool]] = {
    "=": lambda value, first, last: first <= value <= last,
    "<": lambda value, first, last: value < first,
    "<=": lambda value, first, last: value <= last,
    ">": lambda value, first, last: value > last,
    ">=": lambda value, first, last: value >= first,
}


class Condition:
    def __init__(self, text: str) -> None:
        if not (match := CONDITION.fullmatch(text)):
            raise TermsiftError(
                f"--where takes a field, one of = != < <= > >= ~ !~, and a value; not {text!r}"
            )
        self.text, self.path, self.operand = text, _unquoted(match[1]), _unquoted(match[3])
        self.negated = match[2].startswith("!")
        self.operator = match[2].lstrip("!").replace("==", "=")
        if self.operator != "~" and match[3].startswith(("<", ">")) and number_in(match[3][1:]) is not None:
            raise TermsiftError(f"--where {text!r}: write >=, <= or !=")
        self._expression = Expression("--where", self.operand) if self.operator == "~" else None
        # An amount such as $1,000 or 10% is a number to `<` and `>`.
        self._unit = None if self.operator in ("=", "~") else _unit_of(self.operand)
        self._number = self._number_in(self.operand)
        periods = periods_in(self.operand)
        if len(periods) > 1 and self.operator not in ("=", "~"):
            raise TermsiftError(f"--where {text!r}: the day or the month may come first; write YYYY-MM-DD")
        self._period = periods[0] if len(periods) == 1 else None

    def holds(self, value: object) -> bool:
        """For any item of a list. A missing value is empty text, and is neither less nor more than anything."""
        return any(map(self._holds_for, labels_of(value) or [""])) != self.negated

    def holds_where_plain(self, texts: pa.Array) -> tuple[Array, Array] | None:
        """Judges those of many values that are plain numbers or times. Gives their mask, and its answers."""
        if self._expression or not (self._period or re.fullmatch(PLAIN_NUMBER, self.operand)):
            return None
        pattern, kind = (
            (PLAIN_TIME, pa.timestamp("us")) if self._period else (PLAIN_NUMBER, pa.decimal128(38, 14))
        )
        is_plain = pc.match_substring_regex(texts, f"^(?:{pattern})$")
        try:
            values = pc.ascii_rtrim(texts.filter(is_plain), "Z").cast(kind)
            first, last = strings(map(str, self._ends)).cast(kind)
        except pa.ArrowInvalid:  # such as a thirteenth month
            return None
        sides = to_numpy(pc.greater_equal(values, first)).view(np.uint8) + to_numpy(pc.greater(values, last))
        answers = [TESTS[self.operator](side, 1, 1) != self.negated for side in range(3)]
        return to_numpy(is_plain), np.array(answers)[sides]

    def excludes(self, other: "Condition", with_lists: bool) -> bool:
        """Whether no record can meet both. A list can meet any two that do not deny each other."""
        if self.path != other.path:
            return False
        if self.negated or other.negated:
            is_same_test = (self.operator, self.operand) == (other.operator, other.operand)
            return is_same_test and self.negated != other.negated
        if with_lists or "~" in (self.operator, other.operator):
            return False
        if self.operator == other.operator == "=" and not (self._period or other._period):
            return not self._equals(other.operand)
        return self._is_below(other) or other._is_below(self)

    def _holds_for(self, text: str) -> bool:
        if self._expression:
            return self._expression.search(text) is not None
        if self.operator != "=" and (self._period or self._number is not None) and text.lower() in MISSING:
            return False
        if self._period and text:
            return self._holds_for_date(text)
        if self.operator == "=":
            return self._equals(text)
        if not text:
            return False
        number = self._number_in(text)
        if self._number is not None:
            if number is None:
                raise BadRecord(f"--where compares {self.path} with a number, and {text!r} is none")
            return TESTS[self.operator](number, *self._ends)
        # Texts of one shape compare as they are, such as the seasons 2010-11 and 2012-13.
        is_alike = re.sub(r"\d", "0", text) == re.sub(r"\d", "0", self.operand)
        if re.search(r"\d", self.operand) and not is_alike and (number is not None or moments_in(text)):
            raise BadRecord(
                f"--where compares {text!r} with {self.operand!r}, which is no number and no date"
            )
        return TESTS[self.operator](text, *self._ends)

    def _number_in(self, text: str) -> Decimal | None:
        if self._unit and (amount := AMOUNT.fullmatch(text)) and _unit_of(text) == self._unit:
            return number_in(amount[2].replace(",", ""))
        return number_in(text)

    def _holds_for_date(self, text: str) -> bool:
        answers = {TESTS[self.operator](moment, *self._ends) for moment in moments_in(text)}
        require_agreement(text, answers)
        if not answers and self.operator != "=":
            raise BadRecord(f"--where compares {self.path} with a date, and {text!r} is none")
        return any(answers)

    def _equals(self, text: str) -> bool:
        if text == self.operand:
            return True
        pair = text.lower(), self.operand.lower()
        if "true" in pair or "false" in pair:
            truths = [TRUTHS.get(each.removesuffix(".0")) for each in pair]
            return truths[0] == truths[1]
        # Leading zeros make a code, such as a postcode, of a number.
        is_code = any(re.match(r"0\d", each) for each in pair)
        return self._number is not None and not is_code and number_in(text) == self._number

    @property
    def _ends(self) -> tuple[Any, Any]:
        single = self.operand if self._number is None else self._number
        return self._period or (single, single)

    def _is_below(self, other: "Condition") -> bool:
        """Whether all that meets this lies below all that meets the other."""
        if self.operator.startswith(">") or other.operator.startswith("<"):
            return False
        top = self._ends[0 if self.operator == "<" else 1]
        bottom = other._ends[1 if other.operator == ">" else 0]
        if type(top) is not type(bottom):
            return False
        return bool(top <= bottom if self.operator == "<" or other.operator == ">" else top < bottom)


def _unit_of(text: str) -> str | None:
    return amount[1] + amount[3] if (amount := AMOUNT.fullmatch(text)) else None


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" and text[0] not in text[1:-1]
    return text[1:-1] if quoted else text
