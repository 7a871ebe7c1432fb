"""From a count table, and for most models the documents too, to a model."""

import math

import numpy as np
import pyarrow.compute as pc

from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts, to_numpy, whole
from termsift.errors import TermsiftError
from termsift.learning.features.projections import Clusters, Dimensions
from termsift.learning.features.reducing import BYTES_PER_COUNT, Documents
from termsift.learning.features.reduction import Reduction
from termsift.learning.features.weighting import COSINE, idf_of, membership, weighted
from termsift.learning.models.bayes import WEIGHTING, Evidence, naive_bayes
from termsift.learning.models.model import Linear, Model, Neighbours
from termsift.learning.models.options import Training
from termsift.learning.models.solvers import Solver, scattered
from termsift.learning.models.thresholds import tuned_thresholds
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.selecting import chosen_terms, counts_within, nonempty, ranked_terms
from termsift.scoring.options import require_contrast
from termsift.table.table import Table

# A model's weights, and the arrays of their size that fitting needs beside them.
BYTES_PER_WEIGHT = 8 * 4


class Trainer:
    """`documents` is None where only the table is at hand."""

    def __init__(
        self, engine: PartRunner, table: Table, documents: Documents | None, training: Training
    ) -> None:
        self._engine, self._table, self._documents, self._training = engine, table, documents, training
        self._totals = totals = table.header.totals
        require_contrast(totals)
        self._any_of = bool(totals.several_classes or totals.no_class)
        self._sizes = np.array([totals.class_documents[name] for name in totals.classes])
        if training.cost and not self._any_of:
            raise TermsiftError(
                "--cost moves each class's own threshold, and here every document has exactly one class"
            )

    def train(self, reduction: Reduction | None = None, decide: bool = True) -> Model:
        """A `reduction` takes the place of selection. Without `decide`, no thresholds are tuned."""
        training, totals, classes = self._training, self._totals, len(self._sizes)
        vocabulary, own_terms = (reduction.vocabulary, None) if reduction else self._choose_terms()
        projection = reduction.projection if reduction else None
        width = len(projection.names) if projection else len(vocabulary)
        self._require_memory(width * classes * BYTES_PER_WEIGHT * (training.model != "knn"))
        corpus, cells = counts_within(self._engine, self._table, vocabulary, with_cells=training.from_table)
        idf = np.zeros(width) if projection else np.log(totals.documents / corpus[:, 0])
        weighting = training.weighting or WEIGHTING.get(training.model, "ltc")
        solver = Solver(
            training.model,
            self._any_of or training.per_class,
            training.smoothing or 1,
            training.neighbours,
            self._engine.budget.workers,
        )
        # Bayes' rule cuts the log odds at the log of the ratio of the costs.
        cut = math.log(training.cost[0] / training.cost[1]) if training.cost else 0.0
        thresholds = np.full(classes, cut) if self._any_of else None
        held = int(corpus[:, 0].sum()) + totals.documents * width * isinstance(projection, Dimensions)
        needed = held * BYTES_PER_COUNT + totals.documents * classes * 32 * self._any_of
        tunes = self._any_of and decide

        scorer: Linear | Neighbours
        if self._documents is None or (training.from_table and not tunes):
            columns = projection.cluster_of_term if isinstance(projection, Clusters) else np.arange(width)
            evidence = self._evidence(corpus, cells, columns)
            del cells  # Fitting is the peak of memory, and needs them no more.
            scorer = _bayes(solver, evidence, own_terms)
        else:
            self._require_memory(needed)
            counts, labels = self._documents(vocabulary)
            if projection:
                counts = projection.of_documents(counts)
                idf, weighting = idf_of(counts), COSINE if isinstance(projection, Dimensions) else weighting
            features, members = weighted(counts, weighting, idf), membership(labels, totals.classes)
            scorer = solver.fit(features, members, own_terms)
            if tunes:
                thresholds = tuned_thresholds(solver, features, members, own_terms, training.cost)
        return Model(
            training.model,
            vocabulary,
            totals.classes,
            self._sizes,
            weighting,
            idf,
            scorer,
            thresholds,
            at_least_one=not (totals.no_class or training.cost),
            reading=self._table.header.counted,
            projection=projection,
            normalised=training.model in WEIGHTING and not solver.against_the_rest,
        )

    def _choose_terms(self) -> tuple[Vocabulary, list[Array] | None]:
        engine, table, training = self._engine, self._table, self._training
        if not training.per_class:
            return chosen_terms(engine, table, training.selection, every=training.top is None), None
        ranked = ranked_terms(engine, table, training.selection)
        terms = pc.unique(whole(ranked["term"]))
        places = to_numpy(pc.index_in(ranked["term"], terms))
        classes = to_numpy(pc.index_in(ranked["class"], Texts.of(self._totals.classes).to_arrow()))
        return nonempty(terms, table), [places[classes == index] for index in range(len(self._sizes))]

    def _evidence(self, corpus: Array, cells: Array, feature_of: Array) -> Evidence:
        column = int(WEIGHTING[self._training.model] == "counts")
        overall = np.bincount(feature_of, corpus[:, column])
        inside = np.zeros((len(overall), len(self._sizes)))
        np.add.at(inside, (feature_of[cells[:, 0]], cells[:, 1]), cells[:, 2 + column].astype(float))
        return Evidence(inside, overall, self._sizes, self._totals.documents)

    def _require_memory(self, needed: int) -> None:
        advice = "keep fewer terms with --top, read less with --limit, or give more --memory"
        if self._documents is not None:
            advice += "; Naive Bayes from a count table holds no documents"
        self._engine.budget.require(self._training.model, needed, advice)


def _bayes(solver: Solver, evidence: Evidence, own_terms: list[Array] | None) -> Linear:
    if own_terms is None:
        return naive_bayes(solver.name, evidence, solver.against_the_rest, solver.smoothing)
    return scattered(
        lambda index, terms: naive_bayes(
            solver.name, evidence.of_one_class(index, terms), True, solver.smoothing
        ),
        own_terms,
        len(evidence.overall),
    )
