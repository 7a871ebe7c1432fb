"""--within: a class in one stratum is counted as a class of its own, so that counting need not know of strata."""

import json
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from termsift.arrays import numbered
from termsift.reading.batch import Batch
from termsift.reading.labels import Labels
from termsift.reading.options import STRATUM


class ClassInStratum(NamedTuple):
    """Each document is in exactly one that `is_first`, so those add up to their stratum."""

    stratum: str
    label: str | None  # None for the documents in no class
    is_first: bool

    @classmethod
    def named(cls, name: str) -> "ClassInStratum":
        return cls(*json.loads(name))


def in_strata(batch: Batch) -> Batch:
    """Leaves out the documents that have no stratum."""
    has_stratum = np.diff(batch.keys[STRATUM].offsets) > 0
    batch.audit.tallies["no_stratum"] = int(np.count_nonzero(~has_stratum))
    batch = batch.only(has_stratum)
    stratum_codes, strata = numbered(batch.keys[STRATUM])
    names, width = strata.strings(), len(batch.labels)
    pairs, codes = np.unique(stratum_codes.astype(np.int64) * width + batch.label_codes, return_inverse=True)
    labels = [_classes_in(names[pair // width], batch.labels[pair % width]) for pair in pairs.tolist()]
    return batch.relabelled(labels, codes)


@lru_cache(maxsize=1 << 14)
def _classes_in(stratum: str, labels: Labels) -> Labels:
    own = enumerate(labels or [None])
    return tuple(json.dumps(ClassInStratum(stratum, label, place == 0)) for place, label in own)
