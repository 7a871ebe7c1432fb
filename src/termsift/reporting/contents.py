"""What a report holds, and how it is cut down to fit."""

from dataclasses import dataclass, replace
from typing import Any

from termsift.output.summary import cautions
from termsift.reporting.giveaways import MOST_GIVEAWAYS
from termsift.reporting.passages import Search
from termsift.reporting.rankings import GIVEAWAYS, SHOWN_MEASURES, Lists, Row
from termsift.table.table import Header

LARGEST_PAGE = 9_500_000
MOST_PASSAGES = 16_000  # about a third of that
MOST_TOP, TOP_OF_ALL_CLASSES = 50, 12_000


def default_top(classes: int) -> int:
    return max(1, min(MOST_TOP, TOP_OF_ALL_CLASSES // max(1, classes)))


def plan_searches(header: Header, classes: list[Lists], measure: str, passages: int) -> list[Search]:
    """The likeliest to be looked at come first: giveaways and the opening measure's terms, by their rank."""
    listed = [
        ((name[0] != measure and name != GIVEAWAYS, rank), name, label, row)
        for label, lists in zip(header.totals.classes, classes, strict=True)
        for name, rows in lists.items()
        for rank, row in enumerate(rows)
    ]
    searches: dict[tuple[str, str | None], Search] = {}
    for _, name, label, row in sorted(listed, key=lambda each: each[0]):
        place, documents = (None, row.corpus_documents) if name[1] == "negative" else (label, row.documents)
        wanted = passages if len(searches) * passages < MOST_PASSAGES else 0
        if wanted or name == GIVEAWAYS:
            search = searches.setdefault((row.term, place), Search(row.term, place, documents, wanted))
            search.for_repeats |= name == GIVEAWAYS
    return list(searches.values())


@dataclass(frozen=True)
class Contents:
    header: Header
    classes: list[Lists]
    searches: list[Search]
    top: int
    rest: dict[str, Any]  # passed to the page as it is
    kept: float = 1  # the share of the passages and of the giveaways

    @property
    def quoted(self) -> list[Search]:
        found = [search for search in self.searches if search.passages]
        return found[: int(len(found) * self.kept)]

    def smaller(self) -> "Contents | None":
        if self.top == 1 and not self.quoted and self.most_giveaways == 1:
            return None
        return replace(self, top=max(1, self.top * 3 // 4), kept=self.kept * 3 / 4)

    @property
    def most_giveaways(self) -> int:
        return max(1, int(MOST_GIVEAWAYS * self.kept))

    def to_json(self) -> dict[str, Any]:
        """Users' text is never a key, since a script gives some keys a meaning."""
        totals, analyser = self.header.totals, self.header.analyser
        repeated = {(each.term, each.label): each.repeated_phrase for each in self.searches}
        facts = {name: value for name, value in vars(totals).items() if isinstance(value, int)}
        analysis = {
            f"stripped of {', '.join(analyser.strip)}": analyser.strip,
            "social tokens": analyser.tokens == "social",
            "accents dropped": analyser.fold_accents,
            f"stems in {analyser.stem}": analyser.stem,
            f"{len(analyser.stop_words):,} stop words dropped": analyser.stop_words,
            "phrases within sentences": analyser.phrases,
            "{} to {} words a term".format(*analyser.ngrams): analyser.ngrams[1] > 1,
        }
        return {
            **self.rest,
            "totals": facts,
            "cautions": cautions(totals, self.header.copies, self.header.counted),
            "analysis": [words for words, applies in analysis.items() if applies],
            "measures": SHOWN_MEASURES,
            "top": self.top,
            "mostGiveaways": self.most_giveaways,
            "unit": analyser.unit,
            "classes": [
                self._class_json(name, lists, repeated)
                for name, lists in zip(totals.classes, self.classes, strict=True)
            ],
            "passages": [
                [each.term, each.label, [[label, *excerpt] for excerpt, label in each.passages.items()]]
                for each in self.quoted
            ],
        }

    def _class_json(
        self, name: str, lists: Lists, repeated: dict[tuple[str, str | None], str | None]
    ) -> dict[str, Any]:
        shown = {
            key: rows[: self.most_giveaways if key == GIVEAWAYS else self.top] for key, rows in lists.items()
        }
        rows = {row.term: row for own in shown.values() for row in own}
        place = {term: index for index, term in enumerate(rows)}
        giveaways = shown.pop(GIVEAWAYS, [])
        return {
            "name": name,
            "documents": self.header.totals.class_documents[name],
            "tokens": self.header.totals.class_tokens[name],
            "rows": list(map(_row_json, rows.values())),
            "lists": {" ".join(key): [place[row.term] for row in own] for key, own in shown.items()},
            "giveaways": [[place[row.term], repeated.get((row.term, name))] for row in giveaways],
        }


def _row_json(row: Row) -> list[Any]:
    spelling = [row.spelling] * (row.spelling != row.term)
    return [row.term, row.corpus_documents - row.documents, *row.scores.values(), *spelling]
