"""Writes the same (label, text) documents in every format."""

import bz2
import csv
import gzip
import io
import json
import lzma
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support import write


def as_csv(rows, header=("label", "text"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows] if header else rows)
    return text.getvalue().encode()


def as_parquet(documents):
    sink = io.BytesIO()
    pq.write_table(
        pa.table(dict(zip(("label", "text"), zip(*documents, strict=True), strict=True))),
        sink,
        row_group_size=7,
    )
    return sink.getvalue()


def as_xml(documents):
    items = (
        f"<doc><label>{escape(label)}</label><text lang={quoteattr('x')}>{escape(text)}</text></doc>"
        for label, text in documents
    )
    return f'<all xmlns="urn:example">{"".join(items)}</all>'.encode()


def warc_record(kind, url, content_type, content):
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\n"
    return f"{header}Content-Length: {len(content)}\r\n\r\n".encode() + content + b"\r\n\r\n"


WRITERS = {
    "csv": as_csv,
    "tsv.bz2": lambda documents: bz2.compress(as_csv(documents, delimiter="\t")),
    "CSV.xz": lambda documents: lzma.compress(
        as_csv([row[::-1] for row in documents], ("Text", "LABEL"), delimiter=";")
    ),
    "parquet": as_parquet,
    "json": lambda documents: json.dumps(
        [{"label": label, "text": text} for label, text in documents], indent=1
    ).encode(),
    "fasttext.zst": lambda documents: pa.compress(
        "".join(f"__label__{label} {' '.join(text.split())}\n" for label, text in documents).encode(),
        "zstd",
        asbytes=True,
    ),
    "xml.gz": lambda documents: gzip.compress(as_xml(documents)),
}


def in_every_format(documents, folder="formats"):
    """Shares the documents out among the formats. XML needs --record doc."""
    for index, (suffix, writer) in enumerate(WRITERS.items()):
        write(f"{folder}/{index}.{suffix}", writer(documents[index :: len(WRITERS)]))
    return folder
