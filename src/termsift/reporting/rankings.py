"""Each class's best terms by every measure and in both directions, from one pass over a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from termsift.analysis import Analyser
from termsift.analysis.characters import readable
from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Texts, strings
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.questions import folded_phrases
from termsift.mapreduce.selecting import counts_within, spellings_within
from termsift.mapreduce.stages import Part
from termsift.reporting.giveaways import MOST_GIVEAWAYS, only_giveaways, without_longer_phrases
from termsift.scoring.bounds import bounds_after
from termsift.scoring.folding import first_depth
from termsift.scoring.measures import MEASURES, round_significant
from termsift.scoring.options import Margins, Scoring
from termsift.scoring.pairs import ScoredPairs
from termsift.scoring.scorer import Scorer
from termsift.table.spellings import summed
from termsift.table.table import Table
from termsift.table.totals import Totals

SHOWN_MEASURES = [name for name in MEASURES if name != "ig"]
SHOWN_DIGITS = 4
MOST_SPELLINGS = 20

# A list is named by its measure and direction.
ListName = tuple[str, str]
GIVEAWAYS = ("giveaways", "positive")


@dataclass
class Row:
    """A term in one class."""

    term: str
    spelling: str
    documents: int
    corpus_documents: int
    scores: dict[str, float | None] = field(default_factory=dict)
    covers: str = ""  # the phrases that were folded into it, in the first list that has any


Lists = dict[ListName, list[Row]]


def rank_classes(engine: PartRunner, table: Table, asked: Scoring) -> dict[str, Lists]:
    """`asked` has the length of the lists and the terms that they may have. A class has one row for a term."""
    totals, analyser = table.header.totals, table.header.analyser
    rows: dict[tuple[int, str], Row] = {}
    classes: list[Lists] = [{} for _ in totals.classes]
    for name, pairs in _best_pairs(engine, table, asked).items():
        terms = pairs.terms.to_pylist()
        spellings = terms if pairs.spellings is None else pairs.spellings.to_pylist()
        covers = [""] * len(terms) if pairs.covers is None else pairs.covers.to_pylist()
        for label, term, _, inside, overall in pairs.rows.tolist():
            if (key := (label, terms[term])) not in rows:
                rows[key] = Row(
                    terms[term], shown_as(terms[term], spellings[term], analyser), inside, overall
                )
            rows[key].covers = rows[key].covers or readable(covers[term])
            classes[label].setdefault(name, []).append(rows[key])
    for lists in classes if analyser.ngrams[1] > 1 else ():
        kept = without_longer_phrases([row.term for row in lists.get(GIVEAWAYS, [])])
        lists[GIVEAWAYS] = [row for row in lists.get(GIVEAWAYS, []) if row.term in kept][:MOST_GIVEAWAYS]
    if rows:
        _score_by_every_measure(engine, table, rows)
    return dict(zip(totals.classes, classes, strict=True))


def shown_as(term: str, spelling: str, analyser: Analyser) -> str:
    """A stem's spelling lacks the name of its field."""
    return readable(analyser.field_and_rest(term)[0] + spelling if analyser.stem else term)


def spellings_by_stem(engine: PartRunner, table: Table, terms: list[str]) -> dict[str, list[str]]:
    """The commonest ways in which each stem was written, but for itself."""
    spellings: dict[str, list[str]] = {}
    if table.header.analyser.stem and terms:
        rows = summed(spellings_within(engine, table, strings(terms)))
        for row in rows.sort_by([("occurrences", "descending"), ("spelling", "ascending")]).to_pylist():
            if (
                row["spelling"] != row["term"]
                and len(own := spellings.setdefault(row["term"], [])) < MOST_SPELLINGS
            ):
                own.append(row["spelling"])
    return spellings


def _best_pairs(engine: PartRunner, table: Table, asked: Scoring) -> dict[ListName, ScoredPairs]:
    totals, analyser = table.header.totals, table.header.analyser
    lists = {
        (measure, direction): replace(asked, measure=measure, direction=direction)
        for measure in sorted(SHOWN_MEASURES, key=lambda name: name != asked.measure)
        for direction in (("positive", "negative") if MEASURES[measure].directed else ("positive",))
    }
    depth = first_depth(asked.top_k or 0) if analyser.phrases else asked.top
    scorings = {name: replace(scoring, top=depth) for name, scoring in lists.items()}
    lengths = analyser.ngrams[1] - analyser.ngrams[0] + 1
    scorings[GIVEAWAYS] = replace(asked, measure="chi2", top=MOST_GIVEAWAYS * lengths)
    best = _BestPairs(totals, scorings)
    found = best.joined(engine.map_parts("scoring", table, best.of_part, best.joined))

    def ranked(name: ListName, scoring: Scoring) -> Iterable[ScoredPairs]:
        """Folding asks again only where the first pairs leave too few rows."""
        return [found[name]] if scoring == scorings[name] else engine.ranked_pairs(table, scoring)

    if not analyser.phrases:
        return found
    return found | {
        name: folded_phrases(partial(ranked, name), totals, scoring, analyser)
        for name, scoring in lists.items()
    }


class _BestPairs:
    """It remembers the best that it has joined. They are pairs of the table, so they bound those of any other part."""

    def __init__(self, totals: Totals, scorings: dict[ListName, Scoring]) -> None:
        self._totals, self._scorings, self._margins = totals, scorings, Margins(totals, Scoring())
        self._scorers = {name: Scorer(totals, scoring) for name, scoring in scorings.items()}
        self._so_far = dict.fromkeys(scorings, ScoredPairs.join([]))

    def of_part(self, part: Part) -> dict[ListName, ScoredPairs]:
        return {
            name: scorer.best_pairs(
                only_giveaways(part.counts, self._margins) if name == GIVEAWAYS else part.counts,
                bounds_after([self._so_far[name]], self._totals, self._scorings[name]),
            )
            for name, scorer in self._scorers.items()
        }

    def joined(self, found: Sequence[dict[ListName, ScoredPairs]]) -> dict[ListName, ScoredPairs]:
        self._so_far = {
            name: ScoredPairs.join([each[name] for each in found]).best(scoring.top_k).subset()
            for name, scoring in self._scorings.items()
        }
        return self._so_far


def _score_by_every_measure(engine: PartRunner, table: Table, rows: dict[tuple[int, str], Row]) -> None:
    totals = table.header.totals
    place = {term: index for index, term in enumerate(dict.fromkeys(term for _, term in rows))}
    _, cells = counts_within(engine, table, Vocabulary(Texts.of(place), table.header.analyser))
    labels, terms, inside, overall = np.array(
        [(label, place[term], row.documents, row.corpus_documents) for (label, term), row in rows.items()]
    ).T
    keys = cells[:, 1] * len(place) + cells[:, 0]
    order, seen = np.argsort(keys), inside > 0
    occurrences = np.zeros(len(rows), np.int64)
    occurrences[seen] = cells[
        order[np.searchsorted(keys, (labels * len(place) + terms)[seen], sorter=order)], 3
    ]

    margins = Margins(totals, Scoring())
    for name in SHOWN_MEASURES:
        measure = MEASURES[name]
        scores = np.full(len(rows), None)
        if measure.compute is None:
            scores[:] = occurrences if name == "cf" else inside
        else:
            scored = seen | measure.scores_unseen
            tables = margins.tables(labels[scored], inside[scored], overall[scored])
            scores[scored] = round_significant(measure.compute(tables), SHOWN_DIGITS)
        for row, score in zip(rows.values(), scores.tolist(), strict=True):
            row.scores[name] = score
