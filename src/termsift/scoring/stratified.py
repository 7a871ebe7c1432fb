"""The reducer for --within. Its part has the classes of each stratum, and its pairs have the pooled ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termsift.arrays import Array
from termsift.scoring.discoveries import Histogram, QValues
from termsift.scoring.mantel_haenszel import StratifiedTables
from termsift.scoring.measures import ROUNDING_SLACK, Contingency, round_significant
from termsift.scoring.options import Margins, Scoring, frequency_range
from termsift.scoring.pairs import STRATIFIED_PAIR, ScoredPairs
from termsift.scoring.scorer import allowed_terms, best_of_part, contenders
from termsift.table.arithmetic import cells_of, subset
from termsift.table.counts import Counts
from termsift.table.strata import Strata
from termsift.table.totals import Totals

COMMON_SHARE = 64  # one in so many terms is scored first, to show how common a term must be to compete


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
        allowed, frequency = (
            allowed_terms(counts, self._frequencies, self._scoring.terms),
            counts.corpus[:, 0],
        )
        top_k, common = self._scoring.top_k, 0
        if top_k and allowed.any():
            common = int(np.quantile(frequency[allowed], 1 - 1 / COMMON_SHARE))
        pairs = self._best_among(counts, allowed & (frequency >= common))
        if common > 1 and (least := self._least_frequency(pairs)) < common:
            pairs = self._best_among(counts, allowed & (frequency >= least))
        return best_of_part(pairs, counts, top_k)

    def p_values(self, counts: Counts) -> tuple[Histogram]:
        comparisons = self._comparisons(subset(counts, allowed_terms(counts, self._frequencies)))
        return (Histogram.sum([Histogram.of_p(each.label, each.tables.tested()[0]) for each in comparisons]),)

    def q_values(self, histogram: Histogram) -> QValues:
        return QValues.from_histogram(histogram, len(self._margins.sizes))

    def _least_frequency(self, found: ScoredPairs) -> float:
        """A score is at most the sum of the strata's own, to which a document adds at most N over its side's size."""
        rows, least = found.best(self._scoring.top_k).rows, np.inf
        for label in np.flatnonzero(self._margins.asked).tolist():
            inside, total = self._sizes(label)
            sides = {
                "positive": inside,
                "negative": total - inside,
                "both": np.minimum(inside, total - inside),
            }
            is_mixed = (inside > 0) & (inside < total)
            reach = (total[is_mixed] / sides[self._scoring.direction][is_mixed]).max(initial=0)
            scores = rows["score"][rows["class"] == label]
            last = scores[-1] if len(scores) == self._scoring.top_k else 0
            if reach or self._scoring.direction == "both":
                least = min(least, last * (1 - ROUNDING_SLACK) / max(reach, 1))
        return least

    def _best_among(self, counts: Counts, kept: Array) -> ScoredPairs:
        counts = subset(counts, kept)
        groups = [np.empty(0, STRATIFIED_PAIR), *map(self._rows, self._comparisons(counts))]
        return ScoredPairs(counts.terms.to_arrow(), np.concatenate(groups))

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
        entries, entry_of = _numbered(strata.stratum[counts.cell_classes] * width + cell_terms)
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


def _numbered(keys: Array) -> tuple[Array, Array]:
    """As `np.unique` with the inverse, but with no sort where the keys are dense."""
    if keys.max(initial=0) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]
