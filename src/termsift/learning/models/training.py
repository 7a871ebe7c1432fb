"""From a count table, and for most models the documents too, to a model."""

import math

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts, to_numpy, whole
from termsift.errors import TermsiftError
from termsift.learning.features.projections import Clusters, Dimensions
from termsift.learning.features.reducing import BYTES_PER_COUNT, Documents
from termsift.learning.features.reduction import Reduction
from termsift.learning.features.weighting import COSINE, idf_of, membership
from termsift.learning.models.bayes import WEIGHTING, Evidence, naive_bayes
from termsift.learning.models.fitting import Fit, Fitting
from termsift.learning.models.linear import MOST_DENSE_WEIGHTS, AnyLinear
from termsift.learning.models.model import Model
from termsift.learning.models.options import Training
from termsift.learning.models.solvers import Solver, scattered
from termsift.learning.models.thresholds import SCORES_AT_ONCE
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.selecting import chosen_terms, counts_within, nonempty, ranked_terms
from termsift.scoring.options import require_contrast
from termsift.table.table import Table

# A model's weights, and the arrays of their size that fitting needs beside them.
BYTES_PER_WEIGHT = 8 * 4
BYTES_PER_SCORE = 32
MAY_BE_SPARSE = {"svm": 12, "multinomial-nb": 16, "complement-nb": 16}  # and their bytes for a dense weight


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

    def train(self, reduction: Reduction | None = None, decide: bool = True, calibrate: bool = True) -> Model:
        """A `reduction` takes the place of selection. Without `decide`, no thresholds are tuned."""
        training, totals, classes = self._training, self._totals, len(self._sizes)
        vocabulary, own_terms = (reduction.vocabulary, None) if reduction else self._choose_terms()
        projection = reduction.projection if reduction else None
        width = len(projection.names) if projection else len(vocabulary)
        self._require_memory(self._bytes_of_weights(width * classes))
        corpus, cells = counts_within(self._engine, self._table, vocabulary, with_cells=training.from_table)
        idf = np.zeros(width) if projection else np.log(totals.documents / corpus[:, 0])
        weighting = training.own_weighting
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
        tunes = self._any_of and decide

        # The SVM gives held-out scores at little cost, and the others take a second fit.
        calibrate &= training.calibrate or tunes or (training.model == "svm" and not training.per_class)

        if self._documents is None or (training.from_table and not tunes):
            columns = projection.cluster_of_term if isinstance(projection, Clusters) else np.arange(width)
            evidence = self._evidence(corpus, cells, columns)
            del cells  # Fitting is the peak of memory, and needs them no more.
            fit = Fit(_bayes(solver, evidence, own_terms), idf)
        else:
            dense_width = width if isinstance(projection, Dimensions) else 0
            self._require_memory(self._bytes_of_documents(int(corpus[:, 0].sum()), dense_width))
            counts, labels = self._documents(vocabulary)
            if projection:
                counts = projection.of_documents(counts)
                idf = idf_of(counts)
                weighting = COSINE if isinstance(projection, Dimensions) else weighting
            fitting = Fitting(solver, counts, membership(labels, totals.classes), weighting, idf, own_terms)
            if tunes:
                fit = fitting.with_thresholds(training.cost, calibrate)
            else:
                fit = fitting.calibrated() if calibrate and not self._any_of else fitting.plain()
        return Model(
            training.model,
            vocabulary,
            totals.classes,
            self._sizes,
            weighting,
            fit.idf,
            fit.scorer,
            fit.thresholds if tunes else thresholds,
            at_least_one=not (totals.no_class or training.cost),
            reading=self._table.header.counted,
            projection=projection,
            normalised=training.model in WEIGHTING and not solver.against_the_rest,
            calibration=fit.calibration,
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
        places = feature_of[cells[:, 0]], cells[:, 1]
        inside = sparse.csc_matrix(
            (cells[:, 2 + column].astype(float), places), (len(overall), len(self._sizes))
        )
        return Evidence(inside, overall, self._sizes, self._totals.documents)

    def _bytes_of_weights(self, count: int) -> int:
        model = self._training.model
        if model in MAY_BE_SPARSE and not self._training.per_class:
            return min(count, MOST_DENSE_WEIGHTS) * MAY_BE_SPARSE[model]
        return 0 if model == "knn" else count * BYTES_PER_WEIGHT

    def _bytes_of_documents(self, counts: int, dense_width: int) -> int:
        """Of their sparse counts, of any latent dimensions, and of the scores by which thresholds are tuned."""
        documents = self._totals.documents
        scores = min(documents * len(self._sizes), SCORES_AT_ONCE) if self._any_of else 0
        return (counts + documents * dense_width) * BYTES_PER_COUNT + scores * BYTES_PER_SCORE

    def _require_memory(self, needed: int) -> None:
        advice = "keep fewer terms with --top, read less with --limit, or give more --memory"
        if self._training.model not in MAY_BE_SPARSE:
            advice += "; svm, multinomial-nb and complement-nb take any number of classes"
        elif self._documents is not None:
            advice += "; Naive Bayes from a count table holds no documents"
        self._engine.budget.require(self._training.model, needed, advice)


def _bayes(solver: Solver, evidence: Evidence, own_terms: list[Array] | None) -> AnyLinear:
    if own_terms is None:
        return naive_bayes(solver.name, evidence, solver.against_the_rest, solver.smoothing)
    return scattered(
        lambda index, terms: naive_bayes(
            solver.name, evidence.of_one_class(index, terms), True, solver.smoothing
        ),
        own_terms,
        len(evidence.overall),
    )
