r"""Users' patterns for RE2, which Arrow runs without the interpreter lock and in linear time.

The two dialects mean different things by `\w` or by letter case. So each character or class of a pattern is
spelled out as the code points that the regex module matches with it.
"""

import re
import sys
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts, strings

# Arrow compiles the pattern for each call, which takes longer than Python needs for fewer bytes than this.
LEAST_BYTES = 1 << 15

PIECE = re.compile(
    r"""(?P<characters> \[\^?(?:\\.|[^\\\[\]])+\] | \\[pP](?:\{[^}]+\}|\w) | \\x\w{2} | \\u\w{4} | \\U\w{8}
          | \\[wWdDsStnrfv] | \\\W | [^\\\[\](){}|*+?^$] )
      | (?P<opening> \((?:\?:)?(?![?*]) ) | (?P<closing> \) ) | (?P<either> \| ) | (?P<anchor> [$^] )
      | (?P<repeat> (?:[*+?]|\{\d+(?:,\d*)?\})\??(?![*+?{]) )
      | (?P<other> . )""",
    re.VERBOSE | re.DOTALL,
)

Ranges = tuple[tuple[int, int], ...]


class Translation(NamedTuple):
    source: str
    alphabet: Ranges  # the code points that a match may have, which may overlap

    def takes(self, code: int) -> bool:
        return any(start <= code < end for start, end in self.alphabet)


def replace_matches(texts: Texts, source: str, replacement: bytes) -> Texts:
    return Texts.from_arrow(pc.replace_substring_regex(texts.to_arrow(), source, replacement))


@cache
def translated(pattern: str, flags: int) -> Translation | None:
    """None for what RE2 lacks or does otherwise: looking around, references, flags and empty matches."""
    import regex

    pattern = pattern.removeprefix("(?u)")
    pieces, openings = [], []
    alphabet: Ranges = ()
    for piece in PIECE.finditer(pattern):
        if piece["characters"]:
            ranges = _code_points(piece[0], flags)
            alphabet += ranges
            pieces.append(spelled_class(ranges))
        elif piece["other"] or (piece["anchor"] and not flags & regex.MULTILINE):
            return None
        else:
            pieces.append("(?:" if piece["opening"] else piece[0])
        if piece["opening"]:
            openings.append(piece.start())
        elif piece["closing"] and regex.match(pattern[openings.pop() : piece.end()], "", flags):
            return None
    source = f"(?m:{''.join(pieces)})"
    return None if regex.match(pattern, "", flags) or not compiles(source) else Translation(source, alphabet)


def compiles(source: str) -> bool:
    """RE2 refuses a pattern that is too large."""
    try:
        pc.match_substring_regex(strings([""]), source)
    except pa.ArrowInvalid:
        return False
    return True


def spelled_class(ranges: Ranges) -> str:
    return "[" + "".join(rf"\x{{{start:x}}}-\x{{{end - 1:x}}}" for start, end in ranges) + "]"


@cache
def _code_points(characters: str, flags: int) -> Ranges:
    import regex

    every = np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return tuple(match.span() for match in regex.finditer(f"{characters}+", every, flags))
