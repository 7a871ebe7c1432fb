"""The default tokens. The kernel asks these functions once per character and once per spelling."""

import re
import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np

from termsift.analysis.analyser import VERSION, Analyser
from termsift.arrays import Array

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
# The marks that Latin, Greek and Cyrillic letters take, Hebrew's points, Arabic's vowel signs and its tatweel.
# Й and Ї are letters of their own.
ACCENT = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed\u08d3-\u08ff]"
    "(?<![иу]\u0306)(?<!і\u0308)"
)
SPLIT_NEGATION = re.compile(
    r"\b((?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)n) t\b"
)
# Unicode does not take these apart.
STROKED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ŧ": "t"}


class Kind(IntEnum):
    SEPARATOR = 0
    SPACED = 1
    UNSPACED = 2
    MARK = 3
    # Only social tokens have the others.
    SIGIL = 4
    UNDERSCORE = 5
    APOSTROPHE = 6
    EMOJI = 7
    FLAG_HALF = 8


SOCIAL_SIGNS = {
    **dict.fromkeys("#@＃＠", Kind.SIGIL),
    **dict.fromkeys("'’", Kind.APOSTROPHE),
    "_": Kind.UNDERSCORE,
    **dict.fromkeys(map(chr, range(0x1F3FB, 0x1F400)), Kind.MARK),  # skin tones
    **dict.fromkeys(map(chr, range(0x1F1E6, 0x1F200)), Kind.FLAG_HALF),
}
# Signs before U+231A, such as © and the arrows, are seldom meant as pictures.
PICTOGRAPH = r"[\p{Extended_Pictographic}--[\0-\u2319\u3030\u303d]]"


def is_ignored(character: str, version: int) -> bool:
    return version > 1 and IS_INVISIBLE.match(character) is not None


def without_ignored(text: str, version: int) -> str:
    return text if version == 1 or text.isascii() else INVISIBLE_RUN.sub("", text)


def kept_characters(text: str, version: int) -> Array:
    """The places in the text of the characters that `without_ignored` keeps, and of its end."""
    runs = () if version == 1 or text.isascii() else INVISIBLE_RUN.finditer(text)
    return np.delete(np.arange(len(text) + 1), [place for run in runs for place in range(*run.span())])


def kind_of(character: str, version: int) -> Kind:
    category = unicodedata.category(character)[0]
    if category == "M" or character in HALF_WIDTH_VOICING or is_ignored(character, version):
        return Kind.MARK
    if category not in "LN":
        return Kind.SEPARATOR
    return Kind.UNSPACED if UNSPACED_SCRIPTS.match(character) else Kind.SPACED


def social_kind_of(character: str, version: int) -> Kind:
    import regex  # late, as most runs need it not

    if (kind := SOCIAL_SIGNS.get(character) or kind_of(character, version)) != Kind.SEPARATOR:
        return kind
    return Kind.EMOJI if regex.match(PICTOGRAPH, character, regex.V1) else kind


@cache
def classify(version: int, tokens: str, first: int, last: int) -> bytes:
    judge = social_kind_of if tokens == "social" else kind_of
    return bytes(judge(chr(code), version) for code in range(first, last))


def normalise(text: str, version: int = VERSION) -> str:
    """Works on many spellings at once if newlines part them: nothing composes across one."""
    folded = unicodedata.normalize("NFKC", without_ignored(text, version)).casefold()
    if version > 1 and "\u0307" in folded:  # İ folds to an i and a second dot
        folded = re.sub("[iı]\u0307+", "i", folded)
    return unicodedata.normalize("NFKC", folded)


def readable(term: str) -> str:
    """An n-gram as it was written, where its tokens hide that: 阿森 森纳 is 阿森纳, and don t is don't."""
    term = SPLIT_NEGATION.sub(r"\1't", term)
    return term if term.isascii() else re.sub(f"({UNSPACED_SCRIPTS.pattern}) \\1", r"\1", term)


def without_accents(text: str) -> str:
    bare = ACCENT.sub("", unicodedata.normalize("NFD", text))
    for stroked, plain in STROKED.items():
        bare = bare.replace(stroked, plain)
    return unicodedata.normalize("NFC", bare)


def normal_form(text: str, analyser: Analyser) -> str:
    """As `normalise`, with what the analyser's options add."""
    text = normalise(text, analyser.version)
    if (
        analyser.tokens == "social"
    ):  # keyboards differ in the apostrophe, and in asking for an emoji's picture
        text = text.replace("’", "'").replace("\ufe0f", "").replace("\ufe0e", "")
    return without_accents(text) if analyser.fold_accents else text
