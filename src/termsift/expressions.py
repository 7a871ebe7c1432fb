"""Users' regular expressions, which must neither hang a run nor keep Ctrl-C from it."""

from typing import Any

from termsift.errors import TermsiftError

LEAST_SECONDS = 2.0
SECONDS_PER_CHARACTER = 2e-5


class Expression:
    """`flag` is the option that gave the pattern."""

    def __init__(self, flag: str, pattern: str, any_case: bool = False, by_lines: bool = False) -> None:
        import regex  # late, as most runs have no pattern

        self._name = f"{flag} {pattern!r}"
        flags = (regex.IGNORECASE if any_case else 0) | (regex.MULTILINE if by_lines else 0)
        try:
            self.compiled: Any = regex.compile(pattern, flags)
        except regex.error as error:
            raise TermsiftError(f"{self._name} is not a regular expression: {error}") from None

    def search(self, text: str) -> Any:
        try:
            return self.compiled.search(text, timeout=_seconds_for(text))
        except TimeoutError:
            raise self._too_slow(text) from None

    def matches(self, text: str) -> list[Any]:
        try:
            return list(self.compiled.finditer(text, timeout=_seconds_for(text)))
        except TimeoutError:
            raise self._too_slow(text) from None

    def replaced(self, text: str, replacement: str) -> str:
        try:
            return str(self.compiled.sub(replacement, text, timeout=_seconds_for(text)))
        except TimeoutError:
            raise self._too_slow(text) from None

    def extract(self, text: str) -> str | None:
        """The first match, or its first group."""
        match = self.search(text)
        return match[min(1, self.compiled.groups)] if match else None

    def _too_slow(self, text: str) -> TermsiftError:
        return TermsiftError(
            f"{self._name} takes too long on {text[:40]!r}; avoid a repeat within a repeat, as in (\\w+\\s?)*"
        )


def _seconds_for(text: str) -> float:
    return LEAST_SECONDS + SECONDS_PER_CHARACTER * len(text)
