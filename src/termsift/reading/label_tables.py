"""Reads what --labels names: a table of ids and labels in any format, a mapping, or a sequence."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from termsift.arrays import Texts, numbered
from termsift.errors import TermsiftError, counted, listing
from termsift.reading.audit import Audit, TooManyBad
from termsift.reading.batch import Batch, numbered_labels
from termsift.reading.corpus import Corpus, find_corpus
from termsift.reading.frames import has_columns, is_spark_frame, values_of
from termsift.reading.labels import BadRecord, Labels, labels_of
from termsift.reading.options import MissingField, Reading
from termsift.reading.paths import columns_named
from termsift.reading.side_labels import WHOLE_FLOAT, SideLabels, as_integers
from termsift.reading.suffixes import FORMAT_OF_SUFFIX, suffix_of
from termsift.storage.disk import is_stream
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path, public

# The results of `pagerank` and `predict` have some of these.
ID_COLUMNS = ("id", "node", "host", "url", "file")
LABEL_COLUMNS = ("label", "class", "cluster", "topic", "rank")


def side_labels(given: Any, reading: Reading, storage: Storage) -> tuple[SideLabels, list[str]]:
    """With what the summary should say of them."""
    if is_spark_frame(given):
        raise TermsiftError(
            "--labels takes no Spark DataFrame; join it to the corpus, or give its toPandas()"
        )
    if isinstance(given, str | os.PathLike):
        path = plain_path(given)
        if is_stream(path):
            raise TermsiftError("--labels is read twice, so it cannot come from a pipe; save it to a file")
        is_folder = (entry := storage.at(path).entry(path)) is not None and entry.is_folder
        format = None if is_folder or suffix_of(path) in FORMAT_OF_SUFFIX else "tsv"
        table = find_corpus(path, Reading(format, every_record=True, needs_labels=True), storage)
        return _of_table(os.path.basename(public(path).rstrip("/")), table, reading)
    is_indexed = hasattr(given, "iloc") and not has_columns(given) and reading.id_field is not None
    if isinstance(given, Mapping) or is_indexed:
        given = [{"id": key, "label": label} for key, label in given.items()]
    elif not has_columns(given):
        return _of_sequence(given), []
    return _of_table(
        "the labels", Corpus(Reading(every_record=True, needs_labels=True), records=given), reading
    )


def _of_sequence(given: Any) -> SideLabels:
    if not isinstance(given, Iterable):
        raise TermsiftError(f"--labels takes a file, a table, a mapping or a sequence; not {given!r}")
    if isinstance(given, np.ndarray) and given.ndim > 1 and given.dtype.kind in "biuf":
        raise TermsiftError("--labels is a matrix of numbers; give each row's class, as from argmax(axis=1)")
    try:
        labels, codes = numbered_labels(map(labels_of, values_of(given)))
    except BadRecord as error:
        raise TermsiftError(f"--labels: {error}") from None
    return SideLabels("the labels", None, labels, codes)


def _of_table(name: str, table: Corpus, reading: Reading) -> tuple[SideLabels, list[str]]:
    batches = _read(replace(table, reading=_with_columns(name, table, reading)))
    written = Texts.join(batch.fields[0] for batch in batches).to_arrow()
    written = pc.utf8_trim_whitespace(written)
    if pc.all(pc.match_substring_regex(written, f"{WHOLE_FLOAT}|^$")).as_py():
        written = as_integers(written)
    rows, ids = numbered(Texts.from_arrow(written))
    labels_by_id: list[Labels] = [None] * ids.size
    given = (labels for batch in batches for labels in batch.labels_by_document())
    for row, labels in zip(rows.tolist(), given, strict=True):
        earlier = labels_by_id[row]
        labels_by_id[row] = labels if earlier is None else tuple(sorted({*earlier, *(labels or ())}))
    for row in np.flatnonzero(np.diff(ids.offsets) == 0):  # it would match each record that has no id
        labels_by_id[row] = None
    repeated = ids.take(np.flatnonzero(np.bincount(rows) > 1)).strings()
    note = (
        f"{name} repeats {counted(len(repeated), 'id')}, and each gets all its labels: {listing(repeated, 3)}"
    )
    return SideLabels(name, ids, *numbered_labels(labels_by_id)), [note] if repeated else []


def _with_columns(name: str, table: Corpus, reading: Reading) -> Reading:
    """Reads the ids as the texts."""
    names = [each for each in _column_names(name, table) if each.strip()]  # pandas' index has no name
    own_label = [reading.label_field] if reading.label_from != "host" else []
    ids = _first_among(names, [*filter(None, [reading.id_field]), *ID_COLUMNS])
    if own_label not in ([], [Reading().label_field]) and not _first_among(names, own_label):
        raise TermsiftError(
            f"{name} has no column {reading.label_field!r}; choose one with --label-field from: {listing(names)}"
        )
    labels = _first_among([each for each in names if each != ids], [*own_label, *LABEL_COLUMNS])
    if len(names) == 2 and (ids or labels):
        [other] = [each for each in names if each != (ids or labels)]
        ids, labels = ids or other, labels or other
    if ids and labels:
        return replace(table.reading, text_field=(ids,), label_field=labels)
    if len(names) == 2 and table.sources and table.sources[0].format in ("csv", "tsv", "xlsx"):
        # If the first row is a header after all, it is only an id that matches nothing.
        return replace(table.reading, text_field=("1",), label_field="2", no_header=True)
    raise TermsiftError(
        f"{name} needs a column of ids and one of labels, and its first row has {listing(names, 10) or 'none'}; "
        "name them id and label, or as --id-field and --label-field do"
    )


def _column_names(name: str, table: Corpus) -> list[str]:
    """A reader lists them when it is asked for one that no table has."""
    try:
        _read(replace(table, reading=replace(table.reading, text_field=("\0",), limit=10)))
    except MissingField as error:
        return error.present
    raise TermsiftError(f"{name} has no rows of ids and labels")


def _first_among(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    return next((names[place] for each in wanted for place in columns_named(names, each)), None)


def _read(table: Corpus) -> list[Batch]:
    batches, audit = list(table.batches()), Audit()
    for batch in batches:
        audit.add(batch.audit)
    if audit.problems:
        raise TooManyBad(min(audit.problems), None)
    audit.check(table.reading)
    return [batch for batch in batches if batch.documents]
