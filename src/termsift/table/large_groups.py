"""A group that is too large for memory is counted in pieces, as a class of its own. Here it becomes one document."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termsift.table.arithmetic import regrouped
from termsift.table.counts import Counts
from termsift.table.totals import Totals

MARK = " "  # no label starts with a space


def class_of_group(labels: Sequence[str], group: str) -> str:
    return MARK + json.dumps([labels, group])


def is_group(name: str) -> bool:
    return name.startswith(MARK)


def totals_with_whole_groups(totals: Totals) -> Totals:
    whole = replace(totals, class_documents=Counter(), class_tokens=Counter())
    for name, documents in totals.class_documents.items():
        labels = labels_of_class(name)
        if is_group(name):
            whole.documents -= documents - 1
            whole.grouped += documents - 1
            whole.no_class += len(labels) == 0
            whole.several_classes += len(labels) > 1
        for label in labels:
            whole.class_documents[label] += 1 if is_group(name) else documents
            whole.class_tokens[label] += totals.class_tokens[name]
    return whole


def counts_with_whole_groups(counts: Counts, classes: list[str]) -> Counts:
    """`classes` are those of the totals with whole groups."""
    if not any(map(is_group, counts.classes)):
        return counts
    corpus, cells = counts.corpus.copy(), counts.cells.copy()
    of_groups = np.array(list(map(is_group, counts.classes)))[counts.cell_classes]
    np.subtract.at(corpus[:, 0], cells[of_groups, 0].astype(np.int64), cells[of_groups, 1] - 1)
    cells[of_groups, 1] = 1
    return regrouped(
        replace(counts, corpus=corpus, cells=cells), list(map(labels_of_class, counts.classes)), classes
    )


def labels_of_class(name: str) -> list[str]:
    """Those of a group, or the class itself."""
    return list(json.loads(name)[0]) if is_group(name) else [name]
