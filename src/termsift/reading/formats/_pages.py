"""Turns what a server sent into text, as a browser would."""

import io
import re
import zlib
from dataclasses import dataclass

import pyarrow as pa
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

from termsift.reading.compression import Damaged, unpacked
from termsift.reading.labels import BadRecord, UndecodablePage
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE

SIGNATURES = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}
CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})(?:[; ][^\r\n]*)?\r?\n")
# A page with more than this share of undecodable characters, and more than a cut-off one, is noise.
MOST_UNDECODED = 0.05


@dataclass(frozen=True)
class Kind:
    """What the headers say of a record that is a document."""

    content_type: str
    is_conversion: bool
    is_chunked: bool
    codings: tuple[str, ...]
    encoding: str  # where none is declared

    @property
    def is_html(self) -> bool:
        return "html" in self.content_type.lower()

    @property
    def is_plain(self) -> bool:
        """Whether a body that is clean UTF-8 needs no decoding."""
        declared = http_content_type_encoding(self.content_type)
        assumed = self.encoding if self.is_conversion and not self.is_html else None
        return (declared or assumed) == "utf-8" and not (self.is_chunked or self.codings)

    def text_of(self, body: bytes, url: str) -> str:
        body = _without_chunks(body) if self.is_chunked else body
        for coding in reversed(self.codings):
            body = _decoded(body, coding) if len(body) <= LARGEST_RECORD else body
        if len(body) > LARGEST_RECORD:
            raise BadRecord(TOO_LARGE)
        # Extracted or plain text may quote a page's <meta>, which then declares nothing.
        has_meta = html_body_declared_encoding(body)
        is_declared = (
            http_content_type_encoding(self.content_type) or read_bom(body)[0] or (self.is_html and has_meta)
        )
        if is_declared or (self.encoding == "utf-8" and not self.is_conversion and not has_meta):
            text: str = html_to_unicode(self.content_type, body, url=url)[1]
        else:
            text = body.decode(self.encoding, "replace")
        if text.count("\ufffd") + text.count("\0") > max(1, MOST_UNDECODED * len(text)):
            raise UndecodablePage
        return text


def _without_chunks(body: bytes) -> bytes:
    """Crawlers often join a body's chunks and keep its header."""
    chunks: list[bytes] = []
    at = 0
    while size := CHUNK_SIZE.match(body, at):
        end = size.end() + int(size[1], 16)
        if end == size.end():
            return b"".join(chunks)
        if not (chunks or body[end : end + 1] in (b"\r", b"\n") or end >= len(body)):
            break
        chunks.append(body[size.end() : end])
        at = end
    return b"".join([*chunks, body[at:]])


def _decoded(body: bytes, coding: str) -> bytes:
    """Crawlers often unpack a body and keep its header."""
    try:
        if coding == "gzip" and body.startswith(SIGNATURES[coding]):
            # zlib reads up to where a crawler cut it off.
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
