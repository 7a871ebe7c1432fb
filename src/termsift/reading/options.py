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
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise TermsiftError(
                f"--encoding {self.encoding!r} is unknown; try utf-8, utf-16, cp1252 or latin-1"
            ) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)

    @property
    def undecodable(self) -> str:
        return f"the bytes are not valid {self.encoding}; name the right --encoding, such as cp1252 or utf-16"
