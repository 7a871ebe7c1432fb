"""Ids are exact text. These checks find one node that is spelled in two ways, and so would be two."""

import re
import unicodedata
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts, strings
from termsift.errors import TermsiftError

# What R, pandas, databases and spreadsheets write for no value. All have the letter n.
MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N", "inf", "Inf")
FLOAT = re.compile(r"\d+\.0|\d(\.\d{1,17})?[eE]\+\d\d?")
INVISIBLE = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None})
# Combining accents, the parts of Hangul and kana, and the characters above.
DECOMPOSED = r"[\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}\x{a0}\x{200b}\x{feff}]"


def plain_spelling(node: str) -> str:
    """With composed accents, ordinary spaces, and whole numbers as digits."""
    if FLOAT.fullmatch(node) and float(node).is_integer():
        return node[:-2] if node.endswith(".0") else str(int(float(node)))
    return node if node.isascii() else unicodedata.normalize("NFC", node).translate(INVISIBLE).strip(" ")


def other_spellings(node: str) -> set[str]:
    return {plain_spelling(node), unicodedata.normalize("NFD", node)} - {node}


def two_spellings(one: str, other: str) -> str:
    return f"the ids {one!a:.60} and {other!a:.60} are one id in two spellings; write them alike"


def refuse_two_spellings(ids: Collection[str], name: str) -> None:
    for node in _beyond_digits(ids):
        if (plain := plain_spelling(node)) != node and plain in ids:
            raise TermsiftError(f"{name}: {two_spellings(plain, node)}")


def refuse_invisible_differences(nodes: pa.Array) -> None:
    """For all nodes of a graph, of which few reach Python."""
    if nodes.type != pa.large_string() or Texts.from_arrow(nodes).data.max(initial=0) < 128:
        return
    if odd := nodes.filter(pc.match_substring_regex(nodes, DECOMPOSED)).to_pylist():
        plain = nodes.filter(pc.is_in(nodes, strings(map(plain_spelling, odd)))).to_pylist()
        refuse_two_spellings({*odd, *plain}, "the graph")


def look_alikes(ids: Collection[str]) -> str:
    """Two ids that differ only in letter case, width or a final stop, and so may or may not be one node."""
    seen: dict[str, str] = {}
    for node in sorted(ids) if _beyond_digits(ids) else ():
        key = unicodedata.normalize("NFKC", node).casefold().removesuffix(".")
        if seen.setdefault(key, node) != node:
            return f"{seen[key]!r:.60} and {node!r:.60}"
    return ""


def _beyond_digits(ids: Collection[str]) -> list[str]:
    """Plain digits have one spelling, and most graphs have no other ids."""
    return sorted(node for node in ids if not (node.isdigit() and node.isascii()))


def has_missing(ids: Texts) -> bool:
    return bool(pc.any(pc.is_in(ids.to_arrow(), strings(MISSING))).as_py())
