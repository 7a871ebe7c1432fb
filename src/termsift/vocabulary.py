"""A chosen vocabulary, with the analyser that made its terms, and the counts of documents over it."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.analysis import Analyser, Analysing, Encoder
from termsift.analysis.encoder import LARGEST_NUMBERING
from termsift.arrays import Array, Texts, starts_of
from termsift.errors import TermsiftError, cause_of
from termsift.output.formats import FORMULA
from termsift.reading.batch import Batch
from termsift.reading.labels import FILTERED
from termsift.reading.options import Reading
from termsift.settings import Settings

ANALYSER_KEY = b"termsift.analyser"


def with_analyser(terms: pa.Table, analyser: Analyser) -> pa.Table:
    return terms.replace_schema_metadata({ANALYSER_KEY: json.dumps(analyser.to_json())})


@dataclass(frozen=True)
class Vocabulary:
    texts: Texts
    analyser: Analyser

    def __len__(self) -> int:
        return len(self.texts.offsets) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.texts, self.analyser)

    @property
    def terms(self) -> list[str]:
        return self.texts.strings()

    def subset(self, places: Array) -> "Vocabulary":
        return Vocabulary(self.texts.take(places), self.analyser)

    def places(self, texts: Texts) -> Array:
        """Each text's column, or a number past the last for one that is not a term."""
        return self._numbering.find(texts)

    @cached_property
    def _numbering(self) -> _kernel.Numbering:
        numbering = _kernel.Numbering()
        numbering.number(self.texts)
        return numbering


def vocabulary_of(given: Any, options: Mapping[str, Any]) -> Vocabulary:
    """`given` is a result of `select`, its file, or terms. Only Arrow and Parquet carry their analyser."""
    settings = Settings(options)
    analyser = settings.analyser
    if isinstance(given, str | os.PathLike):
        given = _read(Path(given))
    if "term" not in getattr(given, "column_names", getattr(given, "columns", ["term"])):
        raise TermsiftError(
            "the vocabulary has no column 'term'; give a result of `select`, or a list of terms"
        )
    if isinstance(given, pa.Table):
        if stored := (given.schema.metadata or {}).get(ANALYSER_KEY):
            analyser = Analyser.from_json(json.loads(stored))
            if settings.given(Analysing) and (difference := analyser.difference(settings.analyser)):
                raise TermsiftError(
                    f"the terms carry their own analysing options, which differ ({difference}); give none"
                )
        given = given["term"].to_pylist()
    elif hasattr(given, "columns"):
        given = given["term"]
    if not (terms := list(dict.fromkeys(map(str, given)))):
        raise TermsiftError("the vocabulary has no terms")
    return Vocabulary(Texts.of(terms), analyser)


def _read(path: Path) -> Any:
    from pyarrow import csv, parquet

    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            return parquet.ParquetFile(path).read(["term"])
        if suffix in (".tsv", ".csv"):
            parsing = csv.ParseOptions(delimiter="," if suffix == ".csv" else "\t", newlines_in_values=True)
            only_terms = csv.ConvertOptions(include_columns=["term"], column_types={"term": pa.string()})
            terms = csv.read_csv(path, parse_options=parsing, convert_options=only_terms)["term"].to_pylist()
            return (
                [re.sub(rf"^'(?={FORMULA.replace('^', '')})", "", term) for term in terms]
                if suffix == ".csv"
                else terms
            )
        lines = [line.strip() for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
        if suffix in (".jsonl", ".ndjson"):
            return [json.loads(line)["term"] for line in lines]
        return (
            [line.partition("\t")[0] for line in lines[1:]]
            if lines and lines[0].startswith("term\t")
            else lines
        )
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise TermsiftError(f"cannot read the terms in {path}: {cause_of(error)}") from None


class RowCounter:
    """Counts a vocabulary's terms in documents. For one thread."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._restart()

    def _restart(self) -> None:
        self._encoder = Encoder(self._vocabulary.analyser)
        self._column_of = np.zeros(0, np.uint32)

    def wanted(self, batch: Batch, reading: Reading) -> Array:
        """Marks the documents that --where and --min-tokens keep."""
        kept = ~batch.marks(FILTERED)
        if reading.min_tokens and len(kept):
            kept &= self._encoder.word_counts(batch.fields[: len(reading.text_field)]) >= reading.min_tokens
        return kept

    def rows(self, fields: Sequence[Texts]) -> tuple[Array, Array, Array]:
        """Compressed sparse rows: counts, their columns in order, and where each document's start."""
        if self._encoder.kernel.bytes() > LARGEST_NUMBERING:
            self._restart()
        width = len(self._vocabulary)
        ids, offsets = self._encoder.encode(fields)
        self._column_of = np.append(
            self._column_of, self._vocabulary.places(self._encoder.texts(len(self._column_of)))
        )
        columns = self._column_of[ids]
        kept = np.flatnonzero(columns < width)
        rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))[kept]
        cells, counts = np.unique(rows * width + columns[kept], return_counts=True)
        starts = starts_of(np.bincount(cells // width, minlength=len(offsets) - 1))
        return counts.astype(np.int32), (cells % width).astype(np.int32), starts
