"""--stop-words: the lists of languages, files, and words that are given as they are."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from termsift.analysis.languages import CODES, language_of
from termsift.analysis.word_lists import column_of_words, lines_in, words_in_table
from termsift.options.declaring import ListName

FILE_NAME = re.compile(r".*\.(txt|csv|tsv)|.*/.*\.\w+", re.IGNORECASE)


@dataclass
class StopLists:
    languages: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, given: Any) -> "StopLists":
        """A list may start with languages and files. The rest of it, and any list within it, is words."""
        lists = cls()
        if isinstance(given, list | tuple):
            items = list(given)
        else:
            items = [ListName(given) if isinstance(given, str) else given] if given is not None else []
        # Codes such as `it` and `no` are words too.
        with_codes = len(items) > 1 and all(_names_a_list(item, with_codes=True) for item in items)
        while items and _names_a_list(items[0], with_codes):
            lists._add_named(items.pop(0))
        for item in items:
            if isinstance(item, os.PathLike):
                lists._add_named(item)
            elif hasattr(item, "columns"):
                lists.words += words_in_table(item, "stop words")
            else:
                several = isinstance(item, Iterable) and not isinstance(item, str)
                lists.words += map(str, item if several else [item])
        return lists

    def _add_named(self, name: Any) -> None:
        if isinstance(name, str) and name.isalpha() and not os.path.isfile(name):
            from stop_words import AVAILABLE_LANGUAGES

            self.languages.append(language_of("--stop-words", name, AVAILABLE_LANGUAGES))
        else:
            self.files.append(os.fspath(name))

    def of_languages(self) -> list[str]:
        from stop_words import get_stop_words

        return [word for language in self.languages for word in get_stop_words(language)]

    def own_entries(self) -> list[str]:
        return [*self.words, *(entry for path in self.files for entry in _entries_in(path))]


def _names_a_list(item: object, with_codes: bool) -> bool:
    if isinstance(item, ListName | os.PathLike):
        return True
    if not isinstance(item, str):
        return False
    is_language = item.lower() in CODES.values() or (with_codes and item.lower() in CODES)
    return is_language or FILE_NAME.fullmatch(item) is not None


def _entries_in(path: str) -> list[str]:
    lines = lines_in(path, "stop words")
    if (column := column_of_words(lines, path)) is not None:
        return column
    # Snowball's own lists put comments after a bar.
    cells = [
        cell.strip().strip('"') for line in lines for cell in re.split(r"[\t,;]", re.split(r"[#|]", line)[0])
    ]
    entries = [cell.split() for cell in cells if cell.strip()]
    # Among single words, a few with spaces are phrases. Otherwise spaces part the entries.
    if 2 * sum(len(entry) > 1 for entry in entries) < len(entries):
        return list(map(" ".join, entries))
    return [word for entry in entries for word in entry]
