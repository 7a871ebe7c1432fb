"""What merging needs beside adding: cutting a partial table into buckets, and subtracting."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from termsift.arrays import Array, places_by_bucket, positions_within, starts_of
from termsift.errors import TermsiftError
from termsift.table.counts import Counts, add_counts
from termsift.table.spellings import places_among, split_spellings, summed
from termsift.table.totals import Totals

NOT_PART = "--minus takes only documents that the other tables hold"


def split_counts(counts: Counts, buckets: int, among: range) -> Iterator[tuple[int, Counts]]:
    """Each bucket with its terms, and with all the classes. Only the buckets `among` some are given."""
    place_of = places_among(counts.terms, buckets, among)
    by_place = (
        places_by_bucket(places, len(among) + 1) for places in (place_of, place_of[counts.cells[:, 0]])
    )
    number = np.zeros(len(place_of), counts.cells.dtype)
    spellings = split_spellings(counts.spellings, buckets, among)
    for bucket, terms, rows, spelled in zip(among, *by_place, spellings, strict=False):
        number[terms] = np.arange(len(terms))
        cells = counts.cells.take(rows, axis=0)
        cells[:, 0] = number[cells[:, 0]]
        starts, corpus = np.searchsorted(rows, counts.class_starts), counts.corpus.take(terms, axis=0)
        yield bucket, Counts(counts.terms.take(terms), corpus, counts.classes, starts, cells, spelled)


def subset(counts: Counts, kept: Array) -> Counts:
    """The terms that a mask marks, without their spellings."""
    rows = np.flatnonzero(kept[counts.cells[:, 0]])
    cells = counts.cells[rows]
    cells[:, 0] = (np.cumsum(kept) - 1)[cells[:, 0]]
    starts = np.searchsorted(rows, counts.class_starts)
    return Counts(counts.terms.take(np.flatnonzero(kept)), counts.corpus[kept], counts.classes, starts, cells)


def cells_of(counts: Counts, classes: Array) -> Array:
    """The places of the cells of some classes, one after another."""
    lengths = np.diff(counts.class_starts)[classes]
    places: Array = np.repeat(counts.class_starts[classes], lengths) + positions_within(lengths)
    return places


def regrouped(counts: Counts, targets: Sequence[Sequence[str]], classes: list[str]) -> Counts:
    """Adds the cells of class c to each of `targets[c]`, which are among `classes`. The terms keep their order."""
    sources = np.repeat(np.arange(len(targets)), list(map(len, targets)))
    lengths, cells = np.diff(counts.class_starts)[sources], counts.cells
    if any(len(own) != 1 for own in targets):
        cells = cells[cells_of(counts, sources)]
    names = list(chain.from_iterable(targets))
    return add_counts([replace(counts, classes=names, class_starts=starts_of(lengths), cells=cells)], classes)


def subtract(plus: Counts, minus: Counts, totals: Totals) -> Counts:
    """Both have the same classes. The result has those of `totals`, which is the difference of theirs."""
    negative = replace(minus, corpus=-minus.corpus.astype(np.uint64), cells=minus.cells.astype(np.uint64))
    negative.cells[:, 1:] = -negative.cells[:, 1:]
    if minus.spellings is not None:
        negative = replace(
            negative,
            spellings=minus.spellings.set_column(2, "occurrences", pc.negate(minus.spellings["occurrences"])),
        )
    left = add_counts([plus, negative], plus.classes)  # unsigned sums wrap to the signed difference
    left = left if left.spellings is None else replace(left, spellings=summed(left.spellings))

    corpus, cells = left.corpus.astype(np.int64), left.cells.astype(np.int64)
    sizes = np.array([totals.class_documents[name] for name in left.classes], np.int64)[left.cell_classes]
    term, n11, occurrences = cells.T
    n10 = corpus[term, 0] - n11
    impossible = (
        (corpus[:, 0] < 0)
        | (corpus[:, 0] > np.minimum(corpus[:, 1], totals.documents))
        | ((corpus[:, 0] == 0) & (corpus[:, 1] > 0))
    )
    impossible_cells = (
        (n11 < 0)
        | (n11 > np.minimum(occurrences, sizes))
        | (n10 < 0)
        | (n10 > totals.documents - sizes)
        | ((n11 == 0) & (occurrences > 0))
    )
    impossible[term[impossible_cells]] = True
    if impossible.any():
        name = left.terms.take(np.flatnonzero(impossible)[:1]).strings()[0]
        raise TermsiftError(f"the counts of the term {name!r} would fall below zero; {NOT_PART}")
    if (
        left.spellings is not None
        and len(left.spellings)
        and pc.min(left.spellings["occurrences"]).as_py() < 0
    ):
        raise TermsiftError(f"the counts of a spelling would fall below zero; {NOT_PART}")

    kept_terms, kept_cells = corpus[:, 0] > 0, left.cells[n11 > 0]
    kept_cells[:, 0] = (np.cumsum(kept_terms) - 1)[term[n11 > 0]]
    lengths = np.bincount(left.cell_classes[n11 > 0], minlength=len(left.classes))
    starts = starts_of(lengths[np.array([name in totals.class_documents for name in left.classes], bool)])
    return Counts(
        left.terms.take(np.flatnonzero(kept_terms)),
        left.corpus[kept_terms],
        totals.classes,
        starts,
        kept_cells,
        left.spellings,
    )
