"""--token-pattern. One repeated character class runs in the kernel, and any other pattern in Python."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from termsift.analysis.characters import Kind
from termsift.arrays import Texts
from termsift.errors import TermsiftError

ONE_CLASS = re.compile(r"(\[\^?(?:\\.|[^\\\[\]])+\]|\\[wdS]|\\[pP]\{[^}]+\})(?:\+|\{([1-9]\d*),\})")
# The kernel parts tokens by newlines and pads them with zeros, and half a surrogate pair is not text.
NEVER_IN_TOKENS = re.compile("[\0\n\ud800-\udfff]")


@cache
def compile_pattern(pattern: str) -> Any:
    import regex

    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except regex.error as error:
        raise TermsiftError(f"--token-pattern {pattern!r} is not a regular expression: {error}") from None


class Pattern:
    def __init__(self, pattern: str) -> None:
        self._whole = compile_pattern(pattern)
        match = ONE_CLASS.fullmatch(pattern)
        in_kernel = match and not any(map(compile_pattern(match[1]).match, "\0\n"))
        self._character: Callable[[str], object] | None = (
            compile_pattern(match[1]).match if match and in_kernel else None
        )
        self.shortest = int(match[2] or 1) if match and in_kernel else 1

    def classify(self, first: int, last: int) -> bytes:
        def is_in(character: str) -> bool:
            return not NEVER_IN_TOKENS.match(character) and bool(
                self._character is None or self._character(character)
            )

        return bytes(Kind.SPACED if is_in(chr(code)) else Kind.SEPARATOR for code in range(first, last))

    def prepare(self, texts: Texts) -> Texts:
        """Leaves only the matches, a line each, unless the kernel finds them itself."""
        if self._character:
            return texts
        return Texts.of(
            "\n".join(NEVER_IN_TOKENS.sub(" ", match[0]) for match in self._whole.finditer(text))
            for text in texts.strings()
        )
