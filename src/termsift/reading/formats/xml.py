"""XML: each --record element is a document. No DTD and no external entity is ever loaded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, islice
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
    root, unfinished, found = None, [], 0
    pending_bytes = pending_tags = 0
    for data, events in _parsed(stream, parser, wanted):
        pending_bytes, pending_tags = pending_bytes + len(data), pending_tags + data.count(b"<")
        for event, element in events:
            if root is None and local_name((root := element).tag) != wanted:
                continue
            if event == "start":
                unfinished.append(element)
            elif unfinished:
                yield unfinished.pop()
                found += 1
                if not unfinished:
                    pending_bytes = pending_tags = 0
        if root is not None and not found and not unfinished and len(others) < 1000:
            others.update(local_name(each.tag) for each in root.iter(etree.Element))
        if (
            root is not None
            and _drop_finished(root, unfinished[0] if unfinished else None)
            and not unfinished
        ):
            pending_bytes = pending_tags = 0
        _require_room(parser, found + 1, pending_bytes, pending_tags)
        if not wanted and others:
            break
    if not found:
        names = listing(name for name, _ in others.most_common())
        raise TermsiftError(
            f"{parser.source}: name the element that is a document with --record, from: {names}"
        )


def _parsed(stream: IO[bytes], parser: RecordParser, wanted: str) -> Iterator[tuple[bytes, Iterator[Any]]]:
    """Each block with its events. Those are only of the root and the records, since each takes the interpreter lock."""
    encoding = parser.reading.encoding

    def new_parser(tags: list[str] | None) -> Any:
        return etree.XMLPullParser(
            ("start", "end"),
            tag=tags,
            encoding=None
            if encoding.startswith("utf-8")
            else encoding,  # by default the file's own declaration
            load_dtd=False,
            no_network=True,
            resolve_entities="internal",
            huge_tree=True,
        )

    blocks = chain(iter(lambda: stream.read(STEP), b""), [b""])
    try:
        probe, head = new_parser(None), []
        for data in blocks:
            head.append(data)
            probe.feed(data) if data else probe.close()
            if root_names := [local_name(element.tag) for _, element in islice(probe.read_events(), 1)]:
                break
        parser.opens_with([head[0][: 1 << 16]])
        pull = new_parser([f"{{*}}{name}" for name in (*root_names, wanted) if name])
        for data in chain(head, blocks):
            pull.feed(data) if data else pull.close()
            yield data, pull.read_events()
    except etree.XMLSyntaxError as error:
        raise TermsiftError(f"{parser.source}: not well-formed XML, or it needs a DTD: {error.msg}") from None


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
