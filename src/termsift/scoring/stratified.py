"""The reducer for --within. Its part has the classes of each stratum, and its pairs have the pooled ones."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from termsift.arrays import Array
from termsift.scoring.discoveries import Histogram, QValues
from termsift.scoring.mantel_haenszel import StratifiedTables
from termsift.scoring.measures import ROUNDING_SLACK, Contingency, round_significant
from termsift.scoring.options import Margins, Scoring, frequency_range
from termsift.scoring.pairs import STRATIFIED_PAIR, ScoredPairs
from termsift.scoring.scorer import allowed_terms, best_of_part, contenders
from termsift.table.arithmetic import cells_of, regrouped, subset
from termsift.table.counts import Counts
from termsift.table.strata import Strata
from termsift.table.totals import Totals

SIGNS = {"positive": 1, "negative": -1, "both": 0}
ROUGH_ERROR = 1e-10  # of an excess, as a share of the term's documents, at most
DENSE_ENOUGH = 4  # a matrix of strata and terms is faster if one in so many of its entries is filled


class Comparison(NamedTuple):
    """Of one class with the others, for each term. The two counts are the pooled ones."""

    label: int
    tables: StratifiedTables
    n11: Array
    with_term: Array


class StratifiedScorer:
    def __init__(self, totals: Totals, scoring: Scoring) -> None:
        self._scoring, self._margins, self._strata = scoring, Margins(totals, scoring), Strata(totals)
        self._frequencies = frequency_range(scoring.min_df, scoring.max_df, totals.documents)

    def best_pairs(self, counts: Counts) -> ScoredPairs:
        scoring = self._scoring
        kept = allowed_terms(counts, self._frequencies, scoring.terms, scoring.hide)
        if scoring.top_k and scoring.max_q is None and not scoring.against:
            kept = self._hopeful(counts, kept, scoring.top_k)
        some = subset(counts, kept)
        rows = np.concatenate([np.empty(0, STRATIFIED_PAIR), *map(self._rows, self._comparisons(some))])
        return best_of_part(ScoredPairs(some.terms.to_arrow(), rows), counts, scoring.top_k)

    def p_values(self, counts: Counts) -> tuple[Histogram]:
        comparisons = self._comparisons(subset(counts, allowed_terms(counts, self._frequencies)))
        return (Histogram.sum([Histogram.of_p(each.label, each.tables.tested()[0]) for each in comparisons]),)

    def q_values(self, histogram: Histogram) -> QValues:
        return QValues.from_histogram(histogram, len(self._margins.sizes))

    def _hopeful(self, counts: Counts, allowed: Array, top_k: int) -> Array:
        """The terms that may be among some class's best. Summing a and E apart is fast, but loses digits."""
        strata, size, sign = self._strata, len(allowed), SIGNS[self._scoring.direction]
        expected, variance = _sums_over_strata(counts, strata)
        error, hopeful = ROUGH_ERROR * counts.corpus[:, 0], np.zeros(size, bool)
        for label in np.flatnonzero(self._margins.asked).tolist():
            rates, classes = self._sizes(label)[0] / strata.sizes, np.flatnonzero(strata.label == label)
            cells = np.concatenate(
                [counts.cells[slice(*counts.class_starts[own : own + 2])] for own in classes]
            )
            excess = np.bincount(cells[:, 0].astype(np.int64), cells[:, 1], size) - expected(rates)
            excess = excess * sign if sign else np.abs(excess)
            deviation = np.sqrt(variance(rates * (1 - rates))) + ROUGH_ERROR**2
            least = ((excess - error) / deviation)[allowed]
            last = max(0, np.partition(least, -top_k)[-top_k]) if len(least) > top_k else 0
            hopeful |= excess + error >= last * (1 - ROUNDING_SLACK) * deviation
        return np.asarray(allowed & hopeful)

    def _rows(self, comparison: Comparison) -> Array:
        scoring, (label, tables, n11, with_term) = self._scoring, comparison
        wanted = with_term > 0 if scoring.top_k else n11 > 0
        if scoring.direction != "both":
            wanted &= tables.excess > 0 if scoring.direction == "positive" else tables.excess < 0
        if scoring.max_q is not None:
            wanted &= scoring.passes(np.full(len(wanted), label), tables.tested()[0])
        if scoring.top_k and wanted.any():
            wanted &= contenders(tables.chi2 * wanted, np.zeros(len(wanted), int), scoring.top_k)
        terms = np.flatnonzero(wanted)
        rows = np.zeros(len(terms), STRATIFIED_PAIR)
        rows["class"], rows["term"], rows["score"] = label, terms, round_significant(tables.chi2[terms])
        rows["n11"], rows["with_term"], rows["excess"] = n11[terms], with_term[terms], tables.excess[terms]
        if scoring.stats:
            chosen = tables.take(terms)
            (rows["log_odds"], rows["margin"]), (rows["log10_p"], rows["is_exact"]) = (
                chosen.log_odds(),
                chosen.tested(),
            )
        return rows

    def _sizes(self, label: int) -> tuple[Array, Array]:
        """Of the class in each stratum, and of both sides together."""
        inside, against = self._strata.sizes_of([label]), self._margins.against
        return inside, inside + self._strata.sizes_of(against) if against else self._strata.sizes

    def _comparisons(self, counts: Counts) -> Iterator[Comparison]:
        """An entry is a term in a stratum that has it. They are in the order of the strata."""
        strata, against, width = self._strata, self._margins.against, max(1, len(counts.corpus))
        cell_terms, documents = counts.cells[:, :2].astype(np.int64).T
        entries, entry_of = np.unique(
            strata.stratum[counts.cell_classes] * width + cell_terms, return_inverse=True
        )
        stratum_of, term_of = np.divmod(entries, width)

        def in_classes(chosen: Array) -> Array:
            cells = cells_of(counts, np.flatnonzero(chosen))
            return np.bincount(entry_of[cells], documents[cells], len(entries)).astype(np.int64)

        others = in_classes(np.isin(strata.label, against) if against else strata.is_first)
        for label in np.flatnonzero(self._margins.asked).tolist():
            n11, (inside, total) = in_classes(strata.label == label), self._sizes(label)
            with_term = n11 + others if against else others
            tables = Contingency(n11, with_term, inside[stratum_of], total[stratum_of])
            is_mixed = (inside > 0) & (inside < total)
            telling = np.flatnonzero(is_mixed[stratum_of] & (with_term > 0))
            pooled = (
                np.bincount(term_of, each, len(counts.corpus)).astype(np.int64) for each in (n11, with_term)
            )
            yield Comparison(
                label, StratifiedTables(term_of[telling], len(counts.corpus), tables.take(telling)), *pooled
            )


def _sums_over_strata(counts: Counts, strata: Strata) -> list[Callable[[Array], Array]]:
    """For a weight of each stratum, each term's Σ weight·m and its Σ weight·m(N − m)/(N − 1), where m have it."""
    names, size = list(map(str, range(len(strata.sizes)))), len(counts.corpus)
    # The further classes of a document are put aside, in one more stratum.
    stratum_of = np.where(strata.is_first, strata.stratum, len(names))
    summed = regrouped(counts, [[str(stratum)] for stratum in stratum_of.tolist()], [*names, str(len(names))])
    starts = summed.class_starts[:-1]
    terms, having = summed.cells[: starts[-1], :2].T
    terms, own = terms.astype(np.int64), np.repeat(np.arange(len(names)), np.diff(starts))
    spread = having * (strata.sizes[own] * 1.0 - having) / np.maximum(strata.sizes - 1, 1)[own]

    def weighted(values: Array) -> Callable[[Array], Array]:
        if len(names) * size > DENSE_ENOUGH * len(terms):
            return lambda weights: np.bincount(terms, values * weights[own], size)
        matrix = np.zeros((len(names), size))
        matrix[own, terms] = values
        return lambda weights: np.einsum("s,st->t", weights, matrix)

    return [weighted(having), weighted(spread)]
