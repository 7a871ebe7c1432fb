"""What every reader of graphs yields, and the options that say how to read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from termsift.arrays import Array, Texts
from termsift.errors import TermsiftError, require_choice
from termsift.reading.labels import BadRecord
from termsift.reading.options import codec_name, delimiter_of

FORMATS = ("edges", "adjacency", "parquet")
# Within these, no sum of weights overflows and no share of a rank underflows.
LIGHTEST, HEAVIEST = 1e-140, 1e140


@dataclass(frozen=True)
class LinkReading:
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    comment: str = "#"
    header: bool | None = None
    source_field: str | None = None
    target_field: str | None = None
    weight_field: str | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            require_choice("--format", self.format, FORMATS)
        if self.format == "adjacency" and any(self.fields):
            raise TermsiftError("an adjacency list has no columns to choose; leave out the field options")
        if len(self.comment) > 1 or not self.comment.isascii():
            raise TermsiftError(f"--comment takes one ASCII character, or '' for none, not {self.comment!r}")
        object.__setattr__(self, "encoding", codec_name(self.encoding))
        object.__setattr__(self, "delimiter", delimiter_of(self.delimiter))

    @property
    def fields(self) -> tuple[str | None, ...]:
        given = (self.source_field, self.target_field, self.weight_field)
        return tuple(None if name is None else str(name) for name in given)


@dataclass(frozen=True)
class Links:
    sources: Texts
    targets: Texts
    weights: Array | None = None
    nodes: Texts = field(default_factory=lambda: Texts.of([]))  # these may have no links
    comments: int = 0

    @classmethod
    def of(
        cls, links: Sequence[tuple[str, str, float]], weighted: bool, nodes: Sequence[str] = ()
    ) -> "Links":
        weights = np.array([link[2] for link in links], float) if weighted else None
        return cls(
            Texts.of(link[0] for link in links), Texts.of(link[1] for link in links), weights, Texts.of(nodes)
        )


def weight_of(value: object) -> float:
    try:
        weight = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if not (weight == 0 or LIGHTEST <= weight <= HEAVIEST):
        raise BadRecord(f"the weight {value!r} is not 0 or a positive number from {LIGHTEST} to {HEAVIEST}")
    return weight


def are_weights(weights: Array) -> bool:
    return bool(np.all((weights == 0) | ((weights >= LIGHTEST) & (weights <= HEAVIEST))))
