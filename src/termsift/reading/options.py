"""The options that say how records are read."""

import codecs
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from termsift.errors import TermsiftError, listing
from termsift.options.declaring import defaults_of
from termsift.options.shared import ReadingOptions
from termsift.reading.conditions import Condition
from termsift.reading.labelling import Labelling
from termsift.reading.labels import BadRecord
from termsift.reading.periods import Periods
from termsift.reading.regrouping import Regrouping, written_rules
from termsift.reading.side_labels import SideLabels

DEFAULTS = defaults_of(ReadingOptions)
# The options that say what a document and its labels are.
LABEL_OPTIONS = ("label_field", "label_from", "label_separator", "label_pattern", "label_bins", "regroup")
DOCUMENT_OPTIONS = ("text_field", *LABEL_OPTIONS, "min_tokens", "dedupe", "group")
BLOCK_SIZE = 1 << 20
# For large files. What Python does for each batch holds the interpreter lock, whatever the batch's size.
LARGE_BLOCK_SIZE = 4 * BLOCK_SIZE
LARGEST_RECORD = 64 << 20
TOO_LARGE = "the record is larger than 64 MB; split it into smaller documents"
MOST_FIELDS = 62
ID, GROUP, STRATUM = "id", "group", "stratum"  # the keys that a record may have
RESULT_COLUMNS = ({"term", "score"}, {"term", "cluster"}, {"term", "idf"}, {"model", "measure", "top"})


class MissingField(TermsiftError):
    """`present` are the fields that the source does have."""

    def __init__(self, message: str, present: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.present = list(present)


@dataclass(frozen=True)
class Reading:
    format: str | None = None
    encoding: str = DEFAULTS["encoding"]
    text_field: tuple[str, ...] = (DEFAULTS["text_field"],)
    label_field: str = ""  # by default label, or url for labels from hosts
    label_from: str = DEFAULTS["label_from"]
    label_separator: str | None = None
    label_pattern: str | None = None
    label_bins: str | None = None
    regroup: tuple[str, ...] | None = None
    periods: Periods | None = None  # set if labels are dates or numbers in order
    side_labels: SideLabels | None = None
    id_field: str | None = None
    many_classes: bool = False
    where: tuple[str, ...] = ()
    min_tokens: int = 0
    dedupe: str | None = None
    group: str | None = None
    within: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    no_header: bool = False
    skip_lines: int = 0
    record: str | None = None
    skip_bad: int = 0
    limit: int | None = None
    shard: str | None = None
    every_record: bool = False  # keeps the records' order, and needs no labels unless it says so
    keeps_order: bool = False
    needs_labels: bool = False
    unlabelled: bool = False  # for predictions, which a record's own labels must not sway
    fingerprinted: bool = False  # whether audits get fingerprints, which only tables and second passes need
    as_sent: bool = False  # whether a crawl's texts are its HTML and WAT's JSON, to find links in
    carried: tuple[str, ...] = ()  # read like text fields and after them, such as an id
    # These two come from the run's budget, and change no result.
    room: float = field(default=math.inf, repr=False, compare=False)  # for parsing one record
    block_size: int = field(default=LARGE_BLOCK_SIZE, repr=False, compare=False)  # of a worker's range

    def __post_init__(self) -> None:
        tidied = {
            "text_field": _several(self.text_field),
            "where": _several(self.where),
            "label_field": str(self.label_field) or ("url" if self.label_from == "host" else "label"),
            "label_bins": ",".join(_several(self.label_bins)) if self.label_bins is not None else None,
            "regroup": tuple(map(str, Regrouping(written_rules(self.regroup)).rules))
            if self.regroup
            else None,
            "encoding": codec_name(self.encoding),
            "delimiter": delimiter_of(self.delimiter),
            "quote": "" if self.quote == "none" else self.quote,
        }
        for name in ("id_field", "group", "within"):  # a column may be named by its number
            tidied[name] = None if getattr(self, name) is None else str(getattr(self, name))
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        if not self.text_field or len(self.text_field) + len(self.where) + len(self.keys) > MOST_FIELDS:
            raise TermsiftError(
                f"give at least one --text-field, and at most {MOST_FIELDS} of it and --where together"
            )
        if self.quote and (len(self.quote) > 1 or not self.quote.isascii() or self.quote == self.delimiter):
            raise TermsiftError(f"--quote takes one ASCII character, or none; not {self.quote!r}")
        _ = self.conditions, self.labelling  # so that their errors come before any work

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(map(Condition, self.where))

    @cached_property
    def labelling(self) -> Labelling:
        from_host = self.label_from == "host" and self.side_labels is None
        return Labelling(
            self.label_separator, from_host, self.label_pattern, self.label_bins, self.regroup, self.periods
        )

    @cached_property
    def own_labelling(self) -> Labelling:
        """For what a record itself holds. Under --labels that is only the way to its label."""
        if self.unlabelled:
            return Labelling()
        return self.labelling if self.side_labels is None else Labelling(host=self.label_from == "host")

    @property
    def ignores_own_labels(self) -> bool:
        return self.unlabelled or self.labels_by_place or self.labels_by_id

    @property
    def labels_by_id(self) -> bool:
        return self.side_labels is not None and self.label_from == "field" and not self.labels_by_place

    @property
    def labels_by_place(self) -> bool:
        return self.side_labels is not None and self.side_labels.ids is None

    @property
    def is_ordered(self) -> bool:
        """Whether the records of a chunk must come in their order."""
        return self.keeps_order or self.every_record or self.labels_by_place

    @property
    def keys(self) -> dict[str, str]:
        """The field of each key that is wanted."""
        fields = {
            ID: (self.id_field or "id") if self.labels_by_id else None,
            GROUP: self.group,
            STRATUM: self.within,
        }
        return {key: path for key, path in fields.items() if path is not None}

    @property
    def is_literal(self) -> bool:
        """Whether each record is one document, as it stands."""
        return self.dedupe is None and self.group is None

    @property
    def fields(self) -> tuple[str, ...]:
        return self.text_field + self.carried

    @property
    def counted(self) -> dict[str, Any]:
        """The options that say what was counted, rather than how the files were saved."""
        names = (*DOCUMENT_OPTIONS, "where", "limit")
        options = {
            name: list(value) if isinstance(value := getattr(self, name), tuple) else value for name in names
        }
        return options | {"labels": self.side_labels and self.side_labels.name}

    @property
    def saved(self) -> dict[str, Any]:
        """The options that say how the files were saved, where they are set."""
        names = ("format", "encoding", "delimiter", "quote", "no_header", "record")
        return {name: getattr(self, name) for name in names if getattr(self, name) != getattr(Reading, name)}

    @property
    def record_options(self) -> list[str]:
        """Those that are set and that mean nothing to a file that is one document."""
        defaults = Reading(label_from=self.label_from)
        names = ("record", "text_field", "label_field", "delimiter", "quote", "no_header", "skip_lines")
        return [name for name in names if getattr(self, name) != getattr(defaults, name)]

    def lacks_field(self, source: str, path: str, present: Sequence[str]) -> MissingField:
        if any(columns <= set(present) for columns in RESULT_COLUMNS):
            return MissingField(
                f"{source} has no field {path!r} and looks like a result; move it out of the input", present
            )
        options = {
            "--text-field": self.text_field,
            "--id-field": [self.keys.get(ID), self.id_field],
            "--group": [self.group],
            "--within": [self.within],
            "--label-field": [self.label_field],
            "--by": self.carried,
        }
        option = next((name for name, paths in options.items() if path in paths), "--where")
        other_case = path.casefold() in {name.casefold() for name in present if name != path}
        return MissingField(
            f"{source}: no record has the field {path!r}{' in that letter case' if other_case else ''}; "
            f"choose one with {option} from: {listing(present) or 'none'}"
            + ("; or give a whole file one class, as NAME=PATH" if option == "--label-field" else ""),
            present,
        )


def _several(given: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, [given] if isinstance(given, str | int | float) else given)))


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


def decoded(content: bytes, encoding: str, named: str) -> str:
    """`named` is the file's encoding, where `content` has been turned into UTF-8 already."""
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise BadRecord(undecodable(named)) from None
    if "\0" in text and 3 * text.count("\0") > len(text):  # UTF-16 without its mark passes for UTF-8
        raise BadRecord(undecodable(named))
    return text


def delimiter_of(given: str | None) -> str | None:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given or "", given)
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '\r\n"\0'):
        raise TermsiftError(f"--delimiter takes one ASCII character, tab or space, not {given!r}")
    return delimiter
