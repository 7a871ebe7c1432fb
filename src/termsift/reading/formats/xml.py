"""XML: each --record element is a document. No DTD and no external entity is ever loaded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter
from typing import IO, Any, cast

from lxml import etree

from termsift.errors import TermsiftError, listing
from termsift.reading.chunks import Stream
from termsift.reading.formats._elements import finder_of, local_name, names_in
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE
from termsift.reading.records import RecordParser
from termsift.reading.rows import Rows, in_chunks

STEP = 1 << 17
BYTES_PER_TAG = 250  # of lxml's tree


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    chunks = _chunks(stream, replace(parser, unit="record"))
    # Workers take turns at a stream, and a parse that lxml began on one thread crashes on another.
    with ThreadPoolExecutor(1) as own_thread:
        while chunk := own_thread.submit(next, chunks, None).result():
            yield chunk


@dataclass(frozen=True)
class Elements(Rows):
    """Its rows are dicts whose keys are whole paths."""

    def columns(self) -> dict[str, Sequence[object]]:
        return {path: list(map(itemgetter(path), cast(Any, self.rows))) for path in self.parser.paths}


def _chunks(stream: IO[bytes], parser: RecordParser) -> Stream:
    finders = {path: finder_of(path) for path in parser.paths}

    def record(element: Any) -> dict[str, object]:
        values: dict[str, object] = {}
        for path, find in finders.items():
            if found := find(element):
                values[path] = found[0] if len(found) == 1 else found
        # What is there is for an error to list.
        return values if len(values) == len(finders) else dict.fromkeys(names_in(element)) | values

    return in_chunks(map(record, _elements(stream, parser)), parser, Elements)


def _elements(stream: IO[bytes], parser: RecordParser) -> Iterator[Any]:
    """Each is dropped soon after it is given out."""
    wanted = (parser.reading.record or "").rpartition(":")[2]
    others: Counter[str] = Counter()
    unfinished: list[Any] = []
    found = held_bytes = held_tags = 0
    for data, root, events in _parsed(stream, parser, wanted):
        before = found
        for event, element in events:
            if event == "start":
                unfinished.append(element)
            else:
                yield unfinished.pop()
                found += 1
        if not (found or unfinished) and len(others) < 1000:
            others.update(local_name(each.tag) for each in root.iter(etree.Element))
            if not wanted:
                break
        dropped = _drop_finished(root, unfinished[0] if unfinished else None)
        if dropped or (found > before and not unfinished):
            held_bytes = held_tags = 0
        held_bytes, held_tags = held_bytes + len(data), held_tags + data.count(b"<")
        _require_room(parser, found + 1, held_bytes, held_tags)
    if not found:
        names = listing(name for name, _ in others.most_common())
        raise TermsiftError(
            f"{parser.source}: name the element that is a document with --record, from: {names}"
        )


def _parsed(stream: IO[bytes], parser: RecordParser, wanted: str) -> Iterator[tuple[bytes, Any, list[Any]]]:
    """Each block from the root's start on, with the root and with the starts and ends of records in it."""
    blocks = chain(iter(lambda: stream.read(STEP), b""), [b""])
    try:
        # Each event takes the interpreter lock, so only the root and the records may cause one.
        root_name, head = _root_name(blocks, parser.reading.encoding)
        parser.opens_with([head[0][: 1 << 16]])
        pull = _new_parser(parser.reading.encoding, [f"{{*}}{name}" for name in (root_name, wanted) if name])
        root = None
        for data in chain(head, blocks):
            events = _events_of(pull, data)
            root = events[0][1] if root is None and events else root
            if root is not None:
                yield data, root, [each for each in events if local_name(each[1].tag) == wanted]
    except etree.XMLSyntaxError as error:
        raise TermsiftError(f"{parser.source}: not well-formed XML, or it needs a DTD: {error.msg}") from None


def _root_name(blocks: Iterator[bytes], encoding: str) -> tuple[str, list[bytes]]:
    """With the blocks that were read for it."""
    probe, head = _new_parser(encoding, None), [next(blocks)]
    while not (events := _events_of(probe, head[-1])):
        head.append(next(blocks))
    return local_name(events[0][1].tag), head


def _new_parser(encoding: str, tags: list[str] | None) -> Any:
    # By default the file's own declaration holds.
    overriding = None if encoding.startswith("utf-8") else encoding
    return etree.XMLPullParser(
        ("start", "end"),
        tag=tags,
        encoding=overriding,
        load_dtd=False,
        no_network=True,
        resolve_entities="internal",
        huge_tree=True,
    )


def _events_of(pull: Any, data: bytes) -> list[Any]:
    """No data ends the file."""
    if data:
        pull.feed(data)
    else:
        pull.close()
    return list(pull.read_events())


def _drop_finished(root: Any, record: Any) -> bool:
    """Only the last child of an element can still be open. Tells whether anything went."""
    dropped = False
    while root is not record and (children := len(root)):
        dropped |= children > 1
        del root[:-1]
        root = root[-1]
    return dropped


def _require_room(parser: RecordParser, number: int, size: int, tags: int) -> None:
    if size > LARGEST_RECORD:
        raise TermsiftError(str(parser.problem(number, TOO_LARGE)))
    if tags * BYTES_PER_TAG > parser.reading.room:
        cause = (
            f"the record has over {tags:,} tags, which pass --memory; give more, or name a smaller --record"
        )
        raise TermsiftError(str(parser.problem(number, cause)))
