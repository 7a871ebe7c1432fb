"""From a count table, and for most models the documents too, to a model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from termsift.arrays import Array, Texts, to_numpy, whole
from termsift.counting.counts import Counts
from termsift.counting.table import Table
from termsift.errors import TermsiftError, require_choice, require_whole
from termsift.local.engine import LocalEngine
from termsift.local.selecting import every_term, ranked_terms, select_terms
from termsift.models.bayes import WEIGHTING, Evidence, naive_bayes
from termsift.models.model import WEIGHTINGS, Linear, Model, Neighbours, weighted
from termsift.models.solvers import MODELS, Solver, scattered
from termsift.models.thresholds import tuned_thresholds
from termsift.reading.labels import Labels
from termsift.scoring.question import require_contrast
from termsift.scoring.selection import Selection
from termsift.vocabulary import Vocabulary

# A model's weights, and the arrays of their size that fitting needs beside them.
BYTES_PER_WEIGHT = 8 * 4
BYTES_PER_COUNT = 48


def parse_cost(cost: str | Sequence[float] | None) -> tuple[float, float] | None:
    if cost is None:
        return None
    try:
        false_positive, false_negative = map(float, cost.split(",") if isinstance(cost, str) else cost)
        if 0 < false_positive < math.inf and 0 < false_negative < math.inf:
            return false_positive, false_negative
    except (ValueError, TypeError):
        pass
    raise TermsiftError(
        f"--cost takes the costs of a false positive and a false negative, such as 1,5; not {cost!r}"
    )


def membership(labels: Sequence[Labels], classes: Sequence[str]) -> Any:
    """A sparse matrix of documents by classes."""
    number = {name: index for index, name in enumerate(classes)}
    columns = [number[label] for each in labels for label in each or ()]
    starts = np.cumsum([0, *(len(each or ()) for each in labels)])
    return sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(labels), len(classes)))


@dataclass(frozen=True)
class Training:
    model: str = "svm"
    measure: str = "chi2"
    top: int | None = None
    across: str = "max"
    min_df: float = 1
    max_df: float | None = None
    per_class: bool = False
    weighting: str | None = None
    neighbours: int = 30
    cost: Any = None

    def __post_init__(self) -> None:
        require_choice("--model", self.model, MODELS)
        require_whole("--neighbours", self.neighbours, 1)
        object.__setattr__(self, "cost", parse_cost(self.cost))
        assert self.selection
        if self.weighting is not None:
            require_choice(
                "--weighting",
                self.weighting,
                [WEIGHTING[self.model]] if self.model in WEIGHTING else WEIGHTINGS,
            )
        if self.per_class and (self.top is None or self.model == "knn"):
            raise TermsiftError(
                "--per-class needs --top, the terms of each class, and a model other than knn"
            )

    @property
    def selection(self) -> Selection:
        top = 1 if self.top is None else self.top
        return Selection(top, self.measure, self.across, self.min_df, self.max_df)


# Gives the training documents' counts of a vocabulary, and their labels.
Documents = Callable[[Vocabulary], tuple[Any, list[Labels]]]


class Trainer:
    """`documents` is None where only the table is at hand. Without `decide`, no thresholds are tuned."""

    def __init__(
        self, engine: LocalEngine, table: Table, documents: Documents | None, training: Training
    ) -> None:
        self._engine, self._table, self._documents, self._training = engine, table, documents, training
        self._totals = totals = table.header.totals
        require_contrast(totals)
        self._any_of = bool(totals.several_classes or totals.no_class)
        self._sizes = np.array([totals.class_documents[name] for name in totals.classes])
        if documents is None and training.model not in WEIGHTING:
            raise TermsiftError(
                f"{training.model} needs the documents; give the corpus as files, or a model of Naive Bayes"
            )
        if training.cost and not self._any_of:
            raise TermsiftError(
                "--cost moves each class's own threshold, and here every document has exactly one class"
            )

    def train(self, decide: bool = True) -> Model:
        training, totals = self._training, self._totals
        vocabulary, own_terms = self._choose_terms()
        self._require_memory(
            len(vocabulary) * len(self._sizes) * BYTES_PER_WEIGHT * (training.model != "knn")
        )
        frequencies, evidence = self._counts_of(vocabulary)
        idf = np.log(totals.documents / frequencies)
        weighting = training.weighting or WEIGHTING.get(training.model, "ltc")
        solver = Solver(
            training.model, self._any_of or training.per_class, training.neighbours, self._engine.workers
        )
        # Bayes' rule cuts the log odds at the log of the ratio of the costs.
        cut = math.log(training.cost[0] / training.cost[1]) if training.cost else 0.0
        thresholds = np.full(len(self._sizes), cut) if self._any_of else None
        needed = (
            int(frequencies.sum()) * BYTES_PER_COUNT + totals.documents * len(self._sizes) * 32 * self._any_of
        )
        tunes = self._any_of and decide

        scorer: Linear | Neighbours
        if self._documents is None or (evidence and not (tunes and needed <= self._engine.memory)):
            assert evidence
            scorer = _bayes(solver, evidence, own_terms)
        else:
            self._require_memory(needed)
            counts, labels = self._documents(vocabulary)
            features, members = weighted(counts, weighting, idf), membership(labels, totals.classes)
            scorer = solver.fit(features, members, own_terms)
            thresholds = (
                tuned_thresholds(solver, features, members, own_terms, training.cost) if tunes else thresholds
            )
        at_least_one = not (totals.no_class or training.cost)
        return Model(
            training.model,
            vocabulary,
            totals.classes,
            self._sizes,
            weighting,
            idf,
            scorer,
            thresholds,
            at_least_one,
            self._table.header.counted,
        )

    def _choose_terms(self) -> tuple[Vocabulary, list[Array] | None]:
        engine, table, training = self._engine, self._table, self._training
        own_terms = None
        if training.per_class:
            ranked = ranked_terms(engine, table, training.selection)
            terms = pc.unique(whole(ranked["term"]))
            places = to_numpy(pc.index_in(ranked["term"], terms))
            classes = to_numpy(pc.index_in(ranked["class"], Texts.of(self._totals.classes).to_arrow()))
            own_terms = [places[classes == index] for index in range(len(self._sizes))]
        elif training.top:
            terms = whole(select_terms(engine, table, training.selection)["term"])
        else:
            terms = every_term(engine, table, training.min_df, training.max_df).texts.to_arrow()
        if len(terms) == 0:
            raise TermsiftError("no term qualifies; check --text-field, --min-df and --max-df")
        return Vocabulary(Texts.from_arrow(terms), table.header.analyser), own_terms

    def _counts_of(self, vocabulary: Vocabulary) -> tuple[Array, Evidence | None]:
        """Each term's documents and, for Naive Bayes, all that it needs."""
        model, size = self._training.model, len(vocabulary)
        column = int(model == "multinomial-nb")
        corpus, inside = np.zeros((size, 2)), np.zeros((size * (model in WEIGHTING), len(self._sizes)))

        def fill(_: int, counts: Counts) -> None:
            places = vocabulary.places(counts.terms)
            corpus[places[places < size]] = counts.corpus[places < size]
            if len(inside):
                rows = places[counts.cells[:, 0]]
                inside[rows[rows < size], counts.cell_classes[rows < size]] = counts.cells[
                    rows < size, 1 + column
                ]

        self._engine.each_part("training", self._table, fill)
        return corpus[:, 0], Evidence(inside, corpus[:, column], self._sizes, self._totals.documents) if len(
            inside
        ) else None

    def _require_memory(self, needed: int) -> None:
        if needed > self._engine.memory:
            raise TermsiftError(
                f"{self._training.model} would need about {needed >> 20:,} MB; keep fewer terms with --top, "
                "read less with --limit, give more --memory, or choose Naive Bayes, which holds no documents"
            )


def _bayes(solver: Solver, evidence: Evidence, own_terms: list[Array] | None) -> Linear:
    if own_terms is None:
        return naive_bayes(solver.name, evidence, solver.against_the_rest)
    return scattered(
        lambda index, terms: naive_bayes(solver.name, evidence.of_one_class(index, terms), True),
        own_terms,
        len(evidence.overall),
    )
