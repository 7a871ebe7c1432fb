"""The totals of a table that was counted with --within, whose classes are those of each stratum."""

from collections import Counter
from dataclasses import replace

import numpy as np

from termsift.arrays import Array
from termsift.reading.strata import ClassInStratum
from termsift.table.totals import Totals


def pooled(totals: Totals) -> Totals:
    """As they would be without strata."""
    together = replace(totals, class_documents=Counter(), class_tokens=Counter())
    for name, documents in totals.class_documents.items():
        if (label := ClassInStratum.named(name).label) is None:
            together.no_class += documents
        else:
            together.class_documents[label] += documents
            together.class_tokens[label] += totals.class_tokens[name]
    return together


class Strata:
    """`stratum`, `label`, `is_first` and `documents` tell of each counted class. The label -1 is no class."""

    def __init__(self, totals: Totals) -> None:
        counted = list(map(ClassInStratum.named, totals.classes))
        labels = {
            name: number for number, name in enumerate(sorted({each.label or "" for each in counted} - {""}))
        }
        strata = {name: number for number, name in enumerate(sorted({each.stratum for each in counted}))}
        self.stratum = np.array([strata[each.stratum] for each in counted], np.int64)
        self.label = np.array([labels.get(each.label or "", -1) for each in counted], np.int64)
        self.is_first = np.array([each.is_first for each in counted], bool)
        self.documents = np.array([totals.class_documents[name] for name in totals.classes], np.int64)
        self.sizes = np.bincount(self.stratum, self.documents * self.is_first).astype(np.int64)

    def sizes_of(self, labels: list[int]) -> Array:
        """How many documents of some classes each stratum has."""
        return np.bincount(self.stratum, self.documents * np.isin(self.label, labels)).astype(np.int64)

    @property
    def is_mixed(self) -> Array:
        """Which strata have a class that some of their documents are not in."""
        pairs, places = np.unique(np.column_stack([self.stratum, self.label]), axis=0, return_inverse=True)
        is_partial = np.bincount(places.ravel(), self.documents) < self.sizes[pairs[:, 0]]
        return np.bincount(pairs[is_partial, 0], minlength=len(self.sizes)) > 0
