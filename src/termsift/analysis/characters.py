"""The default tokens. The kernel asks these functions once per character and once per spelling."""

import re
import unicodedata
from enum import IntEnum
from functools import cache

LONGEST_TOKEN = 255

UNSPACED_SCRIPTS = re.compile(
    "["
    "\u0e00-\u0eff"  # Thai, Lao
    "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f\U0001aff0-\U0001b16f"  # kana
    "\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"  # Han
    "\U00016fe3\U00020000-\U0003ffff"
    "]"
)
# Unicode files these as letters, but they are the half-width forms of two marks and stay with their kana.
HALF_WIDTH_VOICING = "\uff9e\uff9f"


class Kind(IntEnum):
    SEPARATOR = 0
    SPACED = 1
    UNSPACED = 2
    MARK = 3


def kind_of(character: str) -> Kind:
    category = unicodedata.category(character)[0]
    if category == "M" or character in HALF_WIDTH_VOICING:
        return Kind.MARK
    if category not in "LN":
        return Kind.SEPARATOR
    return Kind.UNSPACED if UNSPACED_SCRIPTS.match(character) else Kind.SPACED


@cache
def classify(first: int, last: int) -> bytes:
    return bytes(kind_of(chr(code)) for code in range(first, last))


def normalise(text: str) -> str:
    """Works on many spellings at once if newlines part them: nothing composes across one."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
