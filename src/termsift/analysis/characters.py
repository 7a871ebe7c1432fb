"""The default tokens. The kernel asks these functions once per character and once per spelling."""

import re
import unicodedata
from enum import IntEnum
from functools import cache

from termsift.analysis.analyser import VERSION

LONGEST_TOKEN = 255

UNSPACED_SCRIPTS = re.compile(
    "["
    "\u0e00-\u0eff"  # Thai, Lao
    "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f\U000116d0-\U000116ff"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3041-\u30ff\u31f0-\u31ff\uff66-\uff9f\U0001aff0-\U0001b16f"  # kana
    "\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"  # Han
    "\U00016fe3\U00020000-\U0003ffff"
    "]"
)
# Unicode files these as letters, but they are the half-width forms of two marks and stay with their kana.
HALF_WIDTH_VOICING = "\uff9e\uff9f"
# Soft hyphens, joiners, marks of direction, variation selectors and the like: the characters that Unicode says
# to ignore by default, less the zero-width space, which parts words.
INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
IS_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# After an emoji they choose its picture, and stay.
EMOJI = "\u2600-\u2bff\U0001f000-\U0001faff"
INVISIBLE_RUN = re.compile(f"[{INVISIBLE}](?<![{EMOJI}{INVISIBLE}].)[{INVISIBLE}]*")


class Kind(IntEnum):
    SEPARATOR = 0
    SPACED = 1
    UNSPACED = 2
    MARK = 3


def is_ignored(character: str, version: int) -> bool:
    return version > 1 and IS_INVISIBLE.match(character) is not None


def without_ignored(text: str, version: int) -> str:
    return text if version == 1 or text.isascii() else INVISIBLE_RUN.sub("", text)


def kind_of(character: str, version: int) -> Kind:
    category = unicodedata.category(character)[0]
    if category == "M" or character in HALF_WIDTH_VOICING or is_ignored(character, version):
        return Kind.MARK
    if category not in "LN":
        return Kind.SEPARATOR
    return Kind.UNSPACED if UNSPACED_SCRIPTS.match(character) else Kind.SPACED


@cache
def classify(version: int, first: int, last: int) -> bytes:
    return bytes(kind_of(chr(code), version) for code in range(first, last))


def normalise(text: str, version: int = VERSION) -> str:
    """Works on many spellings at once if newlines part them: nothing composes across one."""
    folded = unicodedata.normalize("NFKC", without_ignored(text, version)).casefold()
    if version > 1 and "\u0307" in folded:  # İ folds to an i and a second dot
        folded = re.sub("[iı]\u0307+", "i", folded)
    return unicodedata.normalize("NFKC", folded)
