"""The reducer of every engine: one part of a table becomes its best pairs."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from termsift.arrays import Array, strings, to_numpy
from termsift.scoring.bounds import Bounds, hopeful
from termsift.scoring.measures import MEASURES, ROUNDING_SLACK, round_significant
from termsift.scoring.options import Margins, Scoring, frequency_range
from termsift.scoring.pairs import PAIR, TESTED_PAIR, ScoredPairs, pair_rows
from termsift.scoring.unseen import unseen_rows
from termsift.table.counts import Counts
from termsift.table.spellings import commonest
from termsift.table.totals import Totals

# Cells are scored this many at a time, so that the arrays in between stay in the processor's cache.
STEP = 1 << 15


class Scorer:
    def __init__(self, totals: Totals, scoring: Scoring) -> None:
        self._scoring, self._measure = scoring, MEASURES[scoring.measure]
        self._margins = Margins(totals, scoring)
        self._frequencies = frequency_range(scoring.min_df, scoring.max_df, totals.documents)

    def best_pairs(self, counts: Counts, bounds: Bounds | None = None) -> ScoredPairs:
        """`counts` must be complete for its terms. The best of all parts' pairs are the best of the table."""
        scoring, measure, margins = self._scoring, self._measure, self._margins
        if bounds:
            column = margins.column if measure.compute else int(scoring.measure == "cf")
            counts = hopeful(counts, bounds, column, margins.against)
        terms, classes = counts.terms.to_arrow(), counts.cell_classes
        allowed = (counts.corpus[:, 0] >= self._frequencies[0]) & (
            counts.corpus[:, 0] <= self._frequencies[1]
        )
        if scoring.terms is not None:
            allowed &= to_numpy(pc.is_in(terms, strings(scoring.terms)))
        frequency = self._frequency(counts, margins.column)
        groups = [np.empty(0, PAIR)]
        for start in range(0, len(classes), STEP):
            step = slice(start, start + STEP)
            groups.append(self._seen_rows(counts.cells[step], classes[step], frequency, allowed))
        if scoring.direction != "positive" and scoring.top_k and measure.compute and measure.scores_unseen:
            groups += unseen_rows(
                counts, allowed & (frequency > 0), frequency, margins, measure.compute, scoring.top_k
            )
        rows = np.concatenate(groups, dtype=PAIR)
        if scoring.stats and scoring.unit == "occurrences":
            rows = self._with_documents(rows, counts)
        pairs = ScoredPairs(terms, rows).subset()
        if scoring.top_k is not None and len(rows) > scoring.top_k * len(counts.classes):
            pairs = pairs.best(scoring.top_k).subset()
        return (
            pairs
            if counts.spellings is None
            else replace(pairs, spellings=commonest(counts.spellings, pairs.terms))
        )

    def _frequency(self, counts: Counts, column: int) -> Array:
        """Each term's count in the corpus, or in the classes that the others are set against."""
        if not self._margins.against:
            return counts.corpus[:, column].astype(np.int64)
        frequency = np.zeros(len(counts.corpus), np.int64)
        for label in self._margins.against:
            cells = counts.cells[counts.class_starts[label] : counts.class_starts[label + 1]]
            frequency[cells[:, 0]] += cells[:, 1 + column].astype(np.int64)
        return frequency

    def _with_documents(self, rows: Array, counts: Counts) -> Array:
        """The rows with the documents in and outside the class that have the term."""
        wide = np.zeros(len(rows), TESTED_PAIR)
        wide[list(PAIR.names or ())] = rows
        width, seen = len(counts.corpus), rows["n11"] > 0
        keys = counts.cell_classes * width + counts.cells[:, 0].astype(np.int64)
        order = np.argsort(keys)
        places = np.searchsorted(
            keys, rows["class"][seen].astype(np.int64) * width + rows["term"][seen], sorter=order
        )
        wide["documents_in"][seen] = counts.cells[order[places], 1]
        wide["documents_out"] = self._frequency(counts, 0)[rows["term"]]
        if not self._margins.against:
            wide["documents_out"] -= wide["documents_in"]
        return wide

    def _seen_rows(self, cells: Array, classes: Array, frequency: Array, allowed: Array) -> Array:
        scoring, measure, margins = self._scoring, self._measure, self._margins
        terms, n11 = cells[:, 0].astype(np.int64), cells[:, 1 + margins.column].astype(np.int64)
        with_term = frequency[terms] + n11 if margins.against else frequency[terms]
        table = margins.tables(classes, n11, with_term)
        wanted = allowed[terms] & margins.asked[classes]
        if measure.directed and scoring.direction != "both":
            wanted &= table.excess > 0 if scoring.direction == "positive" else table.excess < 0
        if not wanted.any():
            return np.empty(0, PAIR)
        # Where few cells are wanted, as few are negative, it pays to leave the others unscored.
        if 2 * np.count_nonzero(wanted) < len(wanted):
            return self._seen_rows(cells[wanted], classes[wanted], frequency, allowed)
        scores = (
            measure.compute(table)
            if measure.compute
            else cells[:, 1 + (scoring.measure == "cf")].astype(float)
        )
        if scoring.top_k is not None:
            wanted &= _contenders(np.abs(scores) * wanted, classes, scoring.top_k)
        kept = np.flatnonzero(wanted)
        return pair_rows(
            classes[kept], terms[kept], round_significant(scores[kept]), n11[kept], with_term[kept]
        )


def _contenders(strength: Array, classes: Array, top_k: int) -> Array:
    """Marks the cells that may be among their class's first `top_k`. `classes` is in order."""
    marked = np.ones(len(strength), bool)
    starts = np.searchsorted(classes, np.arange(classes[0], classes[-1] + 2))
    for index in np.flatnonzero(np.diff(starts) > top_k).tolist():
        own = slice(starts[index], starts[index + 1])
        last_kept = np.partition(strength[own], -top_k)[-top_k]
        marked[own] = strength[own] >= last_kept * (1 - ROUNDING_SLACK)
    return marked
