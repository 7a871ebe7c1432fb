"""Terms that may give a label away: the class has them all but to itself, and too often for chance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termsift.arrays import starts_of
from termsift.scoring.measures import chi2
from termsift.scoring.options import Margins
from termsift.table.counts import Counts

LEAST_DOCUMENTS = 5
LEAST_RATE = 0.02  # of the class's documents
LEAST_PURITY = 0.85  # of the term's documents, the share in the class
LEAST_RATE_RATIO = 20  # so that a class of nearly all documents does not own every term
LEAST_CHI2 = 15
RATE_OF_A_LABEL = 0.9  # a label that was copied into the text is in nearly all of its class
MOST_GIVEAWAYS = 50  # of a class


def only_giveaways(counts: Counts, margins: Margins) -> Counts:
    """The same part of a table, with only such cells."""
    terms, n11 = counts.cells[:, :2].astype(np.int64).T
    frequency = counts.corpus[:, 0].astype(np.int64)[terms]
    pure = np.flatnonzero((n11 >= LEAST_DOCUMENTS) & (n11 >= LEAST_PURITY * frequency))
    classes = counts.cell_classes[pure]
    table = margins.tables(classes, n11[pure], frequency[pure])
    inside, outside = table.n11 / table.in_class, table.n10 / np.maximum(table.total - table.in_class, 1)
    kept = (inside >= np.maximum(LEAST_RATE, LEAST_RATE_RATIO * outside)) & (chi2(table) >= LEAST_CHI2)
    starts = starts_of(np.bincount(classes[kept], minlength=len(counts.classes)))
    return replace(counts, class_starts=starts, cells=counts.cells[pure[kept]])


def without_longer_phrases(terms: Sequence[str]) -> set[str]:
    """Leaves out an n-gram that holds another, since one signature has very many."""
    return {
        term for term in terms if not any(f" {other} " in f" {term} " for other in terms if other != term)
    }


def mark_of(rate: float, repeated_phrase: str | None) -> str:
    """A term that is only `exclusive` may simply be the class's subject."""
    return "giveaway" if repeated_phrase or rate >= RATE_OF_A_LABEL else "exclusive"
