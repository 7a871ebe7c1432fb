"""Which training documents are held out. Copies go together, or a model would be judged on what it has seen."""

from typing import Any

import numpy as np

from termsift.arrays import Array

MOST_HELD, MOST_SCORES = 2000, 1 << 22
# Documents with fewer terms, as under a small --top, are often alike by chance. New ones will be so too.
TERMS_OF_A_COPY = 5
FEW_TEXTS = 8


def row_hashes(counts: Any) -> Array:
    """That of a document without terms is 0."""
    return np.asarray(counts @ np.random.default_rng(0).normal(size=counts.shape[1]))


def shuffled_texts(counts: Any) -> Array:
    """Numbers the distinct texts in a random order, and gives each document's."""
    random, is_short = np.random.default_rng(0), counts.getnnz(axis=1) < TERMS_OF_A_COPY
    distinct, texts = np.unique(
        np.where(is_short, random.normal(size=len(is_short)), row_hashes(counts)), return_inverse=True
    )
    return (
        random.permutation(len(distinct))[texts]
        if len(distinct) >= FEW_TEXTS
        else random.permutation(len(texts))
    )


def documents_to_hold(counts: Any, classes: int) -> Array:
    texts = shuffled_texts(counts)
    share = min(1 / 5, min(MOST_HELD, MOST_SCORES // classes) / len(texts))
    return np.flatnonzero(texts < max(1, int(share * (texts.max() + 1))))
