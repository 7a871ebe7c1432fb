"""The analysing options, and the analyser that they make."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from termsift.analysis.analyser import Analyser
from termsift.analysis.characters import normalise
from termsift.analysis.encoder import Tokeniser
from termsift.analysis.patterns import compile_pattern
from termsift.errors import TermsiftError, cause_of, require_whole

LONGEST_NGRAM = 8


@dataclass(frozen=True)
class Analysing:
    """The options as a user gives them."""

    token_pattern: str | None = None
    min_length: int = 1
    stop_words: Any = None
    stem: str | None = None
    ngrams: int | str | tuple[int, int] = 1
    by_field: bool = False

    def analyser(self, text_fields: tuple[str, ...]) -> Analyser:
        require_whole("--min-length", self.min_length, 1)
        if self.token_pattern is not None:
            compile_pattern(self.token_pattern)
        analyser = Analyser(token_pattern=self.token_pattern)
        if self.stop_words is not None:
            analyser = replace(analyser, stop_words=_as_terms(_word_list(self.stop_words), analyser))
        if self.stem is not None:
            import Stemmer

            language = _language("--stem", self.stem, Stemmer.algorithms())
            analyser = replace(analyser, stem=language, stemmer_version=Stemmer.version())
        return replace(
            analyser,
            min_length=self.min_length,
            ngrams=_range(self.ngrams),
            fields=text_fields if self.by_field else (),
        )


def _range(ngrams: int | str | tuple[int, int]) -> tuple[int, int]:
    written = "-".join(map(str, ngrams)) if isinstance(ngrams, tuple | list) else str(ngrams)
    match = re.fullmatch(r"(?:(\d+)-)?(\d+)", written)
    if not match or not 1 <= int(match[1] or 1) <= int(match[2]) <= LONGEST_NGRAM:
        raise TermsiftError(
            f"--ngrams takes N for 1 to N words, or M-N, up to {LONGEST_NGRAM}; not {ngrams!r}"
        )
    return int(match[1] or 1), int(match[2])


def _language(flag: str, given: str, known: list[str]) -> str:
    from stop_words import LANGUAGE_MAPPING

    name: str = LANGUAGE_MAPPING.get(given.lower(), given.lower())
    if name not in known:
        raise TermsiftError(f"{flag} {given!r} is unknown; the languages are {', '.join(sorted(known))}")
    return name


def _word_list(given: Any) -> list[str]:
    if not isinstance(given, str | os.PathLike):
        return list(map(str, given))
    if isinstance(given, str) and given.isalpha() and not os.path.isfile(given):
        from stop_words import AVAILABLE_LANGUAGES, get_stop_words

        return list(get_stop_words(_language("--stop-words", given, AVAILABLE_LANGUAGES)))
    try:
        lines = Path(given).read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise TermsiftError(
            f"cannot read the stop words in {given}, which must be UTF-8: {cause_of(error)}"
        ) from None
    # Snowball's own lists put comments after a bar.
    return [word for line in lines for word in re.split(r"[\s,;]+", re.split(r"[#|]", line)[0]) if word]


def _as_terms(words: Iterable[str], plain: Analyser) -> tuple[str, ...]:
    """A text's `don't` is two tokens, so a list's `don't` must stop both."""
    tokenise, terms = Tokeniser(plain), set()
    for word in words:
        pieces = tokenise(word)
        terms.update(pieces if len(pieces) == 1 or re.search("['’]", word) else [normalise(word)])
    return tuple(sorted(terms))
