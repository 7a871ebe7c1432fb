"""One JSON array of records, read an item at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO

from termsift.errors import TermsiftError
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.chunks import Stream
from termsift.reading.frames import read_rows
from termsift.reading.jsonl import DECODER
from termsift.reading.labels import BadRecord
from termsift.reading.options import LARGEST_RECORD, TOO_LARGE, undecodable
from termsift.reading.records import RecordParser

SPACE = re.compile(r"[\s\ufeff]*")
UNDECODED = "\udcff"  # what the error handler termsift.mark leaves


def opens_array(head: bytes, encoding: str) -> bool:
    return head.decode(encoding, "ignore").lstrip("\ufeff \t\r\n").startswith("[")


def read_json_array(stream: IO[bytes], parser: RecordParser) -> Stream:
    return read_rows(
        _items(io.TextIOWrapper(stream, parser.reading.encoding, "termsift.mark"), parser), parser
    )


def _items(file: IO[str], parser: RecordParser) -> Iterator[object]:
    text, at, number = "", 0, 0

    def read_more() -> bool:
        nonlocal text, at
        if len(text) - at > LARGEST_RECORD:
            raise TermsiftError(f"{parser.problem(number, TOO_LARGE)}, or mend its JSON")
        more = file.read(max(BLOCK_SIZE, len(text) - at))
        text, at = text[at:] + more, 0
        return bool(more)

    def next_character() -> str:
        nonlocal at
        while (at := SPACE.match(text, at).end()) == len(text) and read_more():  # type: ignore[union-attr]
            pass
        return text[at : at + 1]

    def broken(cause: str) -> TermsiftError:
        return TermsiftError(
            str(parser.problem(max(number, 1), f"not valid JSON ({cause}); the array may be cut off"))
        )

    separator = next_character()
    while separator != "]":
        if separator != ("," if number else "["):
            raise broken("expecting ',' or ']' after it")
        at += 1
        if next_character() == "]" and number == 0:
            break
        number += 1
        while True:
            try:
                item, end = DECODER.raw_decode(text, at)
                break
            except (json.JSONDecodeError, RecursionError) as error:
                if not read_more():
                    raise broken(getattr(error, "msg", "nested too deeply")) from None
        if UNDECODED in text[at:end]:
            item = BadRecord(undecodable(parser.reading.encoding))
        yield item if isinstance(item, dict | BadRecord) else BadRecord("the item is not a JSON object")
        at = end
        separator = next_character()
    at += 1
    if next_character():
        raise TermsiftError(
            f"{parser.source}: more follows the JSON array; a file holds one array, or one object to a line"
        )
