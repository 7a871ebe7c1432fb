"""The options that reshape a label."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from termsift.expressions import Expression
from termsift.reading.bins import Bins
from termsift.reading.columns import Column
from termsift.reading.labels import Labels, labels_of

# Its groups have all but the path. It may stand in JSON's quotes.
PLAIN_URL = r'^("?<?https?://[\w.-]+(?::\d+)?)[/?#][^"]*("?)$'


class Labelling:
    def __init__(self, separator: str | None, host: bool, pattern: str | None, bins: str | None) -> None:
        self._separator = separator
        self._steps: list[Callable[[str], object]] = []
        if separator:
            self._steps.append(operator.methodcaller("split", separator))
        if host:
            self._steps.append(_host)
        if pattern is not None:
            self._steps.append(Expression("--label-pattern", pattern).extract)
        if bins is not None:
            self._steps.append(Bins(bins).name_for)

    def classes(self, labels: Labels) -> Labels:
        """A record loses its label if a step leaves it none."""
        for step in self._steps:
            if labels:
                labels = labels_of(list(map(step, labels))) or None
        return labels

    def shortened(self, labels: Column) -> Column:
        """Labels with the same classes, and fewer distinct ones."""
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
        return urlsplit(url.strip("<>") if "//" in url else f"//{url}").hostname
    return None
