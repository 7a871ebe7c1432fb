"""WARC and WET. A document is a page that was fetched whole, or a conversion: its text, url and date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import lxml.html
from lxml import etree
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from termsift.errors import TermsiftError, cause_of
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.chunks import Stream
from termsift.reading.frames import read_rows
from termsift.reading.labels import BadRecord
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, undecodable
from termsift.reading.records import RecordParser

CHARSET = re.compile(rb"charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
UNSEEN = ("script", "style", "template")
# These may stand within a word. Any other tag parts words.
INLINE = ("b", "i", "u", "em", "strong", "sub", "sup", "small", "mark", "wbr")


def read_warc(stream: IO[bytes], parser: RecordParser) -> Stream:
    return read_rows(_documents(stream, parser), parser)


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
    http = record.http_headers
    if record.rec_type == "response" and http:
        kind = http.get_header("Content-Type", "text/html") if http.get_statuscode() == "200" else ""
    else:
        kind = record.content_type or "" if record.rec_type in ("conversion", "resource") else ""
    return str(kind) if re.match(r"text/(plain|html)|application/xhtml", kind, re.IGNORECASE) else None


def _document(record: Any, kind: str, encoding: str) -> dict[str, object]:
    content = record.content_stream().read(LARGEST_RECORD + 1)
    if len(content) > LARGEST_RECORD:
        raise BadRecord(TOO_LARGE)
    is_html, headers = "html" in kind.lower(), record.rec_headers
    declared = CHARSET.search(kind.encode() + (content[:2048] if is_html else b""))
    encoding = declared[1].decode() if declared else encoding
    try:
        # A crawler may cut a long page in mid-character, and says so.
        text = content.decode(encoding, "ignore" if headers.get_header("WARC-Truncated") else "strict")
    except (LookupError, UnicodeError):
        raise BadRecord(undecodable(encoding)) from None
    fields = {"url": "WARC-Target-URI", "date": "WARC-Date", "language": "WARC-Identified-Content-Language"}
    return {"text": _visible_text(text) if is_html else text} | {
        name: headers.get_header(key) for name, key in fields.items()
    }


def _visible_text(html: str) -> str:
    with suppress(etree.ParserError):  # an empty page
        page = lxml.html.document_fromstring(
            html.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        )
        etree.strip_elements(page, *UNSEEN, etree.Comment, with_tail=False)
        etree.strip_tags(page, *INLINE)
        return " ".join(page.itertext())
    return ""
