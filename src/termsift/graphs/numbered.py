"""Links between numbers, which is how the local engine holds them while it reads."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import cast

import numpy as np

from termsift import _kernel
from termsift.arrays import Array, Texts, numbered, to_arrow
from termsift.graphs.findings import Findings
from termsift.graphs.links import Links

NOTHING = np.zeros(0, np.uint32)


@dataclass(frozen=True)
class NumberedLinks:
    """Source s has the next `run_lengths[s]` targets. The numbers index `ids`, or without those are the ids."""

    sources: Array
    run_lengths: Array
    targets: Array
    ids: Texts | None = None
    weights: Array | None = None
    nodes: Array = field(default_factory=NOTHING.copy)  # these may have no links
    findings: Findings = field(default_factory=Findings)

    @classmethod
    def of(cls, links: Links) -> "NumberedLinks":
        ends, ids = (links.sources, links.targets, links.nodes), None
        numbers = list(takewhile(lambda each: each is not None, map(_kernel.numbers_in, ends)))
        if len(numbers) < len(ends):
            codes, ids = numbered(Texts.join(ends))
            numbers = [*np.split(codes, np.cumsum([each.size for each in ends[:2]]))]
        sources, targets, nodes = cast(list[Array], numbers)
        starts = np.flatnonzero(np.diff(sources, prepend=np.uint32(_kernel.NO_NUMBER)))
        lengths = np.diff(starts, append=len(sources)).astype(np.uint32)
        return cls(sources[starts], lengths, targets.copy(), ids, links.weights, nodes.copy(), links.findings)

    @property
    def is_empty(self) -> bool:
        return len(self.targets) + len(self.nodes) == 0

    @property
    def largest(self) -> int:
        return max(int(each.max(initial=0)) for each in (self.sources, self.targets, self.nodes))

    def with_ids(self) -> "NumberedLinks":
        """For numbers that stand among other ids, or too far apart to index an array."""
        if self.ids is not None:
            return self
        ends = (self.sources, self.targets, self.nodes)
        codes, ids = numbered(Texts.from_arrow(to_arrow(np.concatenate(ends))))
        sources, targets, nodes = np.split(codes, np.cumsum([len(each) for each in ends[:2]]))
        return replace(self, sources=sources, targets=targets, nodes=nodes, ids=ids)
