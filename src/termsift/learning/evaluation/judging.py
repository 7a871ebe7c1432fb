"""Fills scorecards: from a model's scores, or from two columns of labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import cast

import numpy as np

from termsift.analysis.analyser import Analyser
from termsift.analysis.encoder import WordCounter
from termsift.arrays import Array, Texts
from termsift.errors import TermsiftError
from termsift.expressions import Expression
from termsift.learning.evaluation.figures import Evaluation
from termsift.learning.evaluation.scorecard import Classes, Scorecard
from termsift.learning.features.weighting import membership
from termsift.learning.models.model import Model
from termsift.learning.models.predicting import Piece, Predictor
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.labels import Labels, list_in_cell
from termsift.reading.options import Reading
from termsift.reading.paths import text_of
from termsift.reading.scan import Scan
from termsift.reading.side_labels import WHOLE_FLOAT


def judge_scores(card: Scorecard, model: Model, scores: Array, labels: Sequence[Labels]) -> None:
    truth, known = [each or () for each in labels], set(model.classes)
    chosen: list[list[str]] = [[] for _ in truth]
    for row, index in np.argwhere(model.decisions(scores)).tolist():
        chosen[row].append(model.classes[index])
    card.add(truth, list(map(tuple, chosen)))
    true = membership([tuple(name for name in each if name in known) for each in truth], model.classes)
    # Thresholds make classes' scores comparable between documents. Within one, the plain scores rank better.
    plain = scores if model.thresholds is None else scores + model.thresholds
    documents, classes = true.nonzero()
    card.add_rankings(documents, model.ranks(plain, documents, classes), np.array(list(map(len, truth))))
    card.add_scores(
        scores - scores.max(axis=1, keepdims=True) if model.thresholds is None else scores,
        true.astype(bool).toarray(),
    )


def judge_lists(card: Scorecard, truth: Sequence[Classes], ranked: Sequence[Sequence[str]]) -> None:
    """Each list of predictions is taken as in order, from the best."""
    card.add(truth, [tuple(sorted(each)) for each in ranked])
    hits = [
        (row, rank)
        for row, given in enumerate(ranked)
        for rank, name in enumerate(given, 1)
        if name in truth[row]
    ]
    documents, ranks = np.array(hits, int).reshape(-1, 2).T
    card.add_rankings(documents, ranks, np.array(list(map(len, truth))))


class Scorecards:
    """One for all documents, and one for each value of a field, such as a period."""

    def __init__(self, make: Callable[[], Scorecard], pattern: str | None) -> None:
        self.unlabelled = 0
        self._all = make()
        self._groups: defaultdict[str, Scorecard] = defaultdict(make)
        self._pattern = None if pattern is None else Expression("--by-pattern", pattern)

    def shares(self, labels: Sequence[Labels], groups: Texts | None) -> Iterable[tuple[Scorecard, list[int]]]:
        """Each scorecard with its documents. A record without a label cannot be judged."""
        labelled = [row for row, each in enumerate(labels) if each is not None]
        self.unlabelled += len(labels) - len(labelled)
        rows = defaultdict(list)
        if groups is not None:
            values = groups.strings()
            for row in labelled:
                rows[self._group(values[row])].append(row)
        if not labelled:
            return []
        return [(self._all, labelled), *((self._groups[name], own) for name, own in rows.items())]

    def add(self, other: "Scorecards") -> None:
        self.unlabelled += other.unlabelled
        self._all.merge(other._all)
        for name, card in other._groups.items():
            self._groups[name].merge(card)

    def _group(self, value: str) -> str:
        if self._pattern is None:
            return value.strip()
        return self._pattern.extract(value) or ""

    def figures(self, known: Sequence[str] | None) -> Evaluation:
        figures = cast(Evaluation, self._all.figures(known))
        if figures["documents"] == 0:
            raise TermsiftError("no record has a label to compare with; check --label-field")
        if self._groups:
            figures["by"] = {
                name: cast(Evaluation, card.figures(known)) for name, card in sorted(self._groups.items())
            }
        return figures


def judge(cards: Scorecards, model: Model | None, corpus: Corpus, workers: int) -> Audit:
    """Without a model, it judges a column of predictions."""
    if model is None:
        scan = Scan(corpus.reading, WordCounter(Analyser()))
        _judge_columns(cards, corpus.reading, scan.one_by_one(corpus))
        return scan.audit
    predictor = Predictor(model, corpus.reading)
    _judge_model(cards, model, predictor.stream(corpus, workers, partial(_scored, model)))
    return predictor.scan.audit


def judge_share(cards: Scorecards, model: Model | None, reading: Reading, batches: Iterable[Batch]) -> Audit:
    """The same for a cluster's task."""
    if model is None:
        scan = Scan(reading, WordCounter(Analyser()))
        _judge_columns(cards, reading, scan.documents(batches))
        return scan.audit
    predictor = Predictor(model, reading)
    pieces = chain.from_iterable(map(predictor.pieces, predictor.scan.documents(batches)))
    _judge_model(cards, model, map(partial(_scored, model), pieces))
    return predictor.scan.audit


def _scored(model: Model, piece: Piece) -> tuple[Piece, Array]:
    return piece, model.scores(piece.counts)


def _judge_model(cards: Scorecards, model: Model, pieces: Iterable[tuple[Piece, Array]]) -> None:
    for piece, scores in pieces:
        for card, rows in cards.shares(piece.labels, piece.carried[0] if piece.carried else None):
            judge_scores(card, model, scores[rows], [piece.labels[row] for row in rows])


def _judge_columns(cards: Scorecards, reading: Reading, batches: Iterable[Batch]) -> None:
    """The predictions are read as the text, where the items of a list are lines, and so keep their order."""
    for batch in batches:
        labels = batch.labels_by_document()
        ranked = [
            reading.labelling.in_order(text_of(list_in_cell(text)).split("\n"))
            for text in batch.fields[0].strings()
        ]
        for card, rows in cards.shares(labels, batch.fields[1] if reading.carried else None):
            truth = [tuple(sorted(_whole(labels[row] or ()))) for row in rows]
            judge_lists(card, truth, [_whole(ranked[row]) for row in rows])


def _whole(labels: Sequence[str]) -> list[str]:
    """pandas writes 1 as 1.0 in a column of CSV that has a gap, and as 1 in the column beside it."""
    return list(dict.fromkeys(re.sub(WHOLE_FLOAT, r"\1", label) for label in labels))
