"""The driver's share of a job: the totals, and the best of the reducers' best."""

from collections.abc import Iterable
from typing import Any

from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question


def gather(records: Iterable[tuple[str | None, Any]], question: Question | None) -> tuple[Census, Pairs]:
    census, rows = None, []
    for label, value in records:
        if label is None:
            census = Census.from_json(value)
        else:
            rows.append({"class": label, **value})
    if census is None:
        raise TermsiftError("the input has no documents: it is empty")
    return census, Pairs.from_records(rows, census.totals).best(question.most if question else None)
