"""XML: each --record element is a document. No DTD and no external entity is ever loaded."""

import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import IO, Any

from lxml import etree

from termsift.errors import TermsiftError, listing
from termsift.reading.chunks import Stream
from termsift.reading.formats._markup import text_of_element
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE
from termsift.reading.records import RecordParser
from termsift.reading.rows import in_chunks

STEP = 1 << 16


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    parser = replace(parser, unit="record")
    chunks = in_chunks((_record(element, parser) for element in _elements(stream, parser)), parser)
    # Workers take turns at a stream, and a parse that lxml began on one thread crashes on another.
    with ThreadPoolExecutor(1) as own_thread:
        while chunk := own_thread.submit(next, chunks, None).result():
            yield chunk


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _elements(stream: IO[bytes], parser: RecordParser) -> Iterator[Any]:
    wanted, encoding = (parser.reading.record or "").rpartition(":")[2], parser.reading.encoding
    pull = etree.XMLPullParser(
        ("start", "end"),
        encoding=None if encoding.startswith("utf-8") else encoding,  # by default the file's own declaration
        load_dtd=False,
        no_network=True,
        resolve_entities="internal",
        huge_tree=True,
    )
    others: Counter[str] = Counter()
    depth = pending = found = 0
    while True:
        data = stream.read(STEP)
        parser.opens_with([data])
        try:
            pull.feed(data) if data else pull.close()
        except etree.XMLSyntaxError as error:
            raise TermsiftError(
                f"{parser.source}: not well-formed XML, or it needs a DTD: {error.msg}"
            ) from None
        pending += len(data)
        for event, element in pull.read_events():
            name = _local(element.tag)
            if name == wanted:
                depth += 1 if event == "start" else -1
                if event == "end":
                    found += 1
                    yield element
            elif not found and len(others) < 1000:
                others[name] += 1
            if event == "end" and depth == 0:
                pending = 0
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        if pending > LARGEST_RECORD:
            raise TermsiftError(str(parser.problem(found + 1, TOO_LARGE)))
        if not data or (not wanted and others):
            break
    if not found:
        names = listing(name for name, _ in others.most_common())
        raise TermsiftError(
            f"{parser.source}: name the element that is a document with --record, from: {names}"
        )


def _matches(element: Any, path: str) -> list[str]:
    """Steps are parted by / or by dots, and // goes to any depth. `.` is the element itself, and @name an attribute."""
    found = [element]
    for slashes, step in re.findall(r"(/*)([^/]+)", path if "/" in path else path.replace(".", "/")):
        name, at_any_depth = step.lstrip("@").rpartition(":")[2], len(slashes) > 1
        if at_any_depth:
            found = list(dict.fromkeys(below for each in found for below in each.iter(etree.Element)))
        if step.startswith("@"):
            return [value for each in found for key, value in each.attrib.items() if _local(key) == name]
        if step != ".":
            children = (child for each in found for child in each.iterchildren(etree.Element))
            found = [child for child in children if name in ("*", _local(child.tag))]
        if at_any_depth:
            found = _outermost(found, element)
    return list(map(text_of_element, found))


def _outermost(found: list[Any], root: Any) -> list[Any]:
    """In order, and without those whose text is part of another's."""
    chosen = set(found)
    return [each for each in root.iter() if each in chosen and chosen.isdisjoint(each.iterancestors())]


def _record(element: Any, parser: RecordParser) -> dict[str, object]:
    values = {path: _matches(element, path) for path in parser.paths}
    record: dict[str, object] = {
        path: found[0] if len(found) == 1 else found for path, found in values.items() if found
    }
    if len(record) < len(values):  # so that an error can list what is there
        names = [f"@{_local(key)}" for key in element.attrib] + [
            _local(child.tag) for child in element.iterchildren(etree.Element)
        ]
        return dict.fromkeys(names) | record
    return record
