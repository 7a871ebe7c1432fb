"""Runs a method of reduction on a table's terms, and says what it kept."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, strings, take, to_arrow
from termsift.errors import TermsiftError, counted
from termsift.learning.features import stepwise
from termsift.learning.features.clustering import cluster_sums, cluster_terms, information
from termsift.learning.features.projections import Clusters, Dimensions
from termsift.learning.features.reduction import Reduction
from termsift.learning.features.svd import is_solved_densely, latent_axes
from termsift.learning.features.weighting import idf_of, membership, weighted
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.selecting import chosen_terms, counts_within
from termsift.options.declaring import defaults_of
from termsift.options.own import ReduceOptions
from termsift.reading.labels import Labels
from termsift.scoring.measures import round_significant
from termsift.scoring.options import require_contrast
from termsift.scoring.selection import Selection
from termsift.table.table import Table

STEPWISE = {"forward": stepwise.forward, "backward": stepwise.backward}
DEFAULTS = defaults_of(ReduceOptions)
LONGEST_STEPWISE_LIST = 5000
BYTES_PER_COUNT = 48
DIMENSIONS_TOLD = 5

# Gives the training documents' counts of a vocabulary, and their labels.
Documents = Callable[[Vocabulary], tuple[Any, list[Labels]]]


@dataclass(frozen=True)
class Reducing:
    """To `top` features, from the `shortlist` best terms by the measure, or from all."""

    method: str
    top: int = DEFAULTS["top"]
    shortlist: int | None = None
    time_limit: float = DEFAULTS["time_limit"]
    measure: str = DEFAULTS["measure"]
    across: str = DEFAULTS["across"]
    min_df: float = DEFAULTS["min_df"]
    max_df: float | None = None
    selection: Selection = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.time_limit, Real) or not self.time_limit > 0:
            raise TermsiftError(f"--time-limit takes seconds above 0, not {self.time_limit!r}")
        if self.method in STEPWISE and self.shortlist is None:
            object.__setattr__(
                self, "shortlist", max(1000, self.top, min(2 * self.top, LONGEST_STEPWISE_LIST))
            )
        if self.shortlist is not None:
            if self.shortlist < self.top:
                raise TermsiftError(
                    f"--shortlist {self.shortlist} must hold --top {self.top}; raise one or lower the other"
                )
            if self.method in STEPWISE and self.shortlist > LONGEST_STEPWISE_LIST:
                raise TermsiftError(
                    f"{self.method} takes --top and --shortlist up to {LONGEST_STEPWISE_LIST:,}"
                )
        selection = Selection(self.shortlist or 1, self.measure, self.across, self.min_df, self.max_df)
        object.__setattr__(self, "selection", selection)


def reduce_terms(
    engine: PartRunner, table: Table, documents: Documents | None, reducing: Reducing
) -> Reduction:
    method, totals = reducing.method, table.header.totals
    if method != "svd":
        require_contrast(totals)
    vocabulary = chosen_terms(engine, table, reducing.selection, every=reducing.shortlist is None)
    corpus, cells = counts_within(engine, table, vocabulary, with_cells=method == "cluster")
    if method == "cluster":
        return _clustered(vocabulary, corpus[:, 0], cells, totals.classes, reducing.top)

    if documents is None:
        raise TermsiftError(f"{method} needs the documents")
    shape = totals.documents, len(vocabulary)
    if method in STEPWISE:
        numbers = shape[1] * (shape[1] + len(totals.classes))
    else:
        numbers = sum(shape) * (min(shape) if is_solved_densely(shape, reducing.top) else reducing.top)
    engine.budget.require(
        method,
        int(corpus[:, 0].sum()) * BYTES_PER_COUNT + numbers * 8 * 4,
        "lower --top, start from fewer terms with --shortlist or --min-df, "
        "read less with --limit, or give more --memory",
    )
    counts, labels = documents(vocabulary)
    if method == "svd":
        return _latent(vocabulary, counts, reducing.top)
    steps = STEPWISE[method](counts, membership(labels, totals.classes), reducing.top, reducing.time_limit)
    return _chosen(vocabulary, steps)


def _latent(vocabulary: Vocabulary, counts: Any, dimensions: int) -> Reduction:
    idf = idf_of(counts)
    features = weighted(counts, "ltc", idf)
    if not features.data.any():
        raise TermsiftError("every term is in every document, so there are no dimensions to find")
    values, axes = latent_axes(features, dimensions)
    kept = (values**2).sum() / (features.data**2).sum()
    size = f"{counted(len(values), 'dimension')} of {counted(len(vocabulary), 'term')}"
    notes = [f"{size}, with {kept:.1%} of the squared weights"]
    for number, value in enumerate(values[:DIMENSIONS_TOLD].tolist()):
        heaviest = vocabulary.texts.take(np.argsort(-np.abs(axes[:, number]), kind="stable")[:8]).strings()
        notes.append(f"d{number + 1}, with singular value {value:.6g}: {', '.join(heaviest)}")
    return Reduction(vocabulary, Dimensions(idf, axes), notes=tuple(notes))


def _clustered(
    vocabulary: Vocabulary, frequency: Array, cells: Array, classes: list[str], most: int
) -> Reduction:
    inside = sparse.csr_matrix((cells[:, 2], (cells[:, 0], cells[:, 1])), (len(vocabulary), len(classes)))
    # The documents that a term has beyond those of its classes are in none, which is one more column.
    outside = np.maximum(frequency - np.ravel(inside.sum(axis=1)), 0)
    counts = sparse.hstack([inside, sparse.csr_matrix(outside[:, None])], "csr")
    assigned = cluster_terms(counts, most)
    sums = cluster_sums(counts, assigned)
    whole = information(counts)
    kept = information(sums) / whole if whole > 1e-12 else 1
    size = f"{counted(len(sums), 'cluster')} of {counted(len(vocabulary), 'term')}"
    note = f"{size}, with {kept:.1%} of the information on the classes"

    order = np.lexsort((-frequency, assigned))
    assigned = assigned[order]
    columns = {
        "documents": to_arrow(frequency[order]),
        "class": take(strings([*classes, ""]), sums.argmax(axis=1)[assigned]),
        "share": to_arrow(round_significant(sums.max(axis=1) / sums.sum(axis=1))[assigned]),
    }
    return Reduction(vocabulary.subset(order), Clusters(assigned), columns, (note,))


def _chosen(shortlist: Vocabulary, steps: stepwise.Steps) -> Reduction:
    notes = [f"chose {counted(len(steps.terms), 'term')} from a short list of {len(shortlist):,}"]
    if cut_short := steps.taken < steps.needed:
        notes.append(
            f"--time-limit ran out after {steps.taken:,} of {steps.needed:,} steps, so the rest were taken as one"
        )
    scores = to_arrow(round_significant(steps.scores.round(12)))
    return Reduction(shortlist.subset(steps.terms), None, {"score": scores}, tuple(notes), cut_short)
