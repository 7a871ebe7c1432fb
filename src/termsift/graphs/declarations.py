"""What the comments at the top of a file say about its graph."""

import re
from dataclasses import dataclass

from termsift.errors import TermsiftError

KONECT = re.compile(r"%\s*(sym|asym|bip)(?:\s+(\w+))?\s*", re.IGNORECASE)
MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket\b", re.IGNORECASE)
SPARSE_MATRIX = re.compile(r"\s+matrix\s+coordinate\s+(real|double|integer|pattern)\s+(general|symmetric)")
DENIAL = r"\W*(false|no|0)\b"


@dataclass(frozen=True)
class Declaration:
    undirected: bool | None = False  # None if the comments leave it in doubt
    bipartite: bool = False  # sources and targets are numbered apart
    weight: int | None = None  # the column in which the format keeps weights
    format: str | None = None  # konect or matrix; either says what its columns are


def read_declaration(comments: list[str], name: str) -> Declaration:
    for comment in comments:
        if banner := MATRIX_MARKET.match(comment):
            if not (kind := SPARSE_MATRIX.match(comment.lower(), banner.end())):
                raise TermsiftError(
                    f"{name} is a dense, complex or skew Matrix Market file; in Python, "
                    "pass scipy.sparse.coo_array(abs(scipy.io.mmread(path))) to termsift.pagerank"
                )
            return Declaration(kind[2] == "symmetric", False, None if kind[1] == "pattern" else 2, "matrix")
        if konect := KONECT.fullmatch(comment.lower()):
            weight = None if konect[2] in (None, "unweighted") else 2
            return Declaration(konect[1] != "asym", konect[1] == "bip", weight, "konect")
    said = {says_undirected(comment) for comment in comments if mentions_direction(comment)}
    return Declaration(None if len(said) > 1 else next(iter(said), False))


def mentions_direction(comment: str) -> bool:
    return bool(KONECT.fullmatch(comment) or re.search(r"(?i)\b(un)?directed\b", comment))


def says_undirected(comment: str) -> bool | None:
    """For a comment that mentions a direction. None if it is not plain which it declares."""
    comment = comment.lower()
    if konect := KONECT.fullmatch(comment):
        return konect[1] != "asym"
    if denied := re.search(rf"\b(un)?directed{DENIAL}", comment):
        return not denied[1]
    if opening := re.match(r"\W*(un)?directed\b", comment):
        return bool(opening[1])
    prefixes = set(re.findall(r"\b(un)?directed\b", comment))
    if re.search(r"\b(not|non|never)\b|n't", comment) or len(prefixes) > 1:
        return None
    if prefixes == {"un"} and re.search(r"\b(from|converted|originally|was)\b", comment):
        return None
    return prefixes == {"un"}
