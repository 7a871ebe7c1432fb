"""--terms and --hide: what a user types, as the terms that an analyser would make of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import UNSPACED_SCRIPTS, normal_form, readable
from termsift.analysis.encoder import Tokeniser
from termsift.arrays import Array, strings, to_numpy
from termsift.errors import listing

WILDCARD = "*"
STAND_IN = "qxjq"  # for a wildcard while a word is tokenised: letters that no word has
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
    several = texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    pieces = (piece for text in several for piece in str(text).split(","))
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
        return _terms_of({typed: each for typed, each in phrases.items() if " " not in each.text}, analyser)
    patterns = {
        f"{_literal(field)}(?:.* )?{words}(?: .*)?"
        for phrase in phrases.values()
        for field in phrase.fields
        for words in filter(None, (_literal(phrase.text), " ".join(phrase.patterns)))
    }
    return TermSet((), tuple(sorted(patterns)))


def _phrases(texts: Iterable[str], analyser: Analyser) -> dict[str, Phrase]:
    reader = _PhraseReader(analyser)
    return {typed: reader.read(typed) for typed in filter(None, map(str.strip, texts))}


class _PhraseReader:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser, of_words = analyser, replace(analyser.of_words, strip=())
        self._words = Tokeniser(of_words)
        self._tokens = Tokeniser(replace(of_words, stem=None, stop_words=(), stop_stems=(), min_length=1))

    def read(self, typed: str) -> Phrase:
        field, text = self._analyser.field_and_rest(typed)
        words: list[str] = []
        for place, piece in enumerate(re.split(r"(\S*\*\S*)", text)):
            for token in self._with_wildcards(piece) if place % 2 else [piece]:
                words += [token] if WILDCARD in token else self._words(token)
        fields = [field] if field else self._analyser.field_prefixes or [""]
        return Phrase(text, fields, words, list(map(self._pattern, words)))

    def _with_wildcards(self, piece: str) -> list[str]:
        """Its tokens, as if a wildcard were letters: e-mail* is e and mail*."""
        analyser = self._analyser
        if analyser.token_pattern or len(UNSPACED_SCRIPTS.findall(piece)) == 1:
            return [normal_form(piece.replace("I", "ı") if analyser.dotless_i else piece, analyser)]
        tokens = [
            each.replace(STAND_IN, WILDCARD) for each in self._tokens(piece.replace(WILDCARD, STAND_IN))
        ]
        return [each for each in tokens if each.strip(WILDCARD)] or tokens[:1]

    def _pattern(self, word: str) -> str:
        forms = [r"[^\x20]*".join(map(_literal, word.split(WILDCARD)))]
        # A stem may be shorter than what stands before the wildcard.
        if self._analyser.stem and word.endswith(WILDCARD) and word.count(WILDCARD) == 1:
            forms += map(_literal, self._words(word[:-1])[:1])
        return f"(?:{'|'.join(forms)})" if len(forms) > 1 else forms[0]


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
    if analyser.stem and phrase.is_wild:
        return f"--terms {typed!r} is matched against stems, which may end sooner than the words do"
    if UNSPACED_SCRIPTS.fullmatch(phrase.text) and not analyser.token_pattern:
        return f"--terms {typed!r} is found only where it stands alone; '*{phrase.text}*' finds every pair with it"
    if [phrase.text.lower()] not in (spelled, list(map(readable, spelled))):
        reason = ", since terms are single words" if len(spelled) > 1 else ""
        return f"--terms {typed!r} is read as {listing(spelled)}{reason}"
    return None


def _literal(text: str) -> str:
    return "".join(each if each.isalnum() or each == " " else rf"\x{{{ord(each):x}}}" for each in text)
