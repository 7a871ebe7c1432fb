"""The rules that take a document out of a record. A record at a time, or a column at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from termsift.arrays import Array, Texts
from termsift.reading.audit import Audit, Outcome, RecordError, Survey
from termsift.reading.batch import Batch
from termsift.reading.columns import Column
from termsift.reading.conditions import Condition
from termsift.reading.fingerprints import Fingerprint, Opening
from termsift.reading.labels import (
    FILTERED,
    BadRecord,
    Labels,
    UndecodablePage,
    key_of,
    labels_in_cell,
    labels_of,
)
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, Reading
from termsift.reading.paths import Record, field_names, matches, text_of, value_at

Raw = TypeVar("Raw")

STAND_IN = ("?",)  # for labels that are not wanted, or that the scan takes from --labels


@dataclass(frozen=True, eq=False)
class RecordParser:
    """Reads the records of one source. With `labels`, they all get those and need no label field."""

    reading: Reading
    source: str
    labels: Labels = None
    unit: str = "line"
    after_byte: int = 0
    lists_in_cells: bool = False
    has_opening: bool = True  # not for Python objects, whose order should change no byte of a table
    # What is known of the source so far, which each batch's audit is told.
    _outcomes: set[tuple[str, Outcome]] = field(default_factory=set)
    _openings: list[Opening] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.reading.ignores_own_labels:
            object.__setattr__(self, "labels", STAND_IN)

    @cached_property
    def key_paths(self) -> tuple[str, ...]:
        """The fields that decide how a record counts: its label, its keys, and those that --where asks about."""
        label = () if self.labels else (self.reading.label_field,)
        return (*label, *self.reading.keys.values(), *(each.path for each in self.reading.conditions))

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return self.reading.fields + tuple(dict.fromkeys(self.key_paths))

    @cached_property
    def required_paths(self) -> tuple[str, ...]:
        optional = (
            self.reading.every_record
            and not self.reading.needs_labels
            and self.reading.label_field == "label"
        )
        return tuple(path for path in self.paths if not (optional and path == "label"))

    @cached_property
    def read_labels(self) -> Callable[[object], Labels]:
        return labels_in_cell if self.lists_in_cells else labels_of

    def opens_with(self, records: Iterable[bytes]) -> None:
        """A reader shows the source's first records, as they were saved. Later calls change nothing."""
        wanted = self.reading.fingerprinted and self.has_opening and not (self._openings or self.after_byte)
        if wanted and (opening := Opening.of(records)).marks:
            self._openings.append(opening)

    def classes(self, values: Mapping[str, object]) -> Labels:
        """`values` has those of the `key_paths`."""
        read = self.read_labels
        if not all(self._holds(each, read(values.get(each.path))) for each in self.reading.conditions):
            return FILTERED
        return self.reading.own_labelling.classes(self.labels or read(values.get(self.reading.label_field)))

    def by_columns(
        self, fields: list[Texts], keys: Mapping[str, Column], survey: Survey | None = None
    ) -> Batch:
        """As `parse`, for records whose fields are at hand. If any is bad, it raises and names none."""
        records, labelling = fields[0].size, self.reading.own_labelling
        kept = self._kept(keys, records) if self.reading.conditions else None
        column = Column.constant(self.labels, records) if self.labels else keys[self.reading.label_field]
        column = labelling.shortened(column)
        used = None if kept is None else column.used(kept)
        numbering: dict[Labels, int] = {}
        numbers = [
            numbering.setdefault(labelling.classes(each), len(numbering)) for each in column.labels(used)
        ]
        number_of = np.zeros(column.size, np.uint32)
        number_of[slice(None) if used is None else used] = numbers
        codes = number_of[column.codes]
        if kept is not None:
            codes[~kept] = numbering.setdefault(FILTERED, len(numbering))
        audit = Audit(surveys={self.source: survey or Survey([], [])} if records else {})
        own_keys = {key: keys[path].keys() for key, path in self.reading.keys.items()}
        return self.audited(Batch(fields, list(numbering) if records else [], codes, audit, keys=own_keys))

    def by_values(self, values: Mapping[str, Sequence[object]]) -> Batch:
        """As `by_columns`, for Python's objects. Texts must be strings."""
        texts: list[Any] = [values[path] for path in self.reading.fields]
        if any(
            set(map(type, each)) != {str} or max(map(len, each)) * len(texts) > LARGEST_RECORD
            for each in texts
        ):
            raise BadRecord("not plain text")
        return self.by_columns(
            list(map(Texts.of, texts)), {path: Column.of_objects(values[path]) for path in self.key_paths}
        )

    def _kept(self, keys: Mapping[str, Column], records: int) -> Array | None:
        """A mask of the records that meet every condition, unless all do."""
        kept = np.ones(records, bool)
        for condition in self.reading.conditions:
            column = keys[condition.path]
            holds, unjudged = np.zeros(column.size, bool), column.used(kept)
            if (texts := column.many_texts()) is not None and (plain := condition.holds_where_plain(texts)):
                is_plain, holds[plain[0]] = plain
                answers, unjudged = holds[is_plain & unjudged], unjudged & ~is_plain
                self._outcomes.update(
                    (condition.text, _fate(each)) for each in (True, False) if each in answers
                )
            if unjudged.any():
                holds[unjudged] = [self._holds(condition, value) for value in column.labels(unjudged)]
            kept &= holds[column.codes]
        return None if kept.all() else kept

    def _holds(self, condition: Condition, value: Labels) -> bool:
        kept = condition.holds(value)
        self._outcomes.add((condition.text, _fate(kept)))
        if value and len(value) > 1:
            self._outcomes.add((condition.text, "met a list"))
        return kept

    def parse(self, numbered: Iterable[tuple[int, Raw]], decode: Callable[[Raw], Record | None]) -> Batch:
        """`decode` gives None for what is no record, such as a blank line."""
        audit = Audit()
        documents, gaps = [], []
        missing = list(self.required_paths)
        for number, raw in numbered:
            try:
                if (record := decode(raw)) is None:
                    continue
                documents.append(self._document(record))
                if missing:
                    missing = [path for path in missing if not matches(record, path)]
                    present = list(field_names(record)) if missing and len(documents) <= 10 else []
                    audit.survey(self.source, Survey(missing, present))
                continue
            except UndecodablePage:
                audit.undecodable += 1
            except BadRecord as error:
                audit.report(self.problem(number, str(error)))
            except RecursionError:
                audit.report(self.problem(number, "the record is nested too deeply"))
            gaps.append(len(documents))
        return self.audited(Batch.of(documents, audit, gaps, list(self.reading.keys)))

    def audited(self, batch: Batch) -> Batch:
        batch.audit.outcomes |= self._outcomes
        if self._openings:
            batch.audit.fingerprint = Fingerprint({(self.source, opening) for opening in self._openings})
        return batch

    def problem(self, number: int, cause: str) -> RecordError:
        return RecordError(self.source, self.after_byte, number, cause, self.unit)

    def _document(self, record: Record) -> tuple[Labels, list[str]]:
        texts = [text_of(matches(record, path)) for path in self.reading.fields]
        if sum(map(len, texts)) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        values = {path: value_at(record, path) for path in self.key_paths}
        classes = self.classes(values)
        keys = [key_of(self.read_labels(values[path])) for path in self.reading.keys.values()]
        return classes, texts + keys


def _fate(kept: bool) -> Outcome:
    return "kept" if kept else "dropped"
