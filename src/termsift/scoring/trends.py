"""`trend`: which terms rise and fall over ordered periods."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from termsift.analysis.analyser import Analyser
from termsift.analysis.queries import TermSet
from termsift.arrays import Array, positions_within, strings, take, to_arrow
from termsift.errors import TermsiftError
from termsift.reading.periods import Timeline
from termsift.scoring.measures import round_significant
from termsift.scoring.options import frequency_range
from termsift.scoring.pairs import PAIR, ScoredPairs
from termsift.scoring.results import covers_of
from termsift.scoring.scorer import allowed_terms, best_of_part, contenders
from termsift.table.arithmetic import regrouped
from termsift.table.counts import Counts
from termsift.table.totals import Totals

# A row's class is the list that it is in: one of these, for each period that is asked about.
DIRECTIONS = ("rising", "falling", "none")
TREND_PAIR = np.dtype([*PAIR.descr, ("first", "f8"), ("second", "f8")])
ROUNDING_ERROR = 1e-13
SMALL_PERIOD = 20  # documents


@dataclass(frozen=True)
class Trending:
    top: int | Literal["all"]
    min_df: float
    max_df: float | None
    terms: TermSet | None
    hide: TermSet | None

    @property
    def top_k(self) -> int | None:
        return None if self.top == "all" or self.terms is not None else self.top


class Trend:
    """Cochran and Armitage's N·r², where r correlates a term's presence with the place in time over all documents."""

    FIGURES: tuple[str, ...] = ("documents", "rate_first", "rate_last")
    baseline: range | None = None  # the periods that the others are set against

    def __init__(self, totals: Totals, timeline: Timeline, trending: Trending) -> None:
        if totals.several_classes:
            raise TermsiftError(
                "some documents have several dates or numbers, and a trend needs one for each"
            )
        if len(timeline.names) < 2:
            advice = "give a shorter --per" if timeline.unit in ("year", "month") else "check --label-field"
            raise TermsiftError(f"all documents are of one period, so there is no trend; {advice}")
        self.timeline, self._trending = timeline, trending
        self._frequencies = frequency_range(trending.min_df, trending.max_df, totals.documents)
        number = {name: index for index, name in enumerate(timeline.names)}
        # A class such as NA is of no period, and gets the number past the last.
        self.period_of = np.array(
            [number.get(timeline.period_of.get(name, ""), len(number)) for name in totals.classes]
        )
        sizes = [totals.class_documents[name] for name in totals.classes]
        self.sizes = np.bincount(self.period_of, sizes)[: len(number)].astype(np.int64)
        self._places = np.array(timeline.places) - timeline.places[0]

    @property
    def large_periods(self) -> Array:
        """Those that are drawn. One document makes a rate of 100%, which would flatten the rest of a line."""
        large = np.flatnonzero(self.sizes >= min(SMALL_PERIOD, self.sizes.mean() / 5))
        return large if len(large) > 1 else np.arange(len(self.sizes))

    @property
    def baseline_places(self) -> tuple[float, float] | None:
        places = self.timeline.places
        return (places[self.baseline[0]], places[self.baseline[-1]]) if self.baseline else None

    def best_pairs(self, counts: Counts, top_k: int | None) -> ScoredPairs:
        names = self.timeline.names
        by_period = regrouped(
            counts, [names[period : period + 1] for period in self.period_of.tolist()], names
        )
        allowed = allowed_terms(counts, self._frequencies, self._trending.terms, self._trending.hide)
        groups = [np.empty(0, TREND_PAIR)]
        for number, (rows, excess) in enumerate(self._scored(by_period)):
            rows["term"] = np.arange(len(rows))
            direction = np.select([excess > 0, excess < 0], [0, 1], 2)
            for own in range(2 if self._trending.terms is None else 3):
                chosen = rows[allowed & (direction == own)]
                if top_k and len(chosen):
                    chosen = chosen[contenders(chosen["score"], chosen["class"], top_k)]
                chosen["class"], chosen["score"] = (
                    number * len(DIRECTIONS) + own,
                    round_significant(chosen["score"]),
                )
                groups.append(chosen)
        return best_of_part(ScoredPairs(counts.terms.to_arrow(), np.concatenate(groups)), counts, top_k)

    def results(self, pairs: ScoredPairs, analyser: Analyser) -> pa.Table:
        """`pairs` are in order."""
        rows = pairs.rows
        columns = {
            "term": take(pairs.terms, rows["term"]),
            "rank": to_arrow(positions_within(np.bincount(rows["class"])) + 1),
            "score": to_arrow(rows["score"]),
            "direction": take(strings(DIRECTIONS), rows["class"] % len(DIRECTIONS)),
            **self._periods(rows["class"] // len(DIRECTIONS)),
        }
        figures = (rows["n11"], round_significant(rows["first"]), round_significant(rows["second"]))
        columns |= dict(zip(self.FIGURES, map(to_arrow, figures), strict=True))
        if analyser.stem:
            columns["spelling"] = take(pairs.spellings or strings([]), rows["term"])
        if analyser.phrases:
            columns["covers"] = covers_of(pairs, rows)
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def _periods(self, numbers: Array) -> dict[str, pa.Array]:
        return {}

    def _scored(self, counts: Counts) -> Iterator[tuple[Array, Array]]:
        """A row for every term, and a number whose sign is its direction. `with_term` is the documents behind it."""
        total = int(self.sizes.sum())
        places = self._places - self.sizes @ self._places / total
        having, excess, spread = (
            self._summed(counts, each) for each in (places * 0 + 1, places, np.abs(places))
        )
        excess[np.abs(excess) <= ROUNDING_ERROR * (spread + having * self._places[-1])] = 0
        variance = having * (total - having) / total * (self.sizes @ places**2)
        rows = np.zeros(len(having), TREND_PAIR)
        rows["score"] = total * excess**2 / np.where(variance > 0, variance, 1)
        rows["n11"] = rows["with_term"] = having
        rows["first"], rows["second"] = (
            self._documents(counts, end) / self.sizes[end] for end in (0, len(places) - 1)
        )
        yield rows, excess

    @staticmethod
    def _summed(counts: Counts, weights: Array) -> Array:
        """For each term, the sum over its documents of their periods' weights."""
        terms, documents = counts.cells[:, :2].astype(np.int64).T
        return np.bincount(terms, documents * weights[counts.cell_classes], len(counts.corpus)).astype(float)

    @staticmethod
    def _documents(counts: Counts, period: int) -> Array:
        cells = counts.cells[counts.class_starts[period] : counts.class_starts[period + 1]]
        documents = np.zeros(len(counts.corpus), np.int64)
        documents[cells[:, 0]] = cells[:, 1]
        return documents
