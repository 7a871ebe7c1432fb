"""One vocabulary for all classes: each term's scores for the classes become one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.queries import TermSet
from termsift.arrays import Array, take, to_arrow
from termsift.errors import TermsiftError, require_choice
from termsift.options.declaring import defaults_of
from termsift.options.own import SelectOptions
from termsift.scoring.measures import MEASURES, Contingency, divergence, round_significant
from termsift.scoring.options import Margins, Scoring, frequency_range
from termsift.scoring.scorer import allowed_terms
from termsift.table.counts import Counts
from termsift.table.spellings import commonest
from termsift.table.totals import Totals

DEFAULTS = defaults_of(SelectOptions)
STEP = 1 << 16


@dataclass(frozen=True)
class Selection:
    top: int | None = None
    measure: str = DEFAULTS["measure"]
    across: str = DEFAULTS["across"]
    min_df: float = DEFAULTS["min_df"]
    max_df: float | None = None
    hide: TermSet | None = None

    def __post_init__(self) -> None:
        if self.across == "joint":
            require_choice("with --across joint, --measure", self.measure, ("chi2", "mi", "ig", "g2"))

    @property
    def scoring(self) -> Scoring:
        """What each class would be asked by itself."""
        direction = "positive" if self.measure == "pmi" else "both"
        return Scoring(self.measure, self.top, direction, self.min_df, self.max_df, hide=self.hide)


class TermScorer:
    def __init__(self, totals: Totals, selection: Selection) -> None:
        if selection.across == "joint" and totals.several_classes:
            raise TermsiftError(
                f"--across joint needs single labels, and {totals.several_classes:,} have more; try max or avg"
            )
        self._selection, self._total = selection, totals.documents
        self._margins = Margins(totals, selection.scoring)

    def best_terms(self, counts: Counts) -> pa.Table:
        selection, scores = self._selection, self.scores(counts)
        frequencies = frequency_range(selection.min_df, selection.max_df, self._total)
        kept = np.flatnonzero(allowed_terms(counts, frequencies, hidden=selection.hide) & ~np.isnan(scores))
        rounded = round_significant(scores[kept])
        if selection.top and selection.top < len(kept):
            contenders = rounded >= np.partition(rounded, -selection.top)[-selection.top]
            kept, rounded = kept[contenders], rounded[contenders]
        best = best_of(
            [
                pa.Table.from_arrays(
                    [counts.terms.take(kept).to_arrow(), to_arrow(rounded)], ["term", "score"]
                )
            ],
            selection.top,
        )
        if counts.spellings is not None:
            return best.append_column("spelling", commonest(counts.spellings, best["term"].combine_chunks()))
        return best

    def scores(self, counts: Counts) -> Array:
        """One for each term, or NaN for a term that has none."""
        name, across = self._selection.measure, self._selection.across
        if name in ("df", "cf"):
            return counts.corpus[:, int(name == "cf")].astype(float)
        if across == "joint":
            return self._joint(counts)
        result = np.zeros(len(counts.corpus))
        scored = np.zeros(len(result), bool)
        for terms, scores, weights in self._class_scores(counts):
            scored[terms] = True
            if across == "avg":
                np.add.at(result, terms, scores * weights / self._total)
            else:
                np.maximum.at(result, terms, scores)
        return np.where(scored, result, np.nan)

    def _seen(self, counts: Counts) -> Iterator[tuple[Array, Contingency]]:
        classes, frequency = counts.cell_classes, counts.corpus[:, 0].astype(np.int64)
        for start in range(0, len(classes), STEP):
            terms, n11 = counts.cells[start : start + STEP, :2].astype(np.int64).T
            yield terms, self._margins.tables(classes[start : start + STEP], n11, frequency[terms])

    def _class_scores(self, counts: Counts) -> Iterator[tuple[Array, Array, Array]]:
        """Terms, their absolute scores, and the documents of the classes that give those."""
        measure = MEASURES[self._selection.measure]
        if measure.compute is None:
            raise ValueError("a count is the same for all classes")
        for terms, table in self._seen(counts):
            wanted = slice(None) if measure.scores_unseen else table.excess > 0
            yield terms[wanted], np.abs(measure.compute(table))[wanted], table.in_class[wanted]
        if not measure.scores_unseen:
            return
        # Classes of one size give the same score to all terms of one frequency that they lack.
        levels, level_of = np.unique(counts.corpus[:, 0].astype(np.int64), return_inverse=True)
        sizes, starts = self._margins.sizes, counts.class_starts
        for size in np.unique(sizes).tolist():
            classes = np.flatnonzero(sizes == size)
            had = np.concatenate(
                [counts.cells[starts[index] : starts[index + 1], 0] for index in classes.tolist()]
            )
            lacking = len(classes) - np.bincount(had.astype(np.int64), minlength=len(level_of))
            possible = np.minimum(levels, self._total - size)
            scores = measure.compute(
                Contingency(np.zeros_like(levels), possible, np.full_like(levels, size), self._total)
            )
            terms = np.flatnonzero(lacking)
            yield terms, np.abs(scores)[level_of[terms]], lacking[terms] * size

    def _joint(self, counts: Counts) -> Array:
        """Over the table of a term's presence by all classes. Documents in no class are one more column."""
        total, name = self._total, self._selection.measure
        frequency = counts.corpus[:, 0].astype(np.int64)

        def column_sums(table: Contingency) -> Array:
            result = np.zeros(len(table.n11))
            for row, sign in ((table.with_term, 1), (total - table.with_term, -1)):
                expected = row.astype(float) * table.in_class
                deviation = sign * table.excess / np.maximum(expected, 1)
                result += expected / total * (deviation**2 if name == "chi2" else 2 * divergence(deviation))
            return result

        result = np.zeros(len(frequency))
        classed_with, classed_all = np.zeros((2, len(frequency)), np.int64)
        for terms, table in self._seen(counts):
            np.add.at(result, terms, column_sums(table))
            np.add.at(classed_with, terms, table.n11)
            np.add.at(classed_all, terms, table.in_class)
        # The columns without the term add up as one.
        classed = int(self._margins.sizes.sum())
        result += column_sums(Contingency(np.zeros_like(frequency), frequency, classed - classed_all, total))
        result += column_sums(
            Contingency(frequency - classed_with, frequency, np.full_like(frequency, total - classed), total)
        )
        return result if name in ("chi2", "g2") else result / (2 * total * math.log(2))


def best_of(tables: Iterable[pa.Table], top: int | None) -> pa.Table:
    tables = list(tables)
    rows = pa.concat_tables([table for table in tables if len(table)] or tables[:1])
    return rows.take(pc.sort_indices(rows, [("score", "descending"), ("term", "ascending")])[:top])


def in_turns(ranked: pa.Table, top: int) -> pa.Table:
    """Each class in turn adds its best term that is not yet taken. `ranked` is a result of `score`."""
    terms = ranked["term"].to_pylist()
    taken: dict[str, int] = {}
    queues: dict[str, list[int]] = {}
    for row, label in enumerate(ranked["class"].to_pylist()):
        queues.setdefault(label, []).append(row)
    untaken = [(row for row in rows if terms[row] not in taken) for rows in queues.values()]
    while untaken and len(taken) < top:
        active = []
        for queue in untaken:
            if len(taken) < top and (best := next(queue, None)) is not None:
                taken[terms[best]] = best
                active.append(queue)
        untaken = active
    chosen = take(ranked, np.array(list(taken.values()), np.int64))
    return chosen.select([name for name in ("term", "score", "spelling") if name in chosen.schema.names])
