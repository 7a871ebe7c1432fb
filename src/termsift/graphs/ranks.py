"""Ranks as users see them: rounded, best first, and by id among equals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, Texts, scalar, strings, take, to_arrow, to_numpy
from termsift.graphs.ranking import DIGITS, PageRankProblem
from termsift.scoring.measures import round_significant

BATCH_ROWS = 1 << 16
TEXT = pa.large_string()


@dataclass(frozen=True)
class Ranks:
    """Of one vector. Ids that are numbers may stay so until they are written."""

    nodes: pa.Array
    values: Array
    global_values: Array | None = None  # beside a topic's

    @classmethod
    def join(cls, groups: Sequence["Ranks"]) -> "Ranks":
        nodes = pa.concat_arrays([strings([]), *(group.nodes for group in groups)])
        beside = [group.global_values for group in groups if group.global_values is not None]
        values = np.concatenate([np.zeros(0), *(group.values for group in groups)])
        return cls(nodes, values, np.concatenate(beside) if beside else None)

    def best(self, top: int | None) -> "Ranks":
        # Extrapolation may leave a rank that is all but 0 a little below it.
        values, order = np.maximum(self.values, 0), None
        if top is not None and top < len(values):
            order = np.flatnonzero(values >= np.partition(values, -top)[-top] * (1 - 10.0 ** (2 - DIGITS)))
        values = round_significant(values if order is None else values[order], DIGITS)
        by_value = np.argsort(-values)
        values, order = values[by_value], by_value if order is None else order[by_value]
        # Only ties need their ids compared, which is far slower.
        equal = values[1:] == values[:-1]
        tied = np.flatnonzero(np.append(equal, False) | np.append(False, equal)) if len(values) else order
        keys = pa.Table.from_arrays(
            [to_arrow(-values[tied]), self._nodes_at(order[tied]).cast(TEXT)], ["rank", "node"]
        )
        order[tied] = order[tied][
            to_numpy(pc.sort_indices(keys, [("rank", "ascending"), ("node", "ascending")]))
        ]
        beside = None if self.global_values is None else self.global_values[order[:top]]
        return Ranks(self._nodes_at(order[:top]), values[:top], beside)

    def _nodes_at(self, places: Array) -> pa.Array:
        if self.nodes.type != TEXT:
            return take(self.nodes, places)
        return Texts.from_arrow(self.nodes).take_scattered(places).to_arrow()


def ranks_of(nodes: pa.Array, vectors: Sequence[Array]) -> list[Ranks]:
    """The first vector is the global one, which is itself wanted only if there are no topics."""
    return [Ranks(nodes, values, vectors[0]) for values in vectors[1:]] or [Ranks(nodes, vectors[0])]


def best_of(groups: Sequence[Sequence[Ranks]], top: int | None) -> list[Ranks]:
    """Each group has its own nodes' ranks in each vector."""
    return [Ranks.join(own).best(top) for own in zip(*groups, strict=True)]


def schema_for(problem: PageRankProblem) -> pa.Schema:
    columns = [("node", TEXT), ("rank", pa.float64())]
    if problem.topics:
        columns = [("topic", TEXT), *columns, ("lift", pa.float64())]
    return pa.schema([*columns, ("name", TEXT)] if problem.names.has_names else columns)


def rows_of(ranks: Sequence[Ranks], problem: PageRankProblem) -> pa.RecordBatchReader:
    """`ranks` has those of each topic, or the global ones."""
    schema = schema_for(problem)

    def batches(topic: str, own: Ranks) -> Iterator[pa.RecordBatch]:
        for start in range(0, len(own.values), BATCH_ROWS):
            nodes, values = (
                own.nodes.slice(start, BATCH_ROWS).cast(TEXT),
                own.values[start : start + BATCH_ROWS],
            )
            columns = [nodes, to_arrow(values)]
            if own.global_values is not None:
                lifts = values / own.global_values[start : start + BATCH_ROWS]
                columns = [pa.repeat(scalar(topic), len(nodes)), *columns, to_arrow(round_significant(lifts))]
            if problem.names.has_names:
                columns.append(problem.names.of(Texts.from_arrow(nodes)))
            yield pa.RecordBatch.from_arrays(columns, schema=schema)

    pairs = zip(problem.topics or [""], ranks, strict=True)
    return pa.RecordBatchReader.from_batches(schema, (batch for pair in pairs for batch in batches(*pair)))
