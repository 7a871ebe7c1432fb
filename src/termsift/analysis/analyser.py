"""The settings that decide which terms a text has."""

import unicodedata
from dataclasses import asdict, dataclass
from typing import Any

from termsift.errors import listing


@dataclass(frozen=True)
class Analyser:
    """Holds its lists and patterns in full, so a table that stores it can be used anywhere."""

    unicode_version: str = unicodedata.unidata_version
    token_pattern: str | None = None
    min_length: int = 1
    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    stemmer_version: str | None = None
    ngrams: tuple[int, int] = (1, 1)
    fields: tuple[str, ...] = ()  # set if terms are told apart by field

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Analyser":
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        return cls(**values)

    def difference(self, other: "Analyser") -> str | None:
        """The first setting in which two differ, in words."""
        for name, value in vars(self).items():
            if value != (theirs := getattr(other, name)):
                if name == "stop_words":
                    return f"stop words: only one has {listing(sorted(set(value) ^ set(theirs)), 3)}"
                return f"{name.replace('_', ' ')}: {value!r} against {theirs!r}"
        return None
