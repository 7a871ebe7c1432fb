"""What every reader of graphs yields, and the options that say how to read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from termsift.arrays import Array, Texts, scalar, strings, to_arrow, to_numpy
from termsift.errors import TermsiftError
from termsift.graphs.findings import Findings
from termsift.options.declaring import defaults_of
from termsift.options.shared import LinkOptions
from termsift.reading.labels import BadRecord, as_text, is_missing
from termsift.reading.options import codec_name, delimiter_of

# Within these, no sum of weights overflows and no share of a rank underflows.
LIGHTEST, HEAVIEST = 1e-140, 1e140


@dataclass(frozen=True)
class LinkReading:
    format: str | None = None
    encoding: str = defaults_of(LinkOptions)["encoding"]
    delimiter: str | None = None
    comment: str | None = None  # by default #, unless ids start with it
    header: bool | None = None
    source_field: str | None = None
    target_field: str | None = None
    weight_field: str | None = None
    undirected: bool | None = None
    directed: bool | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        if self.format == "adjacency" and any(self.fields):
            raise TermsiftError("an adjacency list has no columns to choose; leave out the field options")
        if self.undirected and self.directed:
            raise TermsiftError("give --directed or --undirected, not both")
        if self.comment and (len(self.comment) > 1 or not self.comment.isascii()):
            raise TermsiftError(f"--comment takes one ASCII character, or '' for none, not {self.comment!r}")
        object.__setattr__(self, "encoding", codec_name(self.encoding))
        object.__setattr__(self, "delimiter", delimiter_of(self.delimiter))

    @property
    def fields(self) -> tuple[str | None, ...]:
        given = (self.source_field, self.target_field, None if self.drops_weights else self.weight_field)
        return tuple(None if name is None else str(name) for name in given)

    @property
    def drops_weights(self) -> bool:
        return str(self.weight_field).lower() == "none" and self.weight_field is not None

    @property
    def both_ways(self) -> bool | None:
        """Whether each link counts both ways. None leaves it to the input."""
        if self.undirected or self.directed:
            return bool(self.undirected)
        if self.undirected == self.directed:
            return None
        return self.directed is not None  # directed=False, as igraph's users write it


@dataclass(frozen=True)
class Links:
    sources: Texts
    targets: Texts
    weights: Array | None = None
    nodes: Texts = field(default_factory=lambda: Texts.of([]))  # these may have no links
    findings: Findings = field(default_factory=Findings)

    @classmethod
    def of(
        cls,
        links: Sequence[tuple[str, str, float]],
        weighted: bool,
        nodes: Sequence[str] = (),
        findings: Findings | None = None,
    ) -> "Links":
        sources, targets = (Texts.of(link[end] for link in links) for end in (0, 1))  # type: ignore[misc]
        weights = np.array([link[2] for link in links], float) if weighted else None
        return cls(sources, targets, weights, Texts.of(nodes), findings or Findings())

    @classmethod
    def numbered(cls, nodes: range, findings: Findings) -> "Links":
        return cls.of_nodes(Texts.from_arrow(to_arrow(np.arange(nodes.start, nodes.stop))), findings)

    @classmethod
    def of_nodes(cls, ids: Texts, findings: Findings | None = None) -> "Links":
        return cls(Texts.of([]), Texts.of([]), None, ids, findings or Findings())

    @classmethod
    def join(cls, groups: Sequence["Links"]) -> "Links":
        findings = sum((each.findings for each in groups), Findings())
        weights = [each.weights for each in groups if each.weights is not None]
        return cls(
            Texts.join(each.sources for each in groups),
            Texts.join(each.targets for each in groups),
            np.concatenate(weights) if weights else None,
            Texts.join(each.nodes for each in groups),
            findings,
        )

    def take(self, places: Array) -> "Links":
        weights = None if self.weights is None else self.weights[places]
        return Links(self.sources.take(places), self.targets.take(places), weights)

    def with_returns(self, undirected: bool | Array, name: str) -> list["Links"]:
        """These links, and the way back of all or some. A self-link is its own way back."""
        if not np.any(undirected):
            return [self]
        back = Links(self.targets, self.sources, self.weights)
        wanted = to_numpy(pc.not_equal(self.sources.to_arrow(), self.targets.to_arrow())) & undirected
        back = back if wanted.all() else back.take(np.flatnonzero(wanted))
        return [self, replace(back, findings=Findings(undirected=name))]

    def with_sides(self) -> "Links":
        """Tells apart the two kinds of node of a bipartite graph, whose ids overlap."""
        sources, targets = (
            Texts.from_arrow(pc.binary_join_element_wise(scalar(side), ids.to_arrow(), scalar(":")))
            for side, ids in (("left", self.sources), ("right", self.targets))
        )
        return replace(self, sources=sources, targets=targets, nodes=Texts.of([]))


def are_undirected(directions: Texts) -> Array:
    """For the values of a column such as Type, or Directed."""
    words = pc.ascii_lower(pc.ascii_trim_whitespace(directions.to_arrow()))
    return to_numpy(pc.is_in(words, strings(["undirected", "false"]))).astype(bool)


def node_id(value: object) -> str:
    if is_missing(value) or not (text := as_text(value).strip(" ")):
        raise BadRecord("a node's id is empty")
    return text


def link_weight(value: object) -> float:
    try:
        return weight_of(value)
    except BadRecord as error:
        raise BadRecord(f"{error}; mend it, or give --weight-field none") from None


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
