"""The settings that decide which terms a text has."""

import unicodedata
from dataclasses import asdict, dataclass, replace
from typing import Any

from termsift.errors import TermsiftError, listing

# Version 1 cuts words at invisible characters, and keeps the dot of a folded İ. What it counted still needs it.
VERSION = 2
FIELD_SEPARATOR = ":"


@dataclass(frozen=True)
class Analyser:
    """Holds its lists and patterns in full, so a table that stores it can be used anywhere."""

    version: int = VERSION
    unicode_version: str = unicodedata.unidata_version
    strip: tuple[str, ...] = ()
    tokens: str = "words"
    token_pattern: str | None = None
    fold_accents: bool = False
    min_length: int = 1
    stop_words: tuple[str, ...] = ()
    stop_stems: tuple[str, ...] = ()
    dotless_i: bool = False  # whether I is the capital of ı, as in Turkish
    stem: str | None = None
    stemmer_version: str | None = None
    ngrams: tuple[int, int] = (1, 1)
    fields: tuple[str, ...] = ()  # set if terms are told apart by field
    function_words: tuple[str, ...] = ()  # set if terms are phrases, which have none of these at either end
    negations: tuple[str, ...] = ()  # such as don't, whose parts are function words

    @property
    def phrases(self) -> bool:
        return bool(self.function_words)

    @property
    def of_words(self) -> "Analyser":
        """It finds the same words, and makes no longer terms of them."""
        return replace(self, ngrams=(1, 1), fields=(), function_words=(), negations=())

    @property
    def unit(self) -> str:
        """What a total of occurrences counts."""
        return "phrase" if self.phrases else "n-gram" if self.ngrams[1] > 1 else "token"

    @property
    def counts_words(self) -> bool:
        """Whether a term is a bare word, and not an n-gram or a word of one field."""
        return self.ngrams == (1, 1) and not self.fields

    @property
    def field_prefixes(self) -> list[str]:
        return [name + FIELD_SEPARATOR for name in self.fields]

    def field_and_rest(self, term: str) -> tuple[str, str]:
        """The first is one of the `field_prefixes`, or empty."""
        prefix = max(filter(term.startswith, self.field_prefixes), key=len, default="")
        return prefix, term.removeprefix(prefix)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Analyser":
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        if values.setdefault("version", 1) > VERSION:
            raise TermsiftError("the terms were made by later rules for words; upgrade termsift")
        return cls(**values)

    def difference(self, other: "Analyser") -> str | None:
        """The first setting in which two differ, in words. A later Unicode only adds characters, so it is none."""
        for name, value in vars(self).items():
            theirs = getattr(other, name)
            if value == theirs or name == "unicode_version":
                continue
            if name == "version":
                return f"rules for words: version {value} against {theirs}"
            if name in ("function_words", "negations"):
                return "phrases: only one has --phrases, or their languages differ"
            if name in ("stop_words", "stop_stems"):
                return f"stop words: only one has {listing(sorted(set(value) ^ set(theirs)), 3)}"
            return f"{name.replace('_', ' ')}: {value!r} against {theirs!r}"
        return None
