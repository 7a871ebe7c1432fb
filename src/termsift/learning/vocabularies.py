"""A vocabulary from whatever a user gives: a result of `select`, its file, or terms."""

import csv
import io
import json
import os
import re
from typing import Any

import pyarrow as pa

from termsift.analysis import Analyser, Analysing
from termsift.analysis.characters import normal_form, without_accents
from termsift.analysis.languages import stemmer_for
from termsift.analysis.vocabulary import ANALYSER_KEY, Vocabulary
from termsift.arrays import Texts, strings
from termsift.errors import TermsiftError, cause_of
from termsift.output.formats import FORMULA
from termsift.settings import Settings
from termsift.storage.small_files import read_small
from termsift.storage.uris import plain_path

COLUMNS = ("term", "spelling")
# The two characters that normalise to several words.
LIGATURES = re.compile("صلى الله عليه وسلم|جل جلاله")


def vocabulary_of(given: Any, settings: Settings) -> Vocabulary:
    """Only Arrow and Parquet carry their analyser. For other terms, `settings` must give it."""
    rows = _read(plain_path(given)) if isinstance(given, str | os.PathLike) else _as_table(given)
    if "term" not in rows.column_names:
        raise TermsiftError(
            "the vocabulary has no column 'term'; give a result of `select`, or a list of terms"
        )
    if not (terms := list(dict.fromkeys(map(str, rows["term"].to_pylist())))):
        raise TermsiftError("the vocabulary has no terms")
    if stored := (rows.schema.metadata or {}).get(ANALYSER_KEY):
        analyser = Analyser.from_json(json.loads(stored))
        asked = settings.analysing.analyser(settings.reading.text_field, analyser.version)
        if settings.given(Analysing) and (difference := analyser.difference(asked)):
            raise TermsiftError(
                f"the terms carry their own analysing options, which differ ({difference}); give none"
            )
    elif misfit := _misfit_of_stems(rows, analyser := settings.analyser) or _misfit(terms, analyser):
        raise TermsiftError(f"the vocabulary {misfit}, or save it as Parquet, which carries the options")
    return Vocabulary(Texts.of(terms), analyser)


def _misfit(terms: list[str], analyser: Analyser) -> str | None:
    """Names a term that the analyser can never find, and whose column would be empty."""
    shortest, longest = analyser.ngrams
    for term in terms:
        prefix, word = analyser.field_and_rest(term)
        if word != word.casefold():
            return f"has {term!r}, and terms are in lower case; write {word.casefold()!r}"
        if (analyser.fields and not prefix) or (not analyser.token_pattern and re.match(r"[\w.]+:\w", word)):
            return f"has {term!r}; give the --by-field and --text-field that it was selected with"
        if analyser.fold_accents and word != without_accents(word):
            return f"has {term!r}, which --fold-accents never gives; leave that out"
        words = len(
            re.findall(
                r"(?:^| )\S" if analyser.tokens == "social" else r"(?:^| )\w", LIGATURES.sub("x", word)
            )
        )
        if not (analyser.token_pattern or shortest <= max(1, words) <= longest):
            return f"has {term!r}; give the --ngrams that it was selected with"
        if not (analyser.token_pattern or analyser.tokens == "social") and re.search(
            r"[a-z]['_-][a-z]|^[#@]", word
        ):
            return f"has {term!r}, which is not one word; give the --token-pattern or --tokens that made it"
    return None


def _misfit_of_stems(rows: pa.Table, analyser: Analyser) -> str | None:
    if "spelling" not in rows.column_names:
        return None
    stemmer = stemmer_for(analyser.stem, analyser.stemmer_version) if analyser.stem else None
    pairs = zip(rows["term"].to_pylist(), rows["spelling"].to_pylist(), strict=True)
    if stemmer and all(
        term.endswith(normal_form(stemmer.stemWord(spelling.rpartition(" ")[2]), analyser))
        for term, spelling in pairs
    ):
        return None
    return "has stems; give the --stem that it was selected with"


def _as_table(given: Any) -> pa.Table:
    if isinstance(given, pa.Table):
        return given
    columns = (
        {name: given[name] for name in COLUMNS if name in given.columns}
        if hasattr(given, "columns")
        else {"term": given}
    )
    return pa.Table.from_arrays([strings(map(str, values)) for values in columns.values()], list(columns))


def _read(path: str) -> pa.Table:
    from pyarrow import parquet

    try:
        suffix, content = read_small(path)
        if suffix == ".parquet":
            file = parquet.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
            return file.read([name for name in COLUMNS if name in file.schema_arrow.names])
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        if suffix in (".jsonl", ".ndjson"):
            records = list(map(json.loads, lines))
        elif suffix in (".tsv", ".csv") or text.startswith("term\t"):
            records = list(csv.DictReader(io.StringIO(text), delimiter="," if suffix == ".csv" else "\t"))
        else:
            return _as_table(lines)
        guard = re.compile(rf"^'(?={FORMULA.replace('^', '')})" if suffix == ".csv" else "^")
        names = [name for name in COLUMNS if name == "term" or (records and name in records[0])]
        return pa.Table.from_arrays(
            [strings(guard.sub("", str(row[name])) for row in records) for name in names], names
        )
    except KeyError:
        return pa.table({})
    except (OSError, ValueError, TypeError, csv.Error, pa.ArrowException) as error:
        raise TermsiftError(f"cannot read the terms in {path}: {cause_of(error)}") from None
