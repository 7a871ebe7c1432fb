"""The options that reshape a label."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from termsift.expressions import Expression
from termsift.reading.bins import Bins
from termsift.reading.columns import Column
from termsift.reading.labels import Labels, labels_of
from termsift.reading.periods import Periods
from termsift.reading.regrouping import Regrouping

# Its groups have all but the path. It may stand in JSON's quotes.
PLAIN_URL = r'^("?<?https?://[\w.-]+(?::\d+)?)[/?#][^"]*("?)$'
# Likewise, all but the time of a day in UTC.
PLAIN_MOMENT = r'^("?\d{4}-\d\d-\d\d)[T ][\d:.]+(?:Z|\+00:?00)?("?)$'


class Labelling:
    def __init__(
        self,
        separator: str | None = None,
        host: bool = False,
        pattern: str | None = None,
        bins: str | None = None,
        regroup: Sequence[str] | None = None,
        periods: Periods | None = None,
    ) -> None:
        self._separator, self._periods = separator, periods
        self._steps: list[Callable[[str], object]] = []
        if separator:
            self._steps.append(operator.methodcaller("split", separator))
        if host:
            self._steps.append(_host)
        if pattern is not None:
            self._steps.append(Expression("--label-pattern", pattern).extract)
        if bins is not None:
            self._steps.append(Bins(bins).name_for)
        if regroup:
            self._steps.append(Regrouping(regroup).name_for)
        if periods is not None:
            self._steps.append(periods.name_for)

    def classes(self, labels: Labels) -> Labels:
        """A record loses its label if a step leaves it none."""
        for step in self._steps:
            if labels:
                labels = labels_of(list(map(step, labels))) or None
        return labels

    def shortened(self, labels: Column) -> Column:
        """Labels with the same classes, and fewer distinct ones."""
        if self._periods and len(self._steps) == 1:
            return labels.rewritten(PLAIN_MOMENT, r"\1\2")
        return labels.rewritten(PLAIN_URL, r"\1\2") if self._steps[:1] == [_host] else labels

    def in_order(self, values: Sequence[str]) -> list[str]:
        """The classes of some labels, as they come."""
        pieces = [
            piece
            for value in values
            for piece in (value.split(self._separator) if self._separator else [value])
        ]
        return list(dict.fromkeys(name for piece in pieces for name in self.classes(labels_of(piece)) or ()))


def _host(url: str) -> str | None:
    with suppress(ValueError):
        return (urlsplit(url.strip("<>") if "//" in url else f"//{url}").hostname or "").removesuffix(".")
    return None
