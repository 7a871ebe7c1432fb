"""The rows that users see."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from termsift.analysis import Analyser
from termsift.arrays import Array, positions_within, strings, take, to_arrow
from termsift.scoring.measures import Contingency
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.significance import STATISTICS, statistics
from termsift.table.totals import Totals

BATCH_ROWS = 1 << 16
TEXT = pa.large_string()


class Results:
    def __init__(self, totals: Totals, scoring: Scoring, analyser: Analyser) -> None:
        self._totals, self._scoring, self._stemmed = totals, scoring, analyser.stem is not None
        columns = [("class", TEXT), ("term", TEXT), ("rank", pa.int64()), ("score", pa.float64())]
        columns += [*((cell, pa.int64()) for cell in ("n11", "n10", "n01", "n00")), ("direction", TEXT)]
        if self._stemmed:
            columns.append(("spelling", TEXT))
        if scoring.stats:
            columns += [*((name, pa.float64()) for name in STATISTICS), ("test", TEXT)]
        self.schema = pa.schema(columns)

    def reader(
        self, groups: Iterable[ScoredPairs], before: Mapping[int, int] | None = None
    ) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.schema, self.batches(groups, before))

    def _documents(self, rows: Array) -> Contingency:
        """The tables of the same pairs, in documents."""
        margins = Margins(self._totals, replace(self._scoring, unit="documents"))
        return margins.tables(
            rows["class"], rows["documents_in"], rows["documents_in"] + rows["documents_out"]
        )

    def batches(
        self, groups: Iterable[ScoredPairs], before: Mapping[int, int] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """From pairs that are in order, within and across the groups. Some classes may have had rows `before`."""
        margins, top_k = Margins(self._totals, self._scoring), self._scoring.top_k
        classes, directions = strings(self._totals.classes), strings(["negative", "none", "positive"])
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
                table = margins.tables(rows["class"], rows["n11"], rows["with_term"])
                columns = [take(classes, rows["class"]), take(pairs.terms, rows["term"])]
                columns += map(to_arrow, (ranks, rows["score"], table.n11, table.n10, table.n01, table.n00))
                columns.append(take(directions, np.sign(table.excess).astype(int) + 1))
                if self._stemmed:
                    columns.append(take(pairs.spellings, rows["term"]))
                if self._scoring.stats and len(rows):
                    numbers, exact = statistics(table, self._documents(rows) if margins.column else table)
                    columns += [*map(to_arrow, numbers), take(strings(["chi2", "fisher"]), exact.astype(int))]
                if len(rows):
                    yield pa.RecordBatch.from_arrays(columns, schema=self.schema)
