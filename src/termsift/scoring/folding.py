"""--phrases: rows that tell of the same documents become one.

Two rows are linked if one's phrase lies within the other's, and the longer has most of the shorter's documents. Rows
that links connect, such as the overlapping pieces of one sentence, are folded into one of them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from termsift.analysis.analyser import Analyser
from termsift.arrays import Array, places_by_bucket, strings, take
from termsift.scoring.pairs import ScoredPairs

MOST = 0.75
# So many rows of a class are folded at first, and then ever more until enough are left.
LEAST_DEPTH, DEPTH_PER_ROW, DEEPER = 200, 10, 4

# Gives the best pairs of some classes, or of all, down to a depth. Beside them are each row's documents on its own
# side, negative where it speaks against the class.
Candidates = Callable[[Sequence[int] | None, int | None], tuple[ScoredPairs, Array]]


def first_depth(top_k: int) -> int:
    return max(LEAST_DEPTH, DEPTH_PER_ROW * top_k)


def folded(candidates: Candidates, top_k: int | None, analyser: Analyser) -> ScoredPairs:
    """In order."""
    depth = top_k and first_depth(top_k)
    unfinished: list[int] | None = None
    found: list[tuple[ScoredPairs, list[str]]] = []
    while unfinished is None or unfinished:
        (pairs, documents), unfinished = candidates(unfinished, depth), []
        terms = take(pairs.terms, pairs.rows["term"]).to_pylist()
        kept, covers = [], []
        for label, rows in enumerate(places_by_bucket(pairs.rows["class"], 1)):
            own = [terms[row] for row in rows.tolist()]
            folds = _folds(own, documents[rows].tolist(), analyser)
            if top_k and len(folds) < top_k and len(rows) == depth:
                unfinished.append(label)
                continue
            # Of equal scores, which a small class has many of, a longer phrase says more.
            strength = np.abs(pairs.rows["score"][rows]).tolist()
            folds.sort(key=lambda fold: (-strength[fold[0]], -own[fold[0]].count(" "), fold[0]))
            for shown, others in folds[:top_k]:
                kept.append(rows[shown])
                covers.append(", ".join(own[place] for place in others))
        found.append((_a_term_for_each_row(pairs, np.array(kept, np.int64)), covers))
        depth = depth and depth * DEEPER
    covers = [text for _, own in found for text in own]
    pairs = replace(ScoredPairs.join([pairs for pairs, _ in found]), covers=strings(covers))
    return pairs.subset(np.argsort(pairs.rows["class"], kind="stable"))


def _a_term_for_each_row(pairs: ScoredPairs, chosen: Array) -> ScoredPairs:
    """A phrase may cover other phrases in one class than in the next."""
    rows = pairs.rows[chosen]
    terms, rows["term"] = rows["term"].copy(), np.arange(len(rows))
    return ScoredPairs(take(pairs.terms, terms), rows, pairs.spellings and take(pairs.spellings, terms))


def _folds(terms: list[str], documents: list[int], analyser: Analyser) -> list[tuple[int, list[int]]]:
    """The places of each row that is shown, and of those that it covers.

    It is the longest that has most of the documents of the highest, or that the highest has most of.
    """
    place_of, highest = {term: place for place, term in enumerate(terms)}, list(range(len(terms)))

    def highest_linked(place: int) -> int:
        while highest[place] != place:
            highest[place] = highest[highest[place]]
            place = highest[place]
        return place

    for place, term in enumerate(terms):
        for inner in map(place_of.get, _phrases_within(term, analyser)):
            if inner is not None and _are_close(documents[place], documents[inner]):
                higher, lower = sorted((highest_linked(place), highest_linked(inner)))
                highest[lower] = higher
    members: dict[int, list[int]] = {}
    for place in range(len(terms)):
        members.setdefault(highest_linked(place), []).append(place)
    folds = []
    for first, places in members.items():
        close = (place for place in places if _are_close(documents[place], documents[first]))
        shown = max(close, key=lambda place: terms[place].count(" "))
        folds.append((shown, [place for place in places if place != shown]))
    return folds


def _are_close(one: int, other: int) -> bool:
    return one * other >= 0 and min(abs(one), abs(other)) >= MOST * max(abs(one), abs(other))


def _phrases_within(term: str, analyser: Analyser) -> Iterator[str]:
    prefix, phrase = analyser.field_and_rest(term)
    words = phrase.split(" ")
    for length in range(1, len(words)):
        yield from (
            prefix + " ".join(words[start : start + length]) for start in range(len(words) - length + 1)
        )
