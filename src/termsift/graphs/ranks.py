"""Ranks as users see them: rounded, best first, and by id among equals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, strings, take, to_arrow, to_numpy
from termsift.graphs.ranking import DIGITS
from termsift.scoring.measures import round_significant

BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Ranks:
    nodes: pa.Array
    values: Array

    @classmethod
    def join(cls, groups: Sequence["Ranks"]) -> "Ranks":
        nodes = pa.concat_arrays([strings([]), *(group.nodes for group in groups)])
        return cls(nodes, np.concatenate([np.zeros(0), *(group.values for group in groups)]))

    def best(self, top: int | None) -> "Ranks":
        values = round_significant(self.values, DIGITS)
        if top is None or top >= len(values):
            order = np.argsort(-values)
        else:
            contenders = np.flatnonzero(values >= np.partition(values, -top)[-top])
            order = contenders[np.argsort(-values[contenders])]
        values = values[order]
        # Only ties need their ids compared, which is far slower.
        equal = values[1:] == values[:-1]
        tied = np.flatnonzero(np.append(equal, False) | np.append(False, equal)) if len(values) else order
        keys = pa.Table.from_arrays(
            [to_arrow(-values[tied]), take(self.nodes, order[tied])], ["rank", "node"]
        )
        order[tied] = order[tied][
            to_numpy(pc.sort_indices(keys, [("rank", "ascending"), ("node", "ascending")]))
        ]
        return Ranks(take(self.nodes, order[:top]), values[:top])

    def reader(self, names: dict[str, str]) -> pa.RecordBatchReader:
        """Has a third column if any node has a display name."""
        return pa.RecordBatchReader.from_batches(schema_for(names), self._batches(names, schema_for(names)))

    def _batches(self, names: dict[str, str], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        for start in range(0, len(self.values), BATCH_ROWS):
            columns = [self.nodes.slice(start, BATCH_ROWS), to_arrow(self.values[start : start + BATCH_ROWS])]
            if "name" in schema.names:
                columns.append(strings(names.get(node, "") for node in columns[0].to_pylist()))
            yield pa.RecordBatch.from_arrays(columns, schema=schema)


def schema_for(names: dict[str, str]) -> pa.Schema:
    named = [("name", pa.large_string())] if any(names.values()) else []
    return pa.schema([("node", pa.large_string()), ("rank", pa.float64()), *named])
