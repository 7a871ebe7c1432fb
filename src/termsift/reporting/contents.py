"""What a report holds, and how it is cut down to fit."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.arrays import strings, to_arrow
from termsift.options.choices import MEASURE_TITLES
from termsift.output.summary import cautions
from termsift.reading.labels import naturally_sorted
from termsift.reporting.common import CommonTerms
from termsift.reporting.giveaways import MOST_GIVEAWAYS, mark_of
from termsift.reporting.page import page_of
from termsift.reporting.rankings import GIVEAWAYS, SHOWN_MEASURES, Lists, Row
from termsift.table.table import Header

MOST_TOP, TOP_OF_ALL_CLASSES = 50, 12_000
LONGEST_COVERS = 200


def default_top(classes: int) -> int:
    return max(1, min(MOST_TOP, TOP_OF_ALL_CLASSES // max(1, classes)))


@dataclass(frozen=True)
class Contents:
    """All but the passages, which take the room that is left."""

    header: Header
    classes: Mapping[str, Lists]
    common: CommonTerms
    spellings: Mapping[str, list[str]]  # of each stem, for the search
    top: int
    rest: dict[str, Any]  # passed to the page as it is
    most_giveaways: int = MOST_GIVEAWAYS
    repeated: Mapping[tuple[str, str | None], str | None] = field(default_factory=dict)  # by term and class

    def within(self, size: float) -> "Contents":
        """With lists that are short enough for a page of so many bytes, if any are."""
        if (self.top == 1 and self.most_giveaways == 1) or len(page_of(self.to_json())) <= size:
            return self
        top, most_giveaways = (max(1, each * 7 // 8) for each in (self.top, self.most_giveaways))
        common = self.common.first(len(self.common.terms) // 2)
        return replace(self, common=common, top=top, most_giveaways=most_giveaways).within(size)

    @property
    def shown(self) -> dict[str, Lists]:
        return {
            label: {
                name: rows[: self.most_giveaways if name == GIVEAWAYS else self.top]
                for name, rows in lists.items()
            }
            for label, lists in self.classes.items()
        }

    def giveaways(self) -> pa.Table:
        found = [(label, row) for label, lists in self.classes.items() for row in lists.get(GIVEAWAYS, [])]
        inside = np.array([row.documents for _, row in found], np.int64)
        columns = {
            "class": strings(label for label, _ in found),
            "term": strings(row.term for _, row in found),
            "mark": strings(self._mark(label, row) for label, row in found),
            "n11": to_arrow(inside),
            "n10": to_arrow(np.array([row.corpus_documents for _, row in found], np.int64) - inside),
            "phrase": strings(self.repeated.get((row.term, label)) or "" for label, row in found),
        }
        if self.header.analyser.stem:
            columns["spelling"] = strings(row.spelling for _, row in found)
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def to_json(self) -> dict[str, Any]:
        """Users' text is never a key, since a script gives some keys a meaning."""
        totals, analyser, common, shown = self.header.totals, self.header.analyser, self.common, self.shown
        analysis = {
            f"stripped of {', '.join(analyser.strip)}": analyser.strip,
            "social tokens": analyser.tokens == "social",
            "accents dropped": analyser.fold_accents,
            f"stems in {analyser.stem}": analyser.stem,
            f"{len(analyser.stop_words):,} stop words dropped": analyser.stop_words,
            "phrases within sentences": analyser.phrases,
            "{} to {} words a term".format(*analyser.ngrams): analyser.ngrams[1] > 1,
        }
        cells = dict(zip(totals.classes, common.by_class(len(shown)), strict=True))
        terms = terms_of(shown, common)
        return {
            **self.rest,
            "totals": {name: value for name, value in vars(totals).items() if isinstance(value, int)},
            "cautions": cautions(totals, self.header.copies, self.header.counted),
            "analysis": [words for words, applies in analysis.items() if applies],
            "measures": SHOWN_MEASURES,
            "measureTitles": MEASURE_TITLES,
            "top": self.top,
            "mostGiveaways": self.most_giveaways,
            "unit": analyser.unit,
            "common": [
                [term, documents, *_unless_same(spelling, term)]
                for term, spelling, documents in zip(
                    common.terms, common.spellings, common.documents, strict=True
                )
            ],
            "spellings": [[term, *self.spellings[term]] for term in terms if term in self.spellings],
            "classes": [
                self._class_json(label, shown[label]) | {"common": cells[label]}
                for label in naturally_sorted(shown)
            ],
            "passages": [],
        }

    def _mark(self, label: str, row: Row) -> str:
        rate = row.documents / self.header.totals.class_documents[label]
        return mark_of(rate, self.repeated.get((row.term, label)))

    def _class_json(self, label: str, lists: Lists) -> dict[str, Any]:
        rows = {row.term: row for own in lists.values() for row in own}
        place = {term: index for index, term in enumerate(rows)}
        return {
            "name": label,
            "documents": self.header.totals.class_documents[label],
            "tokens": self.header.totals.class_tokens[label],
            "rows": [
                [
                    row.term,
                    row.corpus_documents - row.documents,
                    *row.scores.values(),
                    *_unless_same(row.spelling, row.term),
                ]
                for row in rows.values()
            ],
            "lists": {
                " ".join(name): [place[row.term] for row in own]
                for name, own in lists.items()
                if name != GIVEAWAYS
            },
            "covers": [
                [place[term], textwrap.shorten(row.covers, LONGEST_COVERS, placeholder="…")]
                for term, row in rows.items()
                if row.covers
            ],
            "giveaways": [
                [place[row.term], self._mark(label, row), self.repeated.get((row.term, label))]
                for row in lists.get(GIVEAWAYS, [])
            ],
        }


def terms_of(classes: Mapping[str, Lists], common: CommonTerms) -> list[str]:
    listed = (row.term for lists in classes.values() for rows in lists.values() for row in rows)
    return list(dict.fromkeys([*listed, *common.terms]))


def _unless_same(spelling: str, term: str) -> list[str]:
    return [] if spelling == term else [spelling]
