"""Tries measures, reductions, numbers of features and models on documents that are held as counts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termsift.analysis.vocabulary import Vocabulary
from termsift.errors import TermsiftError
from termsift.learning.evaluation.judging import judge_scores
from termsift.learning.evaluation.scorecard import Scorecard
from termsift.learning.evaluation.splits import Sample, Split
from termsift.learning.features.reducing import Reducing, reduce_terms
from termsift.learning.features.reduction import Reduction
from termsift.learning.features.weighting import membership
from termsift.learning.models.options import NO_REDUCTION, Training, can_learn_from
from termsift.learning.models.training import Trainer
from termsift.mapreduce.engine import PartRunner
from termsift.output.curves import METRICS
from termsift.reading.labels import Labels
from termsift.table.counts import Counts
from termsift.table.table import MemoryTable, Table
from termsift.table.totals import Totals


@dataclass(frozen=True)
class Trial:
    asked: dict[str, str]  # the first columns of its row
    training: Training  # equal for trials that differ only in options that have no say


def grid(
    models: Sequence[str],
    reductions: Sequence[str],
    measures: Sequence[str],
    tops: Sequence[int | None],
    **shared: Any,
) -> list[Trial]:
    """Every combination that can be trained. With all terms, nothing is selected or reduced."""
    trials = {}
    for model, reduce, measure, top in product(models, reductions, measures, tops):
        method = reduce if top and reduce != NO_REDUCTION else None
        if not can_learn_from(model, method):
            continue
        own: dict[str, Any] = {
            "shortlist": shared["shortlist"] if method else None,
            "per_class": shared["per_class"] and top is not None,
        }
        training = Training(model, measure, top, reduce=method, **shared | own)
        if top is None or (training.reducing and training.reducing.shortlist is None):
            training = replace(training, measure=Training.measure)
        asked = {
            "model": model,
            "reduce": method or NO_REDUCTION,
            "measure": measure,
            "top": str(top or "all"),
        }
        trials[tuple(asked.values())] = Trial(asked, training)
    return list(trials.values())


class Outcome(NamedTuple):
    terms: int
    features: int
    card: Scorecard


class Sweep:
    """The `splits` are over `everything`, the training corpus's whole vocabulary."""

    def __init__(
        self, engine: PartRunner, table: Table, everything: Vocabulary, splits: Sequence[Split]
    ) -> None:
        self._engine, self._header, self._everything, self._splits = engine, table.header, everything, splits
        self.cut_short = 0  # the stepwise selections that ran out of time

    def rows(self, trials: Sequence[Trial], share: float, metric: str) -> Iterator[dict[str, Any]]:
        """The figures are of all the splits' test documents together."""
        # Rankings need no thresholds, and tuning those takes most of the time.
        decide = metric != "precision_11pt"
        judges = [self._judge(split, share, decide) for split in self._splits]

        @cache
        def results(training: Training) -> dict[str, Any]:
            outcomes, card = [judge(training) for judge in judges], Scorecard()
            for outcome in outcomes:
                card.merge(outcome.card)
            figures = card.figures()
            return {
                "terms": round(fmean(outcome.terms for outcome in outcomes)),
                "features": round(fmean(outcome.features for outcome in outcomes)),
                **{name: round(figures[name], 6) for name in (METRICS if decide else [metric])},
            }

        return ({**trial.asked, "share": share, **results(trial.training)} for trial in trials)

    def _judge(self, split: Split, share: float, decide: bool) -> Callable[[Training], Outcome]:
        """Trains on a share of the documents, which selection and tuning never see past."""
        order = np.random.default_rng(0).permutation(len(split.train.labels))
        sample = split.train.take(np.sort(order[: max(2, round(share * len(order)))]))
        table, documents = self._table_of(*sample), partial(self._columns, sample)
        if (share < 1 or len(self._splits) > 1) and len({*sample.labels}) < 2:
            cause, advice = (
                (f"--share {share}", "raise it")
                if share < 1
                else ("a fold", "each class needs two distinct texts")
            )
            raise TermsiftError(
                f"{cause} leaves {len(sample.labels)} documents, all with the same label; {advice}"
            )

        @cache
        def reduction(reducing: Reducing) -> Reduction:
            result = reduce_terms(self._engine, table, documents, reducing)
            self.cut_short += result.cut_short
            return result

        def judge(training: Training) -> Outcome:
            trainer = Trainer(self._engine, table, documents, training)
            model = trainer.train(
                reduction(training.reducing) if training.reducing else None, decide, calibrate=False
            )
            card, (held_out, truth) = Scorecard(), self._columns(split.test, model.vocabulary)
            for rows in model.pieces(len(truth)):
                judge_scores(card, model, model.scores(held_out[rows]), truth[rows])
            return Outcome(len(model.vocabulary), len(model.idf), card)

        return judge

    def _columns(self, sample: Sample, chosen: Vocabulary) -> Sample:
        return Sample(sample.counts[:, self._everything.places(chosen.texts)], sample.labels)

    def _table_of(self, counts: Any, labels: list[Labels]) -> Table:
        """The count table of some training documents, so that selection sees no others."""
        sizes = Counter(name for each in labels for name in each or ())
        lengths = [len(each or ()) for each in labels]
        several, none = sum(length > 1 for length in lengths), lengths.count(0)
        totals = Totals(len(labels), int(counts.sum()), none, several, class_documents=sizes)
        seen = np.flatnonzero(counts.getnnz(axis=0))
        counts, members = counts[:, seen], membership(labels, totals.classes).T
        present = counts.sign()
        documents, occurrences = (
            sparse.csr_matrix(members @ each).sorted_indices() for each in (present, counts)
        )
        corpus = np.column_stack([np.ravel(each.sum(axis=0)) for each in (present, counts)])
        cells = np.column_stack([documents.indices, documents.data, occurrences.data]).astype(np.uint64)
        part = Counts(
            self._everything.texts.take(seen),
            corpus.astype(np.uint64),
            totals.classes,
            documents.indptr,
            cells,
        )
        return MemoryTable(replace(self._header, totals=totals), [lambda: part])
