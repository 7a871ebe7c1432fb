"""Tries measures, sizes of vocabulary and models on two corpora that are each read once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from termsift.counting.counts import Counts
from termsift.counting.table import Table
from termsift.counting.totals import Totals
from termsift.evaluation.judging import judge_scores
from termsift.evaluation.scorecard import Scorecard
from termsift.local.engine import LocalEngine
from termsift.local.matrix import Matrix
from termsift.models.training import Trainer, Training, membership
from termsift.reading.labels import Labels
from termsift.vocabulary import Vocabulary

METRICS = ("micro_f1", "macro_f1", "accuracy", "precision_11pt")
ONE_POINT = 0.01


class Sweep:
    """`train` and `test` are over `everything`, the training corpus's whole vocabulary."""

    def __init__(
        self, engine: LocalEngine, table: Table, everything: Vocabulary, train: Matrix, test: Matrix
    ) -> None:
        self._engine, self._header, self._everything = engine, table.header, everything
        self._train, self._test = train.labelled(), test.labelled()

    def trials(
        self,
        training: Training,
        models: Sequence[str],
        measures: Sequence[str],
        tops: Sequence[int | None],
        shares: Sequence[float],
        metric: str,
        per_class: bool,
    ) -> Iterator[dict[str, Any]]:
        counts, labels = self._train
        order = np.random.default_rng(0).permutation(len(labels))
        for share in shares:
            rows = np.sort(order[: max(2, round(share * len(labels)))])
            sample = counts[rows], [labels[row] for row in rows.tolist()]
            table = self._table_of(*sample)
            done: dict[object, dict[str, Any]] = {}
            for model, measure, top in product(models, measures, tops):
                key = (model, top and measure, top)  # without selection the measure has no say
                if key not in done:
                    own = replace(
                        training,
                        model=model,
                        measure=measure,
                        top=top,
                        per_class=per_class and top is not None,
                    )
                    done[key] = self._trial(table, sample, own, metric)
                yield {
                    "model": model,
                    "measure": measure,
                    "top": str(top or "all"),
                    "share": float(share),
                    **done[key],
                }

    def _trial(
        self, table: Table, sample: tuple[Any, list[Labels]], training: Training, metric: str
    ) -> dict[str, Any]:
        def columns(counts: Any, vocabulary: Vocabulary) -> Any:
            return counts[:, self._everything.places(vocabulary.texts)]

        # Rankings need no thresholds, and tuning those takes most of the time.
        decide = metric != "precision_11pt"
        model = Trainer(
            self._engine, table, lambda chosen: (columns(sample[0], chosen), sample[1]), training
        ).train(decide)
        card = Scorecard()
        judge_scores(card, model, model.scores(columns(self._test[0], model.vocabulary)), self._test[1])
        figures = card.figures()
        return {
            "terms": len(model.vocabulary),
            **{name: round(figures[name], 6) for name in (METRICS if decide else [metric])},
        }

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
        return Table(replace(self._header, totals=totals), [lambda: part])


def smallest_near_best(trials: pa.Table, metric: str) -> str:
    rows = trials.to_pylist()
    rows = [row for row in rows if row["share"] == max(each["share"] for each in rows)]
    best = max(row[metric] for row in rows)
    row = min(
        (row for row in rows if row[metric] >= best - ONE_POINT), key=lambda row: (row["terms"], -row[metric])
    )
    return (
        f"the smallest vocabulary within a point of the best {metric} ({best:.3f}) has {row['terms']:,} terms: "
        f"{row['model']} by {row['measure']}, at {row[metric]:.3f}"
    )


def plot(trials: pa.Table, metric: str, path: Any, format: str) -> None:
    """A panel for each model: the metric against the terms, or against the share if only that varies."""
    from matplotlib.figure import Figure

    rows = trials.to_pylist()
    models = list(dict.fromkeys(row["model"] for row in rows))
    varied = {name: len({row[name] for row in rows}) > 1 for name in ("top", "share")}
    across = "share" if varied["share"] and not varied["top"] else "terms"
    figure = Figure((4.5 * len(models), 3.6), layout="constrained")
    for axes, model in zip(
        figure.subplots(1, len(models), sharey=True, squeeze=False)[0], models, strict=True
    ):
        curves: dict[str, list[tuple[float, float]]] = {}
        for row in (row for row in rows if row["model"] == model):
            name = row["measure"] + (
                f", {row['share']:.0%} of the data" if varied["share"] and varied["top"] else ""
            )
            curves.setdefault(name, []).append((row[across], row[metric]))
        for name, points in curves.items():
            axes.plot(*zip(*sorted(points), strict=True), marker="o", markersize=3, label=name)
        axes.set(title=model, xlabel=across, ylabel=metric, xscale="log" if across == "terms" else "linear")
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, format=format)
