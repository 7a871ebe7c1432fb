"""The count table: totals, and parts that are loaded one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from termsift.analysis import Analyser
from termsift.counting.counts import Counts
from termsift.counting.inputs import Inputs
from termsift.counting.totals import Census, Totals
from termsift.errors import TermsiftError
from termsift.reading.corpus import Origin
from termsift.reading.options import Reading


@dataclass(frozen=True)
class Header:
    analyser: Analyser
    counted: dict[str, Any]
    totals: Totals
    inputs: Inputs = field(default_factory=Inputs)  # of a table that is being written

    @classmethod
    def of(cls, analyser: Analyser, reading: Reading, census: Census, origin: Origin) -> "Header":
        totals = census.totals
        if totals.documents == 0 and reading.shard is None:
            left_out = [
                f"{count:,} records are {fate}"
                for fate, count in totals.left_out(reading.counted).items()
                if count
            ]
            why = "; ".join([*left_out, *census.audit.idle_conditions()])
            raise TermsiftError(f"the input has no documents: {why or 'it is empty'}")
        totals.require_classes(reading)
        counted = reading.counted | {"saved": reading.saved, "suffixes": list(origin.suffixes)}
        return cls(analyser, counted, totals, Inputs.of(reading, census.audit, origin.shard))


@dataclass(frozen=True)
class Table:
    """Part i has the terms of bucket i of `len(parts)`, and all the classes of the totals, in order."""

    header: Header
    parts: Sequence[Callable[[], Counts]]
