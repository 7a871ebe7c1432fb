"""The rules that take a document out of a record. The kernel's shortcut for JSON Lines must agree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from termsift.reading.audit import Audit, Problem, Survey
from termsift.reading.batch import Batch
from termsift.reading.labels import LISTS, BadRecord, Labels, as_text, is_missing, labels_of
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, Reading

Raw = TypeVar("Raw")
Record = Mapping[Any, object]


def matches(value: object, path: str) -> list[object]:
    """All values at a dotted path, through lists too. A key may itself hold dots."""
    if isinstance(value, LISTS):
        return [match for item in value for match in matches(item, path)]
    if not isinstance(value, Mapping):
        return []
    if "." not in path or path == ".":
        return [value[path]] if path in value else []
    found = []
    for key, inner in value.items():
        if key == path:
            found.append(inner)
        elif path.startswith(f"{key}."):
            found += matches(inner, path.removeprefix(f"{key}."))
    return found


def crosses_list(value: object, path: str) -> bool:
    """Whether a list lies on the way, so that no match means an empty list of labels."""
    steps = [path[:at] for at, character in enumerate(path) if character == "."]
    return any(isinstance(match, LISTS) for step in steps for match in matches(value, step))


def value_at(record: Record, path: str) -> object:
    """The one value at a path, or a list of all."""
    found = matches(record, path)
    if len(found) > 1 or ("." in path and crosses_list(record, path)):
        return found
    return found[0] if found else None


def columns_named(names: Sequence[object], path: str) -> list[int]:
    """Letter case and surrounding spaces count only where a column is spelled exactly so."""
    exact = [index for index, name in enumerate(names) if name == path]
    return exact or [
        index for index, name in enumerate(names) if str(name).strip().casefold() == path.casefold()
    ]


def field_names(value: object, prefix: str = "") -> Iterator[str]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from field_names(inner, f"{prefix}{key}.")
    elif isinstance(value, LISTS) and len(value):
        yield from field_names(next(iter(value)), prefix)
    elif prefix:
        yield prefix[:-1]


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, LISTS):
        return "\n".join(filter(None, map(text_of, value)))
    if isinstance(value, Mapping):
        inner = next(field_names(value), "inner")
        raise BadRecord(f"the text is an object; name a field inside it, as in --text-field outer.{inner}")
    return "" if is_missing(value) else as_text(value)


@dataclass(frozen=True, eq=False)
class RecordParser:
    """Reads the records of one source. With `labels`, they all get those and need no label field."""

    reading: Reading
    source: str
    labels: Labels = None
    unit: str = "line"
    after_byte: int = 0

    @cached_property
    def key_paths(self) -> tuple[str, ...]:
        """The fields that decide a record's classes: the label's, and those that --where asks about."""
        label = () if self.labels else (self.reading.label_field,)
        return label + tuple(condition.path for condition in self.reading.labelling.conditions)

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

    def classes(self, values: Mapping[str, object]) -> Labels:
        """`values` has those of the `key_paths`."""
        keys = [values.get(path) for path in self.key_paths]
        return self.reading.labelling.classes(self.labels or labels_of(keys.pop(0)), keys)

    def parse(self, numbered: Iterable[tuple[int, Raw]], decode: Callable[[Raw], Record | None]) -> Batch:
        """`decode` gives None for what is no record, such as a blank line."""
        audit = Audit()
        documents = []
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
            except BadRecord as error:
                audit.report(self.problem(number, str(error)))
            except RecursionError:
                audit.report(self.problem(number, "the record is nested too deeply"))
        return Batch.of(documents, audit)

    def problem(self, number: int, cause: str) -> Problem:
        return Problem(self.source, self.after_byte, number, cause, self.unit)

    def _document(self, record: Record) -> tuple[Labels, list[str]]:
        texts = [text_of(matches(record, path)) for path in self.reading.fields]
        if sum(map(len, texts)) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        return self.classes({path: value_at(record, path) for path in self.key_paths}), texts
