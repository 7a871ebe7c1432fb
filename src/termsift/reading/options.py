"""The options that say how records are read."""

import codecs
from dataclasses import dataclass

from termsift.errors import TermsiftError, require_choice, require_whole

FORMATS = ("jsonl", "text")
LARGEST_RECORD = 64 << 20
TOO_LARGE = "the record is larger than 64 MB; split it into smaller documents"
MOST_TEXT_FIELDS = 62


@dataclass(frozen=True)
class Reading:
    format: str | None = None
    encoding: str = "utf-8"
    text_field: tuple[str, ...] = ("text",)
    label_field: str = "label"
    skip_bad: int = 0
    limit: int | None = None

    def __post_init__(self) -> None:
        fields = [self.text_field] if isinstance(self.text_field, str) else self.text_field
        object.__setattr__(self, "text_field", tuple(dict.fromkeys(fields)))
        if not 1 <= len(self.text_field) <= MOST_TEXT_FIELDS:
            raise TermsiftError(f"give --text-field from 1 to {MOST_TEXT_FIELDS} times")
        if self.format is not None:
            require_choice("--format", self.format, FORMATS)
        require_whole("--skip-bad", self.skip_bad, 0)
        if self.limit is not None:
            require_whole("--limit", self.limit, 1)
        object.__setattr__(self, "encoding", codec_name(self.encoding))


def codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise TermsiftError(
            f"--encoding {encoding!r} is unknown; try utf-8, utf-16, cp1252 or latin-1"
        ) from None
    return codecs.lookup(encoding).name


def undecodable(encoding: str) -> str:
    return f"the bytes are not valid {encoding}; name the right --encoding, such as cp1252 or utf-16"


def delimiter_of(given: str | None) -> str | None:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given or "", given)
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '\r\n"\0'):
        raise TermsiftError(f"--delimiter takes one ASCII character, tab or space, not {given!r}")
    return delimiter
