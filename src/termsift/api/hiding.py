"""--hide: a file, a table or a list, as the terms that it stands for."""

import os
from collections.abc import Iterable
from pathlib import PurePath

from termsift.analysis import Analyser
from termsift.analysis.queries import TermSet, terms_holding
from termsift.analysis.word_lists import phrases_in_file, phrases_in_table
from termsift.api.session import Session
from termsift.output.formats import read_results
from termsift.reading.frames import has_columns, values_of
from termsift.storage.uris import plain_path


def hidden_terms(session: Session, analyser: Analyser) -> TermSet | None:
    """It must come before any output is checked, so that none replaces the file."""
    if (given := session["hide"]) is None:
        return None
    session.note_input(given)
    if isinstance(given, str | os.PathLike):
        path = plain_path(given)
        is_result = PurePath(path).suffix.lower() in (".parquet", ".jsonl", ".ndjson")
        given = read_results(path) if is_result else phrases_in_file(path, "terms to hide")
    if has_columns(given):
        given = phrases_in_table(given, "terms to hide")
    return terms_holding(map(str, values_of(given) if isinstance(given, Iterable) else [given]), analyser)
