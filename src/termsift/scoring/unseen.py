"""The strongest pairs with n11 = 0, for which a table has no cell.

Such a pair's score depends only on the term's document frequency and the class's size. So the
frequencies are ranked once per size, and each class takes the first terms that it lacks.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow.compute as pc

from termsift.arrays import Array, positions_within, to_numpy
from termsift.scoring.measures import Contingency, round_significant
from termsift.scoring.options import Margins
from termsift.scoring.pairs import pair_rows
from termsift.table.counts import Counts


def unseen_rows(
    counts: Counts,
    allowed: Array,
    frequency: Array,
    margins: Margins,
    asked: Array,
    measure: Callable[[Contingency], Array],
    top_k: int,
) -> Iterator[Array]:
    """Up to `top_k` rows for each `asked` class, among the `allowed` terms. `frequency` is each term's n10."""
    term_rank = to_numpy(pc.rank(counts.terms.to_arrow())).astype(np.int64)
    terms = np.flatnonzero(allowed)
    terms = terms[np.lexsort((term_rank[terms], frequency[terms]))]
    levels, level_starts, level_lengths = np.unique(frequency[terms], return_index=True, return_counts=True)
    cell_counts = np.diff(counts.class_starts)
    seen = np.zeros(len(frequency), bool)

    for size in np.unique(margins.sizes[asked]).tolist():
        classes, total = np.flatnonzero((margins.sizes == size) & asked), margins.total(size)
        if size == 0:
            continue  # a class without tokens has nothing against any term
        # A term in more documents than lie outside the class is in the class too.
        possible = levels[levels <= total - size]
        tables = Contingency(np.zeros_like(possible), possible, np.full_like(possible, size), total)
        scores = round_significant(measure(tables))
        # However many terms a class has, this many hold `top_k` that it lacks.
        enough = top_k + int(cell_counts[classes].max())
        chosen = _strongest_levels(np.abs(scores), level_lengths[: len(possible)], enough)
        lengths = np.minimum(level_lengths[chosen], enough)
        level_of = np.repeat(chosen, lengths)
        candidates = terms[level_starts[level_of] + positions_within(lengths)]
        # They are in order but where levels tie, and a stable sort of one key is quick to see that.
        weakness = np.unique(-np.abs(scores), return_inverse=True)[1]
        order = np.argsort(weakness[level_of] * (len(term_rank) + 1) + term_rank[candidates], kind="stable")
        candidates, candidate_scores = candidates[order], scores[level_of[order]]

        for index in classes.tolist():
            own = counts.cells[counts.class_starts[index] : counts.class_starts[index + 1], 0]
            seen[own] = True
            places = np.flatnonzero(~seen[candidates[: top_k + len(own)]])[:top_k]
            seen[own] = False
            picked = candidates[places]
            yield pair_rows(index, picked, candidate_scores[places], 0, frequency[picked])


def _strongest_levels(strength: Array, lengths: Array, enough: int) -> Array:
    """From the strongest, the levels that have `enough` terms between them, and all that tie with the last."""
    order = np.argsort(-strength)
    last = np.searchsorted(np.cumsum(lengths[order]), enough)
    return order if last >= len(order) else order[strength[order] >= strength[order[last]]]
