"""--regroup: new classes, each of the old ones that a glob matches."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from termsift.errors import TermsiftError
from termsift.reading.labels import LISTS, as_text


class Rule(NamedTuple):
    name: str
    globs: str

    def matches(self, label: str) -> bool:
        """A label may itself have commas or brackets, so it is also compared as it stands."""
        globs = [self.globs, *(each.strip() for each in self.globs.split(","))]
        return any(label == glob or fnmatchcase(label, glob) for glob in globs)


class Regrouping:
    def __init__(self, written: Sequence[str]) -> None:
        self.rules = [Rule(*(side.strip() for side in rule.partition("=")[::2])) for rule in written]
        for text, rule in zip(written, self.rules, strict=True):
            if not all(rule):
                raise TermsiftError(f"--regroup takes NEW=GLOB, such as 'science=sci.*'; not {text!r}")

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
