"""WARC and WET. A document is a page that was fetched whole, or a conversion: its text, url and date."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import pyarrow as pa
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from termsift.errors import TermsiftError, cause_of
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.chunks import Stream
from termsift.reading.compression import Damaged, unpacked
from termsift.reading.formats._markup import visible_text
from termsift.reading.labels import BadRecord, UndecodablePage
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE
from termsift.reading.records import RecordParser
from termsift.reading.rows import in_chunks

FIELDS = {"url": "WARC-Target-URI", "date": "WARC-Date", "language": "WARC-Identified-Content-Language"}
# Crawlers keep their own logs, and what they derive from pages, under such names.
CRAWLERS_OWN = re.compile(r"<?(metadata|urn):", re.IGNORECASE)
SIGNATURES = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}
# A page with more than this share of undecodable characters, and more than a cut-off one, is noise.
MOST_UNDECODED = 0.05


def read(stream: IO[bytes], parser: RecordParser) -> Stream:
    parser = replace(parser, unit="record")
    return in_chunks(_documents(stream, parser), parser)


def _documents(stream: IO[bytes], parser: RecordParser) -> Iterator[object]:
    try:
        for record in ArchiveIterator(stream):
            if kind := _kind_of_text(record):
                try:
                    yield _document(record, kind, parser.reading.encoding)
                except BadRecord as error:
                    yield error
            while record.raw_stream.read(BLOCK_SIZE):
                pass
            if getattr(record.raw_stream, "limit", 1):
                raise ArchiveLoadFailed("a record is shorter than its header says")
    except (ArchiveLoadFailed, AttributeError) as error:
        raise TermsiftError(
            f"{parser.source} is cut off or is not WARC ({cause_of(error)[:100]}); copy it again"
        ) from None


def _kind_of_text(record: Any) -> str | None:
    """The content type, if the record is a document."""
    http, kind = record.http_headers, None
    if record.rec_type == "response" and http and http.get_statuscode() == "200":
        kind = http.get_header("Content-Type", "text/html")
    elif record.rec_type == "conversion" or (
        record.rec_type == "resource"
        and not CRAWLERS_OWN.match(record.rec_headers.get_header(FIELDS["url"], ""))
    ):
        kind = record.content_type
    return str(kind) if re.match(r"text/(plain|html)|application/xhtml", kind or "", re.IGNORECASE) else None


def _document(record: Any, kind: str, encoding: str) -> dict[str, object]:
    body = _body(record)
    if len(body) > LARGEST_RECORD:
        raise BadRecord(TOO_LARGE)
    fields = {name: record.rec_headers.get_header(key) for name, key in FIELDS.items()}
    # Extracted or plain text may quote a page's <meta>, which then declares nothing.
    is_html, has_meta = "html" in kind.lower(), html_body_declared_encoding(body)
    is_declared = http_content_type_encoding(kind) or read_bom(body)[0] or (is_html and has_meta)
    if is_declared or (encoding == "utf-8" and record.rec_type != "conversion" and not has_meta):
        text = html_to_unicode(kind, body, url=fields["url"])[1]
    else:
        text = body.decode(encoding, "replace")
    if text.count("\ufffd") + text.count("\0") > max(1, MOST_UNDECODED * len(text)):
        raise UndecodablePage
    return {"text": visible_text(text) if is_html else text, **fields}


def _body(record: Any) -> bytes:
    """Without the codings of HTTP, and at most a byte past the limit."""
    header: Any = record.http_headers.get_header if record.http_headers else {}.get
    chunked = "chunked" in header("Transfer-Encoding", "").lower()
    body: bytes = (ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream).read(
        LARGEST_RECORD + 1
    )
    for coding in reversed(re.findall(r"\w+", header("Content-Encoding", "").lower())):
        body = _decoded(body, coding) if len(body) <= LARGEST_RECORD else body
    return body


def _decoded(body: bytes, coding: str) -> bytes:
    """Crawlers often unpack a body and keep its header."""
    try:
        if coding == "gzip" and body.startswith(
            SIGNATURES[coding]
        ):  # zlib reads up to where a crawler cut it off
            return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, LARGEST_RECORD + 1)
        if coding == "zstd" and body.startswith(SIGNATURES[coding]):
            return unpacked(io.BytesIO(body), coding).read(LARGEST_RECORD + 1)
        if coding == "br":
            return io.BufferedReader(pa.CompressedInputStream(pa.BufferReader(body), "brotli")).read(
                LARGEST_RECORD + 1
            )
        if coding == "deflate":  # servers send it with zlib's header or without
            window = zlib.MAX_WBITS if body[:1] == b"x" else -zlib.MAX_WBITS
            return zlib.decompressobj(window).decompress(body, LARGEST_RECORD + 1)
    except (Damaged, OSError, zlib.error):
        if coding in SIGNATURES or re.search(rb"[\0-\x08]", body[:1024]):
            raise UndecodablePage from None
    return body
