"""--terms and --hide: what a user types, as the terms that an analyser would make of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import normal_form
from termsift.analysis.encoder import Tokeniser
from termsift.arrays import Array, strings, to_numpy
from termsift.errors import listing

WILDCARD = "*"
PATTERNS_AT_ONCE = 200  # RE2 gives up its fast automaton for a far larger pattern


@dataclass(frozen=True)
class TermSet:
    """Some terms by name, and those that match some patterns of RE2. A pattern has spaces only between words."""

    exact: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    def has(self, terms: pa.Array) -> Array:
        found = np.array(to_numpy(pc.is_in(terms, strings(self.exact))), bool)
        for start in range(0, len(self.patterns) if len(terms) else 0, PATTERNS_AT_ONCE):
            pattern = "|".join(self.patterns[start : start + PATTERNS_AT_ONCE])
            found |= to_numpy(pc.match_substring_regex(terms, f"^(?:{pattern})$"))
        return found

    @property
    def first_words(self) -> "TermSet":
        return TermSet(
            *(tuple({each.partition(" ")[0] for each in own}) for own in (self.exact, self.patterns))
        )


class Query(NamedTuple):
    terms: TermSet
    notes: list[str]  # how each phrase was read, unless as it was typed


class Phrase(NamedTuple):
    """As a user typed it."""

    text: str
    fields: list[str]  # what its terms may start with
    words: list[str]  # as the analyser spells them, with any wildcards
    patterns: list[str]  # one for each word

    @property
    def is_wild(self) -> bool:
        return WILDCARD in self.text


def phrases_in(texts: str | Iterable[str], analyser: Analyser) -> dict[str, Phrase]:
    """One text may list several by commas."""
    pieces = (
        piece for text in ([texts] if isinstance(texts, str) else texts) for piece in str(text).split(",")
    )
    return _phrases(pieces, analyser)


def read_query(texts: str | Iterable[str], analyser: Analyser) -> Query:
    """Each phrase is sought as it stands and as the analyser spells it."""
    phrases = phrases_in(texts, analyser)
    notes = [_note(typed, phrase, analyser) for typed, phrase in phrases.items()]
    return Query(_terms_of(phrases, analyser), list(filter(None, notes)))


def terms_holding(entries: Iterable[str], analyser: Analyser) -> TermSet:
    """The terms that the entries stand for, and every longer term that has one of those within it."""
    phrases = _phrases(entries, analyser)
    if analyser.ngrams[1] == 1:
        return _terms_of(phrases, analyser)
    patterns = {
        f"{_literal(field)}(?:.* )?{words}(?: .*)?"
        for phrase in phrases.values()
        for field in phrase.fields
        for words in filter(None, (_literal(phrase.text), " ".join(phrase.patterns)))
    }
    return TermSet((), tuple(sorted(patterns)))


def _phrases(texts: Iterable[str], analyser: Analyser) -> dict[str, Phrase]:
    tokenise = Tokeniser(replace(analyser.of_words, strip=()))
    return {typed: _phrase(typed, analyser, tokenise) for typed in filter(None, map(str.strip, texts))}


def _phrase(typed: str, analyser: Analyser, tokenise: Tokeniser) -> Phrase:
    field, text = analyser.field_and_rest(typed)
    words: list[str] = []
    patterns: list[str] = []
    for place, piece in enumerate(re.split(r"(\S*\*\S*)", text)):
        if place % 2 == 0:
            plain = tokenise(piece)
            words += plain
            patterns += map(_literal, plain)
            continue
        words.append(normal_form(piece.replace("I", "ı") if analyser.dotless_i else piece, analyser))
        # A stem may be shorter than what stands before the wildcard.
        stems = tokenise(piece.rstrip(WILDCARD)) if analyser.stem else []
        forms = [r"[^\x20]*".join(map(_literal, words[-1].split(WILDCARD)))]
        patterns.append(f"(?:{'|'.join(forms + list(map(_literal, stems if len(stems) == 1 else [])))})")
    return Phrase(text, [field] if field else analyser.field_prefixes or [""], words, patterns)


def _terms_of(phrases: dict[str, Phrase], analyser: Analyser) -> TermSet:
    exact, patterns = set(phrases), set[str]()
    for phrase in phrases.values():
        for field in phrase.fields:
            if phrase.is_wild:
                patterns.update(_literal(field) + term for term in _as_terms(phrase.patterns, analyser))
            else:
                exact.update(field + term for term in _as_terms(phrase.words, analyser))
    return TermSet(tuple(sorted(exact)), tuple(sorted(patterns)))


def _as_terms(words: list[str], analyser: Analyser) -> list[str]:
    return words if analyser.ngrams[1] == 1 else [" ".join(words)]


def _note(typed: str, phrase: Phrase, analyser: Analyser) -> str | None:
    words, spelled, (shortest, longest) = phrase.words, _as_terms(phrase.words, analyser), analyser.ngrams
    if not words:
        return f"--terms {typed!r} has no word that is counted"
    if longest > 1 and not shortest <= len(words) <= longest:
        return f"--terms {typed!r} is read as {spelled[0]!r}, and terms have {shortest} to {longest} words"
    if ends := {words[0], words[-1]}.intersection(analyser.function_words):
        return f"--terms {typed!r} is not counted, since no phrase starts or ends with {min(ends)!r}"
    if spelled != [phrase.text.lower()]:
        reason = ", since terms are single words" if len(spelled) > 1 else ""
        return f"--terms {typed!r} is read as {listing(spelled)}{reason}"
    return None


def _literal(text: str) -> str:
    return "".join(each if each.isalnum() or each == " " else rf"\x{{{ord(each):x}}}" for each in text)
