"""Takes the documents out of WARC records. The kernel reads the headers, and Python each distinct kind of them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pyarrow.compute as pc

from termsift import _kernel
from termsift.arrays import Array, Texts, numbered, scalar, to_numpy
from termsift.reading.batch import Batch
from termsift.reading.chunks import Chunk
from termsift.reading.columns import Column
from termsift.reading.formats._pages import Kind
from termsift.reading.html import visible_texts
from termsift.reading.labels import BadRecord
from termsift.reading.options import BLOCK_SIZE, LARGEST_RECORD, TOO_LARGE
from termsift.reading.paths import Record
from termsift.reading.records import RecordParser

FIELDS = {"url": "warc-target-uri", "date": "warc-date", "language": "warc-identified-content-language"}
HTTP_FIELDS = ["", "content-type", "transfer-encoding", "content-encoding"]  # after the status line
# Crawlers keep their own logs, and what they derive from pages, under such names.
CRAWLERS_OWN = "(?i)^(metadata|urn):"
TEXT_TYPES = re.compile(r"text/(plain|html)|application/xhtml", re.IGNORECASE)
WAT = Kind("application/json", True, False, (), "utf-8")


def is_padding(rest: bytes) -> bool:
    """Whether what follows the last record is no start of another."""
    return re.fullmatch(rb"\s*|\s*(?!WARC/)[^\n]{1,8}\n\s*", rest) is not None


@lru_cache(maxsize=1 << 12)
def _kind_of(headers: bytes, encoding: str, as_sent: bool) -> Kind | None:
    """None for what is no document, or `as_sent` for what has no links."""
    record_type, content_type, status, sent_as, transfer, codings = headers.decode("latin-1").split("\0")[:6]
    if record_type == "response" and re.match(r"HTTP/\S+ +200\b", status, re.IGNORECASE):
        sent = "chunked" in transfer.lower(), tuple(re.findall(r"\w+", codings.lower()))
        kind = Kind(sent_as or "text/html", False, *sent, encoding)
    elif record_type in ("conversion", "resource"):
        kind = Kind(content_type, record_type == "conversion", False, (), encoding)
    else:
        return (
            WAT
            if as_sent and record_type == "metadata" and content_type.startswith("application/json")
            else None
        )
    return kind if TEXT_TYPES.match(kind.content_type) and (kind.is_html or not as_sent) else None


@dataclass(frozen=True)
class Records:
    """Record i lies between bounds 2i and 2i + 1. Of a last one that is too large, the block has only the start."""

    parser: RecordParser
    first: int
    block: bytes
    bounds: Array
    size: int = 0

    def announced(self) -> "Records":
        """Shows the parser the file's first record, whose id tells it from other files."""
        if self.first == 1 and len(self.bounds):
            self.parser.opens_with([self.block[self.bounds[0] : self.bounds[1]][:BLOCK_SIZE]])
        return self

    def head(self, records: int) -> tuple[Chunk, int]:
        places = _Pages(self).places[:records]
        return replace(self, bounds=self.bounds[: 2 * places.max(initial=-1) + 2]), len(places)

    def parse(self) -> list[Batch]:
        if len(self.bounds) == 0 or len((pages := _Pages(self)).places) == 0:
            return []
        texts, failures = pages.texts()
        values = {"text": texts, **pages.fields}
        parser = self.parser
        if not failures and all(path in values for path in parser.paths):
            try:
                keys = {path: Column.of_texts(values[path]) for path in parser.key_paths}
                return [parser.by_columns([values[path] for path in parser.reading.fields], keys)]
            except BadRecord:
                pass
        columns = {name: each.strings() for name, each in values.items()}

        def record(row: int) -> Record:
            if row in failures:
                raise failures[row]
            return {name: column[row] for name, column in columns.items()}

        return [
            parser.parse(zip((self.first + pages.places).tolist(), range(texts.size), strict=True), record)
        ]


class _Pages:
    """The records that are documents. `places` are theirs among all."""

    def __init__(self, records: Records) -> None:
        data, bounds = np.frombuffer(records.block, np.uint8), np.minimum(records.bounds, len(records.block))
        (record_type, content_type, *fields), starts = _headers(
            data, bounds, ["warc-type", "content-type", *FIELDS.values()]
        )
        ends = bounds[1::2]
        is_response = to_numpy(pc.equal(record_type.to_arrow(), scalar("response")))
        http, http_ends = _headers(
            data, _interleaved(starts, np.where(is_response, ends, starts)), HTTP_FIELDS
        )
        # WARC 1.0's grammar had the URL in angle brackets.
        fields[0] = Texts.from_arrow(pc.ascii_trim(fields[0].to_arrow(), "<>"))
        is_own = to_numpy(pc.match_substring_regex(fields[0].to_arrow(), CRAWLERS_OWN))
        record_type = record_type.blanked(
            is_own & to_numpy(pc.equal(record_type.to_arrow(), scalar("resource")))
        )

        headers = (each.to_arrow() for each in (record_type, content_type, *http))
        codes, distinct = numbered(Texts.from_arrow(pc.binary_join_element_wise(*headers, scalar("\0"))))
        encoding, self._as_sent = records.parser.reading.encoding, records.parser.reading.as_sent
        self._kinds = [
            _kind_of(distinct.bytes_at(code), encoding, self._as_sent) for code in range(distinct.size)
        ]
        self.places = np.flatnonzero(np.array([kind is not None for kind in self._kinds], bool)[codes])
        self._codes, self._is_cut = codes[self.places], (records.bounds[1::2] > len(data))[self.places]
        self._bodies = Texts(data, _interleaved(http_ends, ends))
        self._fields = fields

    @cached_property
    def fields(self) -> dict[str, Texts]:
        own = (each.take(self.places) for each in self._fields)
        return {
            name: each.changed(~_kernel.are_clean(each), _from_latin_1)
            for name, each in zip(FIELDS, own, strict=True)
        }

    def texts(self) -> tuple[Texts, dict[int, BadRecord]]:
        """A page that fails has an empty text."""
        bodies, failures = self._bodies.take(2 * self.places), {}
        is_plain, is_html = np.array(
            [(kind.is_plain, kind.is_html) if kind else (False, False) for kind in self._kinds]
        ).T
        is_large = self._is_cut | (np.diff(bodies.offsets) > LARGEST_RECORD)
        others = np.flatnonzero(~(is_plain[self._codes] & _kernel.are_clean(bodies)) | is_large)
        decoded = []
        for row in others.tolist():
            try:
                if is_large[row] or (kind := self._kinds[self._codes[row]]) is None:
                    raise BadRecord(TOO_LARGE)
                decoded.append(kind.text_of(bodies.bytes_at(row), self.fields["url"].bytes_at(row).decode()))
            except BadRecord as error:
                failures[row] = error
                decoded.append("")
        texts = bodies.replaced(others, Texts.of(decoded))
        return texts if self._as_sent else texts.changed(is_html[self._codes], visible_texts), failures


def _headers(data: Array, bounds: Array, names: list[str]) -> tuple[list[Texts], Array]:
    fields, body_starts = _kernel.headers_of((data, bounds), names)
    return [Texts(*field) for field in fields], body_starts


def _interleaved(starts: Array, ends: Array) -> Array:
    return np.column_stack([starts, ends]).ravel()


def _from_latin_1(texts: Texts) -> Texts:
    return Texts.of(texts.bytes_at(row).decode("latin-1") for row in range(texts.size))
