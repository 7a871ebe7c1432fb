"""Rules out texts that cannot have some terms, by a search that is far faster than finding their tokens.

Without stems, a term's ASCII letters stand in the text as they are, unless other characters were normalised to them.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.analyser import Analyser
from termsift.analysis.queries import TermSet
from termsift.arrays import Array, Texts, take, to_numpy

MOST_CLUES, SHORTEST_CLUE = 20, 3
# Beyond ASCII, these spaces, dashes and quotes become no letter and join none.
MAY_BECOME_LETTERS = r"[^\x00-\x7f\xa0\xab\xbb\x{2010}-\x{2026}]"
ESCAPE = re.compile(r"\\x(20|\{\w+\})")


def clues_to(terms: TermSet, analyser: Analyser) -> list[str]:
    """Letters that a text must have, in any case, to have one of the terms. It is empty if none are known."""
    if analyser.stem or analyser.dotless_i or analyser.fields:
        return []
    spelled = [*(term.lower() for term in terms.exact), *(ESCAPE.sub(" ", each) for each in terms.patterns)]
    clues = {max(re.findall("[a-z0-9]+", term), key=len, default="") for term in spelled}
    return (
        sorted(clues)
        if len(clues) <= MOST_CLUES and all(len(each) >= SHORTEST_CLUE for each in clues)
        else []
    )


def records_with(clues: Sequence[str], fields: Sequence[Texts]) -> Array:
    """The places of those that may have one."""
    found = np.full(fields[0].size, not clues)
    for texts in fields if clues else ():
        strings = texts.to_arrow()
        found |= to_numpy(pc.match_substring_regex(strings.view(pa.large_binary()), f"(?i){'|'.join(clues)}"))
        filled = np.flatnonzero(np.diff(texts.offsets))
        beyond_ascii = filled[
            np.maximum.reduceat(texts.data[: texts.offsets[-1]], texts.offsets[filled]) > 127
        ]
        if len(others := beyond_ascii[~found[beyond_ascii]]):
            found[others] = to_numpy(pc.match_substring_regex(take(strings, others), MAY_BECOME_LETTERS))
    return np.flatnonzero(found)
