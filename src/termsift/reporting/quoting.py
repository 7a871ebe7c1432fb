"""Which passages a page gets, since it has no room for all."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from termsift.reporting.contents import Contents
from termsift.reporting.page import size_in_page
from termsift.reporting.passages import Search
from termsift.reporting.rankings import GIVEAWAYS, ListName, Lists

MOST_PASSAGES = 50_000  # about as many as fill a page


class Quoting:
    """Every listed term gets one passage before any gets a second, and within that the higher ranks come first."""

    def __init__(self, contents: Contents, measure: str, passages: int) -> None:
        classes = contents.shown
        self._searches: dict[tuple[str, str | None], Search] = {}
        names = list(dict.fromkeys(name for lists in classes.values() for name in lists))
        first = [name for name in names if name[0] == measure or name == GIVEAWAYS]
        opening = self._for_lists(classes, first)
        others = self._for_lists(classes, [name for name in names if name not in first])
        quoted = {term for term, _ in self._searches}
        plotted = self._new(
            each for each in contents.common.homes(contents.header.totals) if each[0] not in quoted
        )
        for label, lists in classes.items():
            for row in lists.get(GIVEAWAYS, []):
                self._searches[row.term, label].for_repeats = True

        def further(searches: list[Search]) -> Iterator[Search]:
            return (each for each in searches for _ in range(min(passages, each.documents) - 1))

        # A search stands here once for each passage that it wants.
        self._turns = list(
            islice(chain(opening, others, further(opening), plotted, further(others)), MOST_PASSAGES)
        )
        for search in self._turns:
            search.wanted += 1

    @property
    def searches(self) -> list[Search]:
        return [each for each in self._searches.values() if each.documents_needed]

    @property
    def repeated_phrases(self) -> dict[tuple[str, str | None], str | None]:
        return {key: each.repeated_phrase for key, each in self._searches.items() if each.for_repeats}

    def within(self, room: int) -> list[Any]:
        """Term, class and passages, for as many as fit in so many bytes."""
        quoted: dict[Search, list[list[str]]] = {}
        unquoted = {search: iter(search.passages.items()) for search in self._searches.values()}
        for search in self._turns:
            for excerpt, label in islice(unquoted[search], 1):
                # The class is left out where the search says it.
                passage = ["" if search.label else label, *excerpt]
                room -= (
                    size_in_page(passage if search in quoted else [search.term, search.label, [passage]]) + 1
                )
                if room >= 0:
                    quoted.setdefault(search, []).append(passage)
        return [[search.term, search.label, passages] for search, passages in quoted.items()]

    def _for_lists(self, classes: Mapping[str, Lists], names: list[ListName]) -> list[Search]:
        """A term against a class is quoted from any class."""
        ranked = [
            (
                rank,
                (row.term, None, row.corpus_documents)
                if name[1] == "negative"
                else (row.term, label, row.documents),
            )
            for label, lists in classes.items()
            for name in names
            for rank, row in enumerate(lists.get(name, []))
        ]
        return self._new(sought for _, sought in sorted(ranked, key=lambda each: each[0]))

    def _new(self, sought: Iterable[tuple[str, str | None, int]]) -> list[Search]:
        before = len(self._searches)
        for term, label, documents in sought:
            if (term, label) not in self._searches:
                self._searches[term, label] = Search(term, label, documents)
        return list(self._searches.values())[before:]
