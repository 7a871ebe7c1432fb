"""What a reduction gives, and the table that users see of it."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from termsift.analysis.vocabulary import ANALYSER_KEY, Vocabulary, with_analyser
from termsift.arrays import Array, to_arrow, to_numpy
from termsift.errors import TermsiftError, cause_of
from termsift.learning.features.projections import Clusters, Dimensions, Projection
from termsift.storage.small_files import read_small


@dataclass(frozen=True)
class Reduction:
    vocabulary: Vocabulary
    projection: Projection | None  # none where terms are only chosen
    columns: dict[str, pa.Array] = field(default_factory=dict)  # what else is shown of each term
    notes: tuple[str, ...] = ()
    cut_short: bool = False  # by the time limit

    def table(self) -> pa.Table:
        """A row for each term. It carries the analyser."""
        numbers: dict[str, Array] = {}
        if isinstance(self.projection, Clusters):
            numbers = {"cluster": self.projection.cluster_of_term + 1}
        elif isinstance(self.projection, Dimensions):
            numbers = dict(zip(self.projection.names, self.projection.axes.T, strict=True))
            numbers = {"idf": self.projection.term_idf, **numbers}
        columns = {name: to_arrow(values) for name, values in numbers.items()} | self.columns
        rows = pa.Table.from_arrays([self.vocabulary.texts.to_arrow(), *columns.values()], ["term", *columns])
        return with_analyser(rows, self.vocabulary.analyser)


def saved_reduction(given: Any) -> tuple[pa.Table, Projection | None]:
    """From a result of `reduce`, or its Parquet file."""
    from pyarrow import parquet

    advice = "give the .parquet file that `termsift reduce -o` wrote, or the Arrow table that it returned"
    try:
        rows = (
            parquet.ParquetFile(
                pa.BufferReader(read_small(given).content), page_checksum_verification=True
            ).read()
            if isinstance(given, str | os.PathLike)
            else given
        )
    except pa.ArrowException:
        raise TermsiftError(f"{given} is damaged or is not Parquet; {advice}") from None
    except OSError as error:
        raise TermsiftError(f"cannot read {given}: {cause_of(error)}") from None
    if not isinstance(rows, pa.Table) or ANALYSER_KEY not in (rows.schema.metadata or {}):
        raise TermsiftError(f"the reduction lacks its analyser, which pandas does not keep; {advice}")
    names = rows.schema.names
    if "cluster" in names:
        return rows, Clusters(to_numpy(rows["cluster"]) - 1)
    axes = [to_numpy(rows[name]) for name in names if name[0] == "d" and name[1:].isdecimal()]
    if "idf" in names and axes:
        return rows, Dimensions(to_numpy(rows["idf"]), np.column_stack(axes))
    if "score" not in names:
        raise TermsiftError(f"the reduction lacks some of its columns; {advice}")
    return rows, None
