"""The nodes that were listed, with their display names. A crawl has millions, so they stay in arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from termsift import _kernel
from termsift.arrays import Texts, numbered, numbering_of


@dataclass(frozen=True)
class NodeNames:
    """The ids are distinct. A name may be empty."""

    ids: Texts = field(default_factory=lambda: Texts.of([]))
    names: Texts = field(default_factory=lambda: Texts.of([]))

    @classmethod
    def join(cls, lists: Sequence[tuple[Texts, Texts]]) -> "NodeNames":
        """From ids and names. Of a node's names, the last counts."""
        codes, ids = numbered(Texts.join(ids for ids, _ in lists))
        names = Texts.join([Texts.of([""]), *(names for _, names in lists)])
        rows, named = np.zeros(ids.size, np.int64), np.flatnonzero(np.diff(names.offsets))
        np.maximum.at(rows, codes[named - 1], named)
        return cls(ids, names.take(rows))

    def __reduce__(self) -> tuple[Any, ...]:
        return NodeNames, (self.ids, self.names)

    def __bool__(self) -> bool:
        return self.ids.size > 0

    @property
    def has_names(self) -> bool:
        return len(self.names.data) > 0

    def of(self, nodes: Texts) -> pa.Array:
        with_blank = Texts(self.names.data, np.append(self.names.offsets, self.names.offsets[-1]))
        return with_blank.take(np.minimum(self._numbering.find(nodes), self.ids.size)).to_arrow()

    @cached_property
    def _numbering(self) -> _kernel.Numbering:
        return numbering_of(self.ids)


def numbered_vertices(content: bytes) -> tuple[Texts, Texts] | None:
    """The ids and names of a list whose every line is a number, a tab and a name, and perhaps more columns."""
    from pyarrow import csv

    if not re.match(rb"\d+\t[^\s\"]", content):
        return None
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(["f0", "f1"], pa.large_string()), include_columns=["f0", "f1"]
            ),
        )
    except pa.ArrowException:
        return None
    ids, names = map(Texts.from_arrow, table.columns)
    # Where both are numbers, only the links can tell which are the ids.
    return None if _kernel.numbers_in(ids) is None or _kernel.numbers_in(names) is not None else (ids, names)
