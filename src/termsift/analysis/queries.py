"""--terms: what a user types, as the terms that an analyser would make of it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import FIELD_SEPARATOR, Tokeniser
from termsift.errors import listing


class Query(NamedTuple):
    terms: tuple[str, ...]
    notes: list[str]  # how each phrase was read, unless as it was typed


def read_query(phrases: str | Iterable[str], analyser: Analyser) -> Query:
    """Each phrase is sought as it stands and as the analyser spells it. One text lists several by commas."""
    texts = [phrases] if isinstance(phrases, str) else map(str, phrases)
    typed = dict.fromkeys(piece.strip() for text in texts for piece in text.split(","))
    tokenise = Tokeniser(replace(analyser.of_words, strip=()))
    prefixes = [name + FIELD_SEPARATOR for name in analyser.fields]
    shortest, longest = analyser.ngrams
    terms, notes = set(typed), []
    for phrase in filter(None, typed):
        field = next((prefix for prefix in prefixes if phrase.startswith(prefix)), "")
        text = phrase.removeprefix(field)
        words = tokenise(text)
        spelled = words if longest == 1 else [" ".join(words)]
        terms.update(prefix + term for prefix in ([field] if field else prefixes or [""]) for term in spelled)
        if not words:
            notes.append(f"--terms {phrase!r} has no word that is counted")
        elif longest > 1 and not shortest <= len(words) <= longest:
            notes.append(
                f"--terms {phrase!r} is read as {spelled[0]!r}, and terms have {shortest} to {longest} words"
            )
        elif ends := {words[0], words[-1]}.intersection(analyser.function_words):
            notes.append(
                f"--terms {phrase!r} is not counted, since no phrase starts or ends with {min(ends)!r}"
            )
        elif spelled != [text.lower()]:
            reason = ", since terms are single words" if len(spelled) > 1 else ""
            notes.append(f"--terms {phrase!r} is read as {listing(spelled)}{reason}")
    return Query(tuple(sorted(terms)), notes)
