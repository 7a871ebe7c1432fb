"""The reducer of every engine: one part of a table becomes its best pairs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from termsift.analysis.queries import TermSet
from termsift.arrays import Array
from termsift.scoring.bounds import Bounds, hopeful
from termsift.scoring.discoveries import Histogram, QValues
from termsift.scoring.measures import MEASURES, ROUNDING_SLACK, Contingency, round_significant
from termsift.scoring.options import Margins, Scoring, frequency_range
from termsift.scoring.pairs import PAIR, TESTED_PAIR, ScoredPairs, pair_rows
from termsift.scoring.significance import tested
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
        self._by_documents = self._margins.in_documents()
        self._frequencies = frequency_range(scoring.min_df, scoring.max_df, totals.documents)

    def best_pairs(self, counts: Counts, bounds: Bounds | None = None) -> ScoredPairs:
        """`counts` must be complete for its terms. The best of all parts' pairs are the best of the table."""
        scoring, measure, margins = self._scoring, self._measure, self._margins
        if bounds:
            column = margins.column if measure.compute else int(scoring.measure == "cf")
            counts = hopeful(counts, bounds, column, margins.against)
        terms = counts.terms.to_arrow()
        allowed = allowed_terms(counts, self._frequencies, scoring.terms, scoring.hide)
        frequency = self._frequency(counts, margins.column)
        seen = counts if scoring.max_q is None else self._discoveries(counts, allowed)
        classes = seen.cell_classes
        groups = [np.empty(0, PAIR)]
        for start in range(0, len(classes), STEP):
            step = slice(start, start + STEP)
            groups.append(self._seen_rows(seen.cells[step], classes[step], frequency, allowed))
        if scoring.direction != "positive" and scoring.top_k and measure.compute and measure.scores_unseen:
            for asked, candidates in self._unseen_candidates(counts, allowed & (frequency > 0)):
                groups += unseen_rows(
                    counts, candidates, frequency, margins, asked, measure.compute, scoring.top_k
                )
        rows = np.concatenate(groups, dtype=PAIR)
        if scoring.stats and scoring.unit == "occurrences":
            rows = self._with_documents(rows, counts)
        return best_of_part(ScoredPairs(terms, rows), counts, scoring.top_k)

    def p_values(self, counts: Counts) -> tuple[Histogram, Histogram]:
        """A pair that was never seen has the p of its term's frequency, so those are tested once for all parts.

        This gives what the pairs that were seen change in that, and how many terms have each frequency.
        """
        allowed, frequency = allowed_terms(counts, self._frequencies), self._frequency(counts, 0)
        rows, seen = self._document_tables(counts, allowed)
        classes = counts.cell_classes[rows]
        as_unseen = self._by_documents.tables(classes, 0 * seen.n11, frequency[counts.cells[rows, 0]])
        possible = as_unseen.n00 >= 0
        changes = [
            Histogram.of_p(classes, tested(seen)[0]),
            Histogram.of_p(classes[possible], tested(as_unseen.take(possible))[0], -1),
        ]
        return Histogram.sum(changes), Histogram.of(0, frequency[allowed])

    def q_values(self, changes: Histogram, frequencies: Histogram) -> QValues:
        """From the sums of `p_values` over all parts."""
        margins, histograms = self._by_documents, [changes]
        for size in np.unique(margins.sizes[margins.asked]).tolist():
            classes = np.flatnonzero((margins.sizes == size) & margins.asked)
            possible, log10_p = self._tested_as_unseen(classes[0], frequencies.values)
            own = Histogram.of_p(0, log10_p, frequencies.terms[possible])
            histograms += [own._replace(classes=own.classes + label) for label in classes]
        return QValues.from_histogram(Histogram.sum(histograms), len(margins.sizes))

    def _document_tables(self, counts: Counts, allowed: Array) -> tuple[Array, Contingency]:
        """The cells of the terms and classes that are asked for, and their tables."""
        margins, classes = self._by_documents, counts.cell_classes
        rows = np.flatnonzero(allowed[counts.cells[:, 0]] & margins.asked[classes])
        terms, n11 = counts.cells[rows, :2].astype(np.int64).T
        with_term = self._frequency(counts, 0)[terms] + (n11 if margins.against else 0)
        return rows, margins.tables(classes[rows], n11, with_term)

    def _tested_as_unseen(self, label: int, frequencies: Array) -> tuple[Array, Array]:
        """Which frequencies a term can have that the class lacks, and their log10 p."""
        tables = self._by_documents.tables(np.full(len(frequencies), label), 0 * frequencies, frequencies)
        return tables.n00 >= 0, tested(tables.take(tables.n00 >= 0))[0]

    def _discoveries(self, counts: Counts, allowed: Array) -> Counts:
        """With only the cells that are within --max-q."""
        rows, tables = self._document_tables(counts, allowed)
        rows = rows[self._scoring.passes(counts.cell_classes[rows], tested(tables)[0])]
        return replace(
            counts, cells=counts.cells[rows], class_starts=np.searchsorted(rows, counts.class_starts)
        )

    def _unseen_candidates(self, counts: Counts, allowed: Array) -> Iterator[tuple[Array, Array]]:
        """Masks of some classes, and of the terms that may be listed for them though they lack those."""
        asked = self._margins.asked
        if self._scoring.max_q is None:
            yield asked, allowed
            return
        levels, level_of = np.unique(self._frequency(counts, 0), return_inverse=True)
        for label in np.flatnonzero(asked).tolist():
            passes, log10_p = self._tested_as_unseen(label, levels)
            passes[passes] = self._scoring.passes(np.full(len(log10_p), label), log10_p)
            if passes.any():
                yield np.arange(len(asked)) == label, allowed & passes[level_of]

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
            wanted &= contenders(np.abs(scores) * wanted, classes, scoring.top_k)
        kept = np.flatnonzero(wanted)
        return pair_rows(
            classes[kept], terms[kept], round_significant(scores[kept]), n11[kept], with_term[kept]
        )


def allowed_terms(
    counts: Counts, frequencies: tuple[int, int], asked: TermSet | None = None, hidden: TermSet | None = None
) -> Array:
    """A mask of those within --min-df and --max-df, among any that are `asked` for, and not `hidden`."""
    allowed: Array = (counts.corpus[:, 0] >= frequencies[0]) & (counts.corpus[:, 0] <= frequencies[1])
    if asked is not None:
        allowed &= asked.has(counts.terms.to_arrow())
    if hidden is not None:
        allowed &= ~hidden.has(counts.terms.to_arrow())
    return allowed


def best_of_part(pairs: ScoredPairs, counts: Counts, top_k: int | None) -> ScoredPairs:
    """With only their own terms, and the spellings of those."""
    pairs = pairs.subset()
    if top_k is not None and len(pairs.rows) > top_k * len(counts.classes):
        pairs = pairs.best(top_k).subset()
    return (
        pairs
        if counts.spellings is None
        else replace(pairs, spellings=commonest(counts.spellings, pairs.terms))
    )


def contenders(strength: Array, classes: Array, top_k: int) -> Array:
    """Marks the cells that may be among their class's first `top_k`. `classes` is in order."""
    marked = np.ones(len(strength), bool)
    starts = np.searchsorted(classes, np.arange(classes[0], classes[-1] + 2))
    for index in np.flatnonzero(np.diff(starts) > top_k).tolist():
        own = slice(starts[index], starts[index + 1])
        last_kept = np.partition(strength[own], -top_k)[-top_k]
        marked[own] = strength[own] >= last_kept * (1 - ROUNDING_SLACK)
    return marked
