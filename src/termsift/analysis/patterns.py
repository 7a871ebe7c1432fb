"""--token-pattern. One repeated character class runs in the kernel, and any other pattern in Python."""

import re
from collections.abc import Callable
from functools import cache

from termsift.analysis.characters import Kind, is_ignored, without_ignored
from termsift.arrays import Texts
from termsift.expressions import Expression

ONE_CLASS = re.compile(r"(\[\^?(?:\\.|[^\\\[\]])+\]|\\[wdS]|\\[pP]\{[^}]+\})(?:\+|\{([1-9]\d*),\})")
# The kernel parts tokens by newlines and pads them with zeros, and half a surrogate pair is not text.
NEVER_IN_TOKENS = re.compile("[\0\n\ud800-\udfff]")


@cache
def compile_pattern(pattern: str) -> Expression:
    return Expression("--token-pattern", pattern, any_case=True)


class Pattern:
    def __init__(self, pattern: str, version: int) -> None:
        self._whole, self._version = compile_pattern(pattern), version
        self._character: Callable[[str], object] | None = None
        self.shortest = 1
        if one_class := ONE_CLASS.fullmatch(pattern):
            character = compile_pattern(one_class[1]).compiled.match
            if not any(map(character, "\0\n")):
                self._character, self.shortest = character, int(one_class[2] or 1)

    def classify(self, first: int, last: int) -> bytes:
        return bytes(self._kind_of(chr(code)) for code in range(first, last))

    def _kind_of(self, character: str) -> Kind:
        if is_ignored(character, self._version):
            return Kind.MARK
        is_in = self._character is None or self._character(character)
        return Kind.SPACED if is_in and not NEVER_IN_TOKENS.match(character) else Kind.SEPARATOR

    def prepare(self, texts: Texts) -> Texts:
        """Leaves only the matches, a line each, unless the kernel finds them itself."""
        return texts if self._character else Texts.of(map(self._matches_in, texts.strings()))

    def _matches_in(self, text: str) -> str:
        matches = self._whole.matches(without_ignored(text, self._version))
        return "\n".join(NEVER_IN_TOKENS.sub(" ", match[0]) for match in matches)
