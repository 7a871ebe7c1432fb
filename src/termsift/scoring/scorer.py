"""The reducer of every engine: one part of a table becomes its best pairs."""

import numpy as np

from termsift.arrays import Array
from termsift.counting.counts import Counts
from termsift.counting.totals import Totals
from termsift.scoring.measures import MEASURES, Contingency, round_significant
from termsift.scoring.pairs import PAIR, Pairs, class_sizes, pair_rows
from termsift.scoring.question import Question, require_contrast
from termsift.scoring.unseen import unseen_rows

# Cells are scored this many at a time, so that the arrays in between stay in the processor's cache.
STEP = 1 << 15
# Rounding to nine digits moves a score by less than this share.
ROUNDING_SLACK = 2e-8


class Scorer:
    def __init__(self, totals: Totals, question: Question) -> None:
        require_contrast(totals)
        self.question = question
        self._measure = MEASURES[question.measure]
        self._sizes = class_sizes(totals)
        self._total = totals.documents

    def best_pairs(self, counts: Counts) -> Pairs:
        """`counts` must be complete for its terms. The best of all parts' pairs are the best of the table."""
        question, measure = self.question, self._measure
        frequency = counts.corpus[:, 0].astype(np.int64)
        classes = counts.cell_classes
        groups = [np.empty(0, PAIR)]
        for start in range(0, len(classes), STEP):
            groups.append(
                self._seen_rows(counts.cells[start : start + STEP], classes[start : start + STEP], frequency)
            )
        if question.direction != "positive" and question.most and measure.compute and measure.scores_unseen:
            allowed = frequency >= question.min_df
            groups += unseen_rows(counts, allowed, self._sizes, self._total, measure.compute, question.most)
        pairs = Pairs(counts.terms.to_arrow(), np.concatenate(groups, dtype=PAIR)).compact()
        return pairs if question.most is None else pairs.best(question.most).compact()

    def _seen_rows(self, cells: Array, classes: Array, frequency: Array) -> Array:
        question, measure = self.question, self._measure
        terms = cells[:, 0].astype(np.int64)
        table = Contingency(cells[:, 1].astype(np.int64), frequency[terms], self._sizes[classes], self._total)
        scores = measure.compute(table) if measure.compute else cells[:, 2].astype(float)
        wanted = table.with_term >= question.min_df
        if measure.directed and question.direction != "both":
            wanted &= table.excess > 0 if question.direction == "positive" else table.excess < 0
        if question.most is not None:
            wanted &= _contenders(np.abs(scores) * wanted, classes, question.most)
        kept = np.flatnonzero(wanted)
        rounded = round_significant(scores[kept])
        return pair_rows(classes[kept], terms[kept], rounded, table.n11[kept], table.with_term[kept])


def _contenders(strength: Array, classes: Array, most: int) -> Array:
    """Marks the cells that may be among their class's first `most`. `classes` is in order."""
    marked = np.ones(len(strength), bool)
    starts = np.searchsorted(classes, np.arange(classes[0], classes[-1] + 2))
    for index in np.flatnonzero(np.diff(starts) > most).tolist():
        own = slice(starts[index], starts[index + 1])
        last_kept = np.partition(strength[own], -most)[-most]
        marked[own] = strength[own] >= last_kept * (1 - ROUNDING_SLACK)
    return marked
