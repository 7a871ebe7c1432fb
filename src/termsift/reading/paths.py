"""Finds the values of a field in a nested record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from termsift.reading.labels import LISTS, BadRecord, as_text, is_missing, labels_of

Record = Mapping[Any, object]

PARTS_WITHOUT_TEXT = {
    *("image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document"),
    *("tool_use", "tool_result", "thinking", "redacted_thinking", "refusal"),
}
# As in messages[role=user].content, which takes only some items of a list.
CHOICE = re.compile(r"(?P<items>[^\[]+)\[(?P<key>[^=\]]+)=(?P<wanted>[^\]]*)\]\.(?P<rest>.+)")


def matches(value: object, path: str) -> list[object]:
    """All values at a dotted path, through lists too. A key may itself hold dots."""
    if isinstance(value, LISTS):
        return [match for item in value for match in matches(item, path)]
    if not isinstance(value, Mapping):
        return []
    if "[" in path and path not in value and (choice := CHOICE.fullmatch(path)):
        lists = (each if isinstance(each, LISTS) else [each] for each in matches(value, choice["items"]))
        wanted = choice["wanted"].strip("'\"")
        items = [
            item
            for each in lists
            for item in each
            if wanted in (labels_of(matches(item, choice["key"])) or ())
        ]
        return matches(items, choice["rest"])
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
    if is_missing(value):
        return ""
    if isinstance(value, LISTS):
        return "\n".join(filter(None, map(text_of, value)))
    if isinstance(value, Mapping):
        # A part of a chat message. One such as a picture has no text.
        if isinstance(kind := value.get("type"), str) and ("text" in value or kind in PARTS_WITHOUT_TEXT):
            return text_of(value.get("text"))
        inner = next(field_names(value), "inner")
        raise BadRecord(f"the text is an object; name a field inside it, as in --text-field outer.{inner}")
    return as_text(value)


def records_within(record: object, path: str) -> list[object]:
    """The items at a path, each with the fields around it. What has no such path is one record as it is."""
    key, _, rest = path.partition(".")
    if not isinstance(record, Mapping) or key not in record:
        return [record]
    around = {name: value for name, value in record.items() if name != key}
    items: Any = record[key]
    items = items if isinstance(items, LISTS) else [] if is_missing(items) else [items]
    merged = [
        {**around, **item} if isinstance(item, Mapping) else BadRecord(f"an item of {key} is not an object")
        for item in items
    ]
    return [inner for item in merged for inner in records_within(item, rest)] if rest else list(merged)
