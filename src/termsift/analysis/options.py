"""The analysing options, and the analyser that they make."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from termsift.analysis.analyser import VERSION, Analyser
from termsift.analysis.characters import normal_form
from termsift.analysis.encoder import Tokeniser
from termsift.analysis.function_words import function_words_of
from termsift.analysis.languages import language_of, stemmer_for
from termsift.analysis.patterns import compile_pattern
from termsift.analysis.stop_lists import StopLists
from termsift.analysis.stripping import BUILT_IN, compile_strip
from termsift.errors import TermsiftError, listing
from termsift.options.declaring import defaults_of
from termsift.options.shared import AnalysingOptions

DEFAULTS = defaults_of(AnalysingOptions)
LONGEST_NGRAM, LONGEST_PHRASE = 8, 5


@dataclass(frozen=True)
class Analysing:
    """The options as a user gives them."""

    strip: str | Sequence[str] | None = None
    tokens: str = DEFAULTS["tokens"]
    token_pattern: str | None = None
    fold_accents: bool = False
    min_length: int = DEFAULTS["min_length"]
    stop_words: Any = None
    stem: str | None = None
    ngrams: int | str | tuple[int, int] = DEFAULTS["ngrams"]
    phrases: bool = False
    by_field: bool = False

    @cached_property
    def stop_lists(self) -> StopLists:
        return StopLists.of(self.stop_words)

    @cached_property
    def _own_stop_words(self) -> list[str]:
        return self.stop_lists.own_entries()

    def analyser(self, text_fields: tuple[str, ...], version: int = VERSION) -> Analyser:
        """An earlier `version` serves to compare the options with those that were stored."""
        plain = self._plain(version)
        analyser = replace(
            plain,
            strip=_steps(self.strip),
            min_length=self.min_length,
            ngrams=_range(self.ngrams),
            fields=text_fields if self.by_field else (),
        )
        if self.phrases:
            named = [self._stem_language] if self._stem_language else self.stop_lists.languages
            function_words, negations = function_words_of(named)
            ngrams = (1, LONGEST_PHRASE) if self.ngrams == DEFAULTS["ngrams"] else analyser.ngrams
            analyser = replace(analyser, ngrams=ngrams, function_words=function_words, negations=negations)
        own = _as_words(self._own_stop_words, plain)
        if self.stop_words is not None:
            words = own | _as_words(self.stop_lists.of_languages(), plain)
            analyser = replace(analyser, stop_words=tuple(sorted(words)))
        if self._stem_language:
            import Stemmer

            # A user's entry is often a stem from a result. A language's list keeps to its words, since
            # French `ton` is also the stem of `tonne`.
            stemmer = stemmer_for(self._stem_language, Stemmer.version())
            unfolded = _as_words(self._own_stop_words, replace(plain, fold_accents=False))
            stems = (
                own | {normal_form(stem, plain) for stem in stemmer.stemWords(unfolded)}
                if version > 1
                else set()
            )
            analyser = replace(
                analyser,
                stop_stems=tuple(sorted(stems)),
                stem=self._stem_language,
                stemmer_version=Stemmer.version(),
            )
        return analyser

    def notes(self) -> list[str]:
        """Names the user's stop words that are no words to the analyser."""
        if not self._own_stop_words:
            return []
        tokenise = Tokeniser(self._plain(VERSION))
        idle = [entry for entry in dict.fromkeys(self._own_stop_words) if not _stopped_by(entry, tokenise)]
        return (
            [f"these stop words match nothing, as they are not one word each: {listing(idle, 10)}"]
            if idle
            else []
        )

    @cached_property
    def _stem_language(self) -> str | None:
        if self.stem is None:
            return None
        import Stemmer

        return language_of("--stem", self.stem, Stemmer.algorithms())

    def _plain(self, version: int) -> Analyser:
        """Finds and normalises words, and drops none."""
        if self.token_pattern is not None:
            compile_pattern(self.token_pattern)
            if self.tokens != DEFAULTS["tokens"]:
                raise TermsiftError("--tokens and --token-pattern both say what a word is; give one")
        turkish = "turkish" in (self._stem_language, *self.stop_lists.languages)
        return Analyser(
            version,
            tokens=self.tokens,
            token_pattern=self.token_pattern,
            fold_accents=self.fold_accents,
            dotless_i=turkish and version > 1,
        )


def _steps(strip: str | Sequence[str] | None) -> tuple[str, ...]:
    steps = tuple([strip] if isinstance(strip, str) else strip or ())
    for step in set(steps) - {"html", *BUILT_IN}:
        # Taken for a pattern, a slip would strip nothing and say nothing.
        if re.fullmatch(
            r"html?|xml|tags|urls?|links|e?-?mails?|(html|urls|email)(, ?\w+)+", step, re.IGNORECASE
        ):
            raise TermsiftError(
                f"--strip takes html, urls or email, one at a time, not {step!r}; as a pattern, write '(?:{step})'"
            )
        compile_strip(step)
    return steps


def _range(ngrams: int | str | tuple[int, int]) -> tuple[int, int]:
    written = "-".join(map(str, ngrams)) if isinstance(ngrams, tuple | list) else str(ngrams)
    match = re.fullmatch(r"(?:(\d+)-)?(\d+)", written)
    if not match or not 1 <= int(match[1] or 1) <= int(match[2]) <= LONGEST_NGRAM:
        raise TermsiftError(
            f"--ngrams takes N for 1 to N words, or M-N, up to {LONGEST_NGRAM}; not {ngrams!r}"
        )
    return int(match[1] or 1), int(match[2])


def _stopped_by(entry: str, tokenise: Tokeniser) -> list[str]:
    """A text's `don't` is two tokens, so a list's `don't` must stop both."""
    pieces = tokenise(entry)
    return pieces if len(pieces) == 1 or re.fullmatch(r"\S*['’]\S*", entry) else []


def _as_words(entries: Iterable[str], plain: Analyser) -> set[str]:
    tokenise = Tokeniser(plain)
    return {word for entry in entries for word in _stopped_by(entry, tokenise) or [normal_form(entry, plain)]}
