"""--regroup: new classes, each of the old ones that a glob matches."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.labels import LISTS, as_text


class Rule(NamedTuple):
    name: str
    globs: str

    def matches(self, label: str) -> bool:
        """A label may itself have commas or brackets, so it is also compared as it stands."""
        return any(_matches(label, glob) for glob in (self.globs, *self._listed))

    def idle_globs(self, labels: Collection[str]) -> list[str]:
        if any(_matches(label, self.globs) for label in labels):
            return []
        return [glob for glob in self._listed if not any(_matches(label, glob) for label in labels)]

    @property
    def _listed(self) -> list[str]:
        return [each.strip() for each in self.globs.split(",")]

    def __str__(self) -> str:
        return f"{self.name}={self.globs}"


def _matches(label: str, glob: str) -> bool:
    return label == glob or fnmatchcase(label, glob)


class Regrouping:
    """One text may hold several rules, as in bad=1,2,good=4,5."""

    def __init__(self, written: Sequence[str]) -> None:
        texts = [rule for text in written for rule in re.split(",(?=[^,=]+=)", text)]
        self.rules = [Rule(*(side.strip() for side in text.partition("=")[::2])) for text in texts]
        for text, rule in zip(texts, self.rules, strict=True):
            if not all(rule):
                raise TermsiftError(f"--regroup takes NEW=GLOB, such as 'science=sci.*'; not {text!r}")

    def after(self, earlier: "Regrouping") -> list[str]:
        """The rules that do the work of both, one after the other."""
        renamed = (rule._replace(name=self.name_for(rule.name)) for rule in earlier.rules)
        return list(map(str, (*renamed, *self.rules)))

    def name_for(self, label: str) -> str:
        """By the first rule that matches. A class that none matches stays."""
        return next((rule.name for rule in self.rules if rule.matches(label)), label)


def written_rules(given: Any) -> tuple[str, ...]:
    """In Python, a mapping may give each new name a glob or a list of them."""
    if not isinstance(given, Mapping):
        return tuple(
            map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given])
        )
    return tuple(
        f"{as_text(name)}={as_text(glob)}"
        for name, globs in given.items()
        for glob in (globs if isinstance(globs, LISTS) else [globs])
    )
