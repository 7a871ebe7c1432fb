"""Which reader takes which source."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from termsift.errors import TermsiftError, needing_extra
from termsift.reading.chunks import Stream
from termsift.reading.delimited import read_delimited
from termsift.reading.files import Source, open_source
from termsift.reading.json_array import opens_array, read_json
from termsift.reading.jsonl import read_json_lines
from termsift.reading.lines import read_fasttext, read_plain_lines
from termsift.reading.options import Reading
from termsift.reading.records import RecordParser

LINE_READERS = {"jsonl": read_json_lines, "lines": read_plain_lines, "fasttext": read_fasttext}
PEEK = 4096


def source_streams(source: Source, reading: Reading) -> Iterator[Stream]:
    if source.format == "parquet":
        from termsift.reading.parquet import read_parquet

        return read_parquet(source, RecordParser(reading, source.name, source.labels, "row"))
    return iter([_with_progress(source, reading)])


def _with_progress(source: Source, reading: Reading) -> Stream:
    with open_source(source) as (stream, position):
        done = 0
        for chunk in read_split(stream, source, reading):
            before, done = done, position()
            yield replace(chunk, size=done - before)  # type: ignore[type-var]


def read_split(stream: IO[bytes], source: Source, reading: Reading, start: int = 0) -> Stream:
    """`stream` holds the whole source, or the lines of a split that starts at byte `start`."""
    parser = RecordParser(reading, source.name, source.labels, after_byte=start)
    if source.format in ("csv", "tsv"):
        return read_delimited(
            stream, replace(parser, lists_in_cells=True), "," if source.format == "csv" else "\t"
        )
    if source.format == "json":
        if reading.record or opens_array(stream.peek(PEEK)[:PEEK], reading.encoding):  # type: ignore[attr-defined]
            return read_json(stream, replace(parser, unit="item"))
        return read_json_lines(stream, parser)
    if source.format in LINE_READERS:
        if source.format == "lines" and not (source.labels or reading.every_record):
            raise TermsiftError(
                f"{source.name}: plain lines have no labels; write NAME=PATH, or give --label-from file"
            )
        return LINE_READERS[source.format](stream, parser)
    with needing_extra("web", f"reading {source.format.upper()}"):
        if source.format == "xml":
            from termsift.reading.xml_records import read_xml as read
        else:
            from termsift.reading.warc import read_warc as read
    return read(stream, replace(parser, unit="record"))
