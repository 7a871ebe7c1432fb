"""Lists of words as users keep them: a word to a line, or a column of a table."""

import csv
import re
from typing import Any

from termsift.errors import TermsiftError, cause_of
from termsift.reading.frames import values_of
from termsift.storage.small_files import read_small

HEADINGS = re.compile(r"(terms?|words?|stop[ _-]?words?)", re.IGNORECASE)
SPELLING = re.compile("spelling", re.IGNORECASE)


def words_in_table(table: Any, what: str) -> list[str]:
    names = list(getattr(table, "column_names", table.columns))
    chosen = [name for name in names if HEADINGS.fullmatch(str(name))] or names
    if len(chosen) != 1:
        raise TermsiftError(f"a table of {what} needs one column, or one that is named term or word")
    return list(map(str, values_of(table[chosen[0]])))


def phrases_in_table(table: Any, what: str) -> list[str]:
    """Of a result with stems, the spellings serve, since stemming a stem may give another."""
    has_stems = "spelling" in getattr(table, "column_names", table.columns)
    return list(map(str, values_of(table["spelling"]))) if has_stems else words_in_table(table, what)


def phrases_in_file(path: str, what: str) -> list[str]:
    """Spaces part no entries here, and only a # with a space after it starts a comment, since #tag is a term."""
    lines = lines_in(path, what)
    if (column := column_of_words(lines, path, SPELLING) or column_of_words(lines, path)) is not None:
        return column
    return [
        cell.strip().strip('"') for line in lines for cell in re.split(r"[\t,;]", line.partition("# ")[0])
    ]


def lines_in(path: str, what: str) -> list[str]:
    try:
        content = read_small(path).content.decode("utf-8-sig")
        if "\0" in content:
            raise UnicodeError("it holds zero bytes, as UTF-16 does")
    except OSError as error:
        raise TermsiftError(f"cannot read the {what} in {path}: {cause_of(error)}") from None
    except UnicodeError as error:
        raise TermsiftError(
            f"cannot read the {what} in {path}, which must be UTF-8: {cause_of(error)}"
        ) from None
    return [line for line in content.splitlines() if line.strip(" \t,;") and not re.match(r'"?sep=', line)]


def column_of_words(lines: list[str], path: str, headings: re.Pattern[str] = HEADINGS) -> list[str] | None:
    """Of a table with a header, such as a result of `score`."""
    is_table = path.lower().endswith((".csv", ".tsv"))
    for top, line in enumerate(lines[:3]):
        delimiter = next((each for each in "\t;,|" if each in line), ",")
        header, *rows = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
        named = [place for place, name in enumerate(header) if headings.fullmatch(name.strip())]
        even = all(len(row) == len(header) for row in rows)
        if named and rows and ((is_table and (len(header) > 1 or top == 0)) or (len(header) > 1 and even)):
            return [cell for row in rows if (cell := "".join(row[named[0] : named[0] + 1]).strip())]
    return None
