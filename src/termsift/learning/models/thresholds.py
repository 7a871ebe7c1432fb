"""Where each class's scores are cut, when a document may have any number of classes."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termsift.arrays import Array
from termsift.learning.models.solvers import Solver

FOLDS = 4
# Beyond so many pairs of document and class, one fold is enough for the shared cuts, and the others would take long.
MOST_PAIRS = 1 << 27
SCORES_AT_ONCE = 1 << 24
# A good cut takes at most about so many documents for each true one, and a few more.
KEPT_PER_MEMBER, MORE_KEPT = 10, 100
HOPELESS_F1, LEAST_LIFT = 0.1, 1.5
# Small classes get lower scores, so a cut is shared only among classes of about one size.
SIZE_BANDS = (8, 32, 128)
# A class with this many documents trusts its own best cut as much as the shared one.
DOCUMENTS_FOR_EVEN_TRUST = 10

Cost = tuple[float, float] | None


class HeldOut(NamedTuple):
    """A class's highest scores among documents that its model did not see, and whether each is truly a member."""

    scores: Array
    truth: Array
    members: int  # with those that scored lower
    documents: int

    @classmethod
    def join(cls, classes: list["HeldOut"]) -> "HeldOut":
        scores, truth, members, documents = zip(*classes, strict=True)
        return cls(np.concatenate(scores), np.concatenate(truth), sum(members), sum(documents))


def cross_validated(
    solver: Solver,
    features_without: Callable[[Array], Any],
    texts: Array,
    members: Any,
    own_terms: list[Array] | None,
    cost: Cost,
) -> Iterator[HeldOut]:
    """For each class. They are fitted some at a time, since the scores of all may not fit in memory."""
    (documents, classes), members = members.shape, sparse.csc_matrix(members)
    fold = texts % FOLDS
    folds = [
        fold == number for number in range(min(FOLDS if documents * classes <= MOST_PAIRS else 1, documents))
    ]
    held = np.concatenate([np.flatnonzero(each) for each in folds])
    step = max(1, SCORES_AT_ONCE // len(held))
    reach = KEPT_PER_MEMBER * max(1, cost[1] / cost[0] if cost else 1)
    for own in (slice(first, first + step) for first in range(0, classes, step)):
        some, terms = members[:, own].tocsr(), own_terms and own_terms[own]
        blocks = []
        for each in folds:
            features = features_without(np.flatnonzero(each))
            scorer = solver.fit(features[~each], some[~each], terms)
            blocks.append(np.ascontiguousarray(scorer.scores(features[each]).T, np.float32))
        scores = np.concatenate(blocks, axis=1)
        for row, truth in zip(scores, some[held].T.astype(bool).toarray(order="C"), strict=True):
            size = np.count_nonzero(truth)
            most = min(len(row), int(reach * size) + MORE_KEPT)
            kept = np.argpartition(row, -most)[-most:]
            yield HeldOut(row[kept].astype(float), truth[kept], int(size), len(row))


def tuned_thresholds(held_out: list[HeldOut], sizes: Array, cost: Cost) -> Array:
    """`sizes` are the classes' training documents."""
    shared, bands = np.zeros(len(sizes)), np.searchsorted(SIZE_BANDS, sizes)
    seen = np.array([each.members for each in held_out])
    for band in (bands == number for number in np.unique(bands)):
        has_too_few = seen[band & (sizes > 1)].sum() < DOCUMENTS_FOR_EVEN_TRUST
        pool = np.arange(len(sizes)) if has_too_few else np.flatnonzero(band)
        shared[band] = best_cut(HeldOut.join([held_out[index] for index in pool]), cost)
    trust = np.where(seen >= FOLDS, seen / (seen + DOCUMENTS_FOR_EVEN_TRUST), 0)
    own = [best_cut(each, cost) if share else 0 for each, share in zip(held_out, trust, strict=True)]
    return np.asarray(trust * own + (1 - trust) * shared)


def best_cut(held_out: HeldOut, cost: Cost) -> float:
    """The threshold with the best F1, or the least cost of false positives and false negatives."""
    order = np.argsort(-held_out.scores)
    ranked = held_out.scores[order]
    # A cut can fall only between different scores, or outside them all.
    taken = np.concatenate([[0], np.flatnonzero(ranked[1:] < ranked[:-1]) + 1, [len(ranked)]])
    hits = np.append(0, np.cumsum(held_out.truth[order]))[taken]
    merit = (
        hits / np.maximum(taken + held_out.members, 1)
        if cost is None
        else -cost[0] * (taken - hits) - cost[1] * (held_out.members - hits)
    )
    edges = np.concatenate([[ranked[0] + 1e-6], ranked, [ranked[-1] - 1e-6]])
    top = merit.argmax()
    precision = hits[top] / max(1, taken[top])
    # Scores that cannot find a class reach their best F1 only by a flood of false positives.
    by_chance = precision < min(0.5, LEAST_LIFT * held_out.members / held_out.documents)
    best = 0 if cost is None and (2 * merit[top] < HOPELESS_F1 or by_chance) else taken[top]
    return float(edges[best] + edges[best + 1]) / 2
