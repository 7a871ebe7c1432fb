"""The rows that users see."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pyarrow as pa

from termsift.analysis import Analyser
from termsift.arrays import Array, positions_within, strings, take, to_arrow
from termsift.scoring.measures import Contingency, round_significant
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import STRATIFIED_PAIR, ScoredPairs
from termsift.scoring.significance import STATISTICS, rates_of, statistics
from termsift.table.totals import Totals

BATCH_ROWS = 1 << 16
TEXT = pa.large_string()


class Results:
    def __init__(self, totals: Totals, scoring: Scoring, analyser: Analyser) -> None:
        self._totals, self._scoring, self._analyser = totals, scoring, analyser
        columns = [("class", TEXT), ("term", TEXT), ("rank", pa.int64()), ("score", pa.float64())]
        columns += [*((cell, pa.int64()) for cell in ("n11", "n10", "n01", "n00")), ("direction", TEXT)]
        if analyser.stem:
            columns.append(("spelling", TEXT))
        if scoring.stats:
            columns += [*((name, pa.float64()) for name in STATISTICS), ("test", TEXT)]
        if scoring.stats and scoring.q_values:
            columns.append(("log10_q", pa.float64()))
        if analyser.phrases:
            columns.append(("covers", TEXT))
        self.schema = pa.schema(columns)

    def reader(
        self, groups: Iterable[ScoredPairs], before: Mapping[int, int] | None = None
    ) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches(groups, before))

    def batches(
        self, groups: Iterable[ScoredPairs], before: Mapping[int, int] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """From pairs that are in order, within and across the groups. Some classes may have had rows `before`."""
        margins, top_k = Margins(self._totals, self._scoring), self._scoring.top_k
        classes = strings(margins.classes)
        given = np.zeros(len(classes), np.int64)
        for label, earlier in (before or {}).items():
            given[label] = earlier
        for pairs in groups:
            for start in range(0, len(pairs.rows), BATCH_ROWS):
                rows = pairs.rows[start : start + BATCH_ROWS]
                lengths = np.bincount(rows["class"], minlength=len(classes))
                ranks = given[rows["class"]] + positions_within(lengths) + 1
                given += lengths
                if top_k is not None:
                    rows, ranks = rows[ranks <= top_k], ranks[ranks <= top_k]
                if len(rows):
                    names = [take(classes, rows["class"]), take(pairs.terms, rows["term"]), to_arrow(ranks)]
                    columns = [*names, *self._columns(pairs, rows, margins)]
                    yield pa.RecordBatch.from_arrays(columns, schema=self.schema)

    def _columns(self, pairs: ScoredPairs, rows: Array, margins: Margins) -> Iterator[pa.Array]:
        """From the score on."""
        table = margins.tables(rows["class"], rows["n11"], rows["with_term"])
        yield from map(to_arrow, (rows["score"], table.n11, table.n10, table.n01, table.n00))
        yield take(strings(["negative", "none", "positive"]), directions_of(rows, margins) + 1)
        if self._analyser.stem:
            yield take(pairs.spellings, rows["term"])
        if self._scoring.stats:
            yield from self._statistics(rows, table, margins)
        if self._analyser.phrases:
            yield covers_of(pairs, rows)

    def _statistics(self, rows: Array, table: Contingency, margins: Margins) -> Iterator[pa.Array]:
        if rows.dtype == STRATIFIED_PAIR:
            ratio, margin, tests = rows["log_odds"], rows["margin"], ["cmh", "binomial"]
            numbers, exact = (
                [*rates_of(table), ratio, ratio - margin, ratio + margin, rows["log10_p"]],
                rows["is_exact"],
            )
        else:
            documents, tests = table, ["chi2", "fisher"]
            if margins.column:
                inside, outside = rows["documents_in"], rows["documents_out"]
                documents = margins.in_documents().tables(rows["class"], inside, inside + outside)
            numbers, exact = statistics(table, documents)
        yield from (to_arrow(round_significant(column)) for column in numbers)
        yield take(strings(tests), exact.astype(int))
        if self._scoring.q_values:
            yield to_arrow(round_significant(self._scoring.q_values.of(rows["class"], numbers[-1])))


def directions_of(rows: Array, margins: Margins) -> Array:
    """1 for a positive pair, -1 for a negative one, and else 0."""
    is_stratified = rows.dtype == STRATIFIED_PAIR
    excess = (
        rows["excess"]
        if is_stratified
        else margins.tables(rows["class"], rows["n11"], rows["with_term"]).excess
    )
    return np.asarray(np.sign(excess), int)


def covers_of(pairs: ScoredPairs, rows: Array) -> pa.Array:
    """Phrases that were asked for by name are not folded."""
    return strings([""] * len(rows)) if pairs.covers is None else take(pairs.covers, rows["term"])
