"""The questions that may take more than one pass over a table: q values, folded phrases and trends."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.analysis.analyser import Analyser
from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts
from termsift.mapreduce import stages
from termsift.mapreduce.engine import PartRunner, Ranker
from termsift.mapreduce.selecting import counts_within
from termsift.mapreduce.stages import Part
from termsift.scoring.discoveries import Histogram
from termsift.scoring.folding import folded
from termsift.scoring.measures import MEASURES
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.results import directions_of
from termsift.scoring.scorer import Scorer
from termsift.scoring.stratified import StratifiedScorer
from termsift.scoring.trends import Trend, Trending
from termsift.table.table import Table
from termsift.table.totals import Totals

Histograms = tuple[Histogram, ...]


def with_q_values(engine: PartRunner, table: Table, scoring: Scoring) -> Scoring:
    scorer = (Scorer if scoring.within is None else StratifiedScorer)(table.header.totals, scoring)
    histograms = _added(engine.map_parts("testing", table, partial(_p_values, scorer), _added))
    return replace(scoring, q_values=scorer.q_values(*histograms))


def _p_values(scorer: Scorer | StratifiedScorer, part: Part) -> Histograms:
    return scorer.p_values(part.counts)


def _added(of_parts: Sequence[Histograms]) -> Histograms:
    return tuple(map(Histogram.sum, zip(*of_parts, strict=True)))


def folded_phrases(rank: Ranker, totals: Totals, scoring: Scoring, analyser: Analyser) -> ScoredPairs:
    margins = Margins(totals, scoring)

    def candidates(labels: Sequence[int] | None, depth: int | None) -> tuple[ScoredPairs, Array]:
        classes = scoring.classes if labels is None else [margins.classes[label] for label in labels]
        pairs = ScoredPairs.join(list(rank(replace(scoring, classes=classes, top=depth or "all")))).best(
            depth
        )
        rows = pairs.rows
        is_against = (directions_of(rows, margins) < 0) & MEASURES[scoring.measure].directed
        return pairs, np.where(is_against, rows["n11"] - rows["with_term"], rows["n11"])

    return folded(candidates, scoring.top_k, analyser)


def best_trends(engine: PartRunner, table: Table, trend: Trend, asked: Trending) -> ScoredPairs:
    """In order."""

    def candidates(lists: Sequence[int] | None, depth: int | None) -> tuple[ScoredPairs, Array]:
        best = partial(stages.best_of, depth)
        pairs = best(
            engine.map_parts("scoring", table, partial(_trends, trend, depth), best if depth else None)
        )
        pairs = pairs if lists is None else pairs.subset(np.isin(pairs.rows["class"], lists))
        return pairs, pairs.rows["with_term"]

    if table.header.analyser.phrases and asked.terms is None:
        return folded(candidates, asked.top_k, table.header.analyser)
    return candidates(None, asked.top_k)[0]


def _trends(trend: Trend, top_k: int | None, part: Part) -> ScoredPairs:
    return trend.best_pairs(part.counts, top_k)


def strongest_trends(
    engine: PartRunner, table: Table, trend: Trend, rows: pa.Table, most: int
) -> dict[str, list[tuple[dict[str, Any], Array]]]:
    """For each direction, some terms' best rows, each with the term's share of the documents of each large period."""
    strongest: dict[str, dict[str, dict[str, Any]]] = {
        name: {} for name in rows["direction"].unique().to_pylist()
    }
    for row in rows.sort_by([("score", "descending")]).to_pylist():
        if len(own := strongest[row["direction"]]) < most:
            own.setdefault(row["term"], row)
    terms = list(dict.fromkeys(term for own in strongest.values() for term in own))
    _, cells = counts_within(engine, table, Vocabulary(Texts.of(terms), table.header.analyser))
    documents = np.zeros((len(terms), len(trend.sizes) + 1))
    np.add.at(documents, (cells[:, 0], trend.period_of[cells[:, 1]]), cells[:, 2])
    rates = dict(zip(terms, (documents[:, :-1] / trend.sizes)[:, trend.large_periods], strict=True))
    return {name: [(row, rates[term]) for term, row in own.items()] for name, own in strongest.items()}
