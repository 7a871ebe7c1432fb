"""--strip: what is taken out of a text before its words are found."""

from collections.abc import Sequence
from functools import cache

from termsift.analysis.re2 import LEAST_BYTES, replace_matches, translated
from termsift.arrays import Texts
from termsift.expressions import Expression
from termsift.reading.html import visible_texts

# These are written for RE2. An address ends at a script without spaces, where the text may run on at once.
_IN_URL = r"[!#-;=?-~\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}]"
_URL = rf"(?i:\b(?:(?:https?|ftp)://|www\.|mailto:)){_IN_URL}+"
_MAILBOX = r"[\w\p{Latin}.+%-]+@[\w\p{Latin}-]+(?:\.[\w-]+)+"

_VALUE = r":.*(?:\n[ \t]+\S.*)*(?:\n|\z)"
_FIELDS = rf"(?:[!-9;-~]+{_VALUE})*"
_KNOWN_FIELD = rf"(?i:from|to|subject|received|message-id|newsgroups){_VALUE}"
_HEADER = rf"\A[\s\x{{feff}}]*(?:From \S.*\n)?{_FIELDS}{_KNOWN_FIELD}{_FIELDS}"
# Initials may stand before the mark. A line that also ends in a bar is a row of a table.
_QUOTE = r"^[ \t]*(?:(?:[A-Za-z]{0,3}>|[|:]>|: ).*|\| .*[^|\s][ \t\r]*$)"
_ATTRIBUTION = r"^(?:In article <.*|.*(?:writes|wrote|schrieb|écrit|escribió) ?:[ \t\r]*$)"
# More lines than these after the dashes are a further part of the text.
_SIGNATURE = r"^-- ?\r?$(?:\n.*){0,20}\s*\z"
_ORIGINAL = r"^-+ ?Original Message ?-+(?s:.*)"

BUILT_IN = {
    "urls": f"{_URL}|{_MAILBOX}",
    "email": f"(?m){_HEADER}|{_SIGNATURE}|{_ORIGINAL}|{_QUOTE}|{_ATTRIBUTION}",
}


@cache
def compile_strip(pattern: str) -> Expression:
    return Expression("--strip", pattern, by_lines=True)


def stripped(texts: Texts, steps: Sequence[str]) -> Texts:
    """A space takes the place of what goes, so that the words around it stay apart."""
    for step in steps:
        if step == "html":
            texts = visible_texts(texts)
        elif step in BUILT_IN:
            texts = replace_matches(texts, BUILT_IN[step], b" ")
        else:
            texts = _without_matches(texts, compile_strip(step))
    return texts


def _without_matches(texts: Texts, expression: Expression) -> Texts:
    compiled = expression.compiled
    if len(texts.data) >= LEAST_BYTES and (translation := translated(compiled.pattern, compiled.flags)):
        return replace_matches(texts, translation.source, b" ")
    return Texts.of(expression.replaced(text, " ") for text in texts.strings())
