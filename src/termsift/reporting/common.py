"""The commonest terms of every class, among which the plot shows one class's best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts, places_by_bucket
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.selecting import counts_within, ranked_terms
from termsift.reporting.rankings import shown_as
from termsift.scoring.options import Scoring
from termsift.scoring.selection import Selection, in_turns
from termsift.table.table import Table
from termsift.table.totals import Totals

MOST_TERMS, MOST_OF_A_CLASS, MOST_OF_ALL_CLASSES = 10_000, 4000, 60_000
MOST_CELLS = 250_000  # about a megabyte of the page
MOST_LOOKED_UP = 4_000_000  # cells, if every class had every term


@dataclass(frozen=True)
class CommonTerms:
    terms: list[str]
    spellings: list[str]
    documents: list[int]
    cells: Array  # rows of term, class and documents, in the order of the terms

    @classmethod
    def of(
        cls, engine: PartRunner, table: Table, asked: Scoring, also: Sequence[dict[str, str]]
    ) -> "CommonTerms":
        """The terms of some other rows come first, and then the classes take turns."""
        classes, analyser = len(table.header.totals.class_documents), table.header.analyser
        depth = max(1, min(MOST_OF_A_CLASS, MOST_OF_ALL_CLASSES // classes))
        ranked = ranked_terms(
            engine, table, Selection(depth, "df", min_df=asked.min_df, max_df=asked.max_df, hide=asked.hide)
        )
        commonest = in_turns(ranked, max(1, min(MOST_TERMS, MOST_LOOKED_UP // classes))).to_pylist()
        spellings = {
            row["term"]: shown_as(row["term"], row.get("spelling", ""), analyser)
            for row in (*also, *commonest)
        }
        corpus, cells = counts_within(engine, table, Vocabulary(Texts.of(spellings), analyser))
        cells = cells[np.argsort(cells[:, 0], kind="stable"), :3]
        every = cls(list(spellings), list(spellings.values()), corpus[:, 0].tolist(), cells)
        return every.first(int(cells[MOST_CELLS, 0])) if len(cells) > MOST_CELLS else every

    def first(self, terms: int) -> "CommonTerms":
        cells = self.cells[self.cells[:, 0] < terms]
        return replace(
            self,
            terms=self.terms[:terms],
            spellings=self.spellings[:terms],
            documents=self.documents[:terms],
            cells=cells,
        )

    def homes(self, totals: Totals) -> list[tuple[str, str, int]]:
        """Each term with the class where it has the highest rate, and its documents there."""
        classes = totals.classes
        terms, labels, documents = self.cells.T
        rates = documents / np.array([totals.class_documents[name] for name in classes])[labels]
        best = np.lexsort((labels, -rates, terms))[np.flatnonzero(np.diff(terms, prepend=-1))]
        return [(self.terms[term], classes[label], own) for term, label, own in self.cells[best].tolist()]

    def by_class(self, classes: int) -> list[list[int]]:
        """In turn, how far each term that a class has is from the one before, and its documents there."""
        return [
            np.column_stack([np.diff(self.cells[rows, 0], prepend=0), self.cells[rows, 2]]).ravel().tolist()
            for rows in places_by_bucket(self.cells[:, 1], classes)
        ]
