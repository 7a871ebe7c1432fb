"""The count table: totals, and parts that are loaded one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from termsift.analysis import Analyser
from termsift.errors import TermsiftError
from termsift.reading.corpus import Origin
from termsift.reading.options import Reading
from termsift.table.counts import Counts
from termsift.table.inputs import Inputs
from termsift.table.totals import CorpusStats, Totals


@dataclass(frozen=True)
class Header:
    analyser: Analyser
    counted: dict[str, Any]
    totals: Totals
    inputs: Inputs = field(default_factory=Inputs)  # of a table that is being written
    copies: int = 0  # about how many documents repeat another

    @classmethod
    def of(cls, analyser: Analyser, reading: Reading, corpus_stats: CorpusStats, origin: Origin) -> "Header":
        totals = corpus_stats.totals
        if totals.documents == 0 and reading.shard is None:
            left_out = [
                f"{count:,} records are {fate}"
                for fate, count in totals.left_out(reading.counted).items()
                if count
            ]
            why = "; ".join([*left_out, *corpus_stats.audit.idle_conditions()])
            raise TermsiftError(f"the input has no documents: {why or 'it is empty'}")
        totals.require_classes(reading)
        counted = reading.counted | {"saved": reading.saved, "suffixes": list(origin.suffixes)}
        inputs = Inputs.of(reading, corpus_stats.audit, origin.shard)
        return cls(analyser, counted, totals, inputs, corpus_stats.copies)


class Table(Protocol):
    """Part i has the terms of bucket i of `len(parts)`, and all the classes of the totals, in order."""

    @property
    def header(self) -> Header: ...

    @property
    def parts(self) -> Sequence[Callable[[], Counts]]: ...

    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> object:
        """The same whenever one table is given twice."""

    def inputs(self) -> Inputs: ...

    def expect(self, buckets: range) -> None:
        """These parts are about to be loaded, so remote ones may be fetched ahead or together."""


@dataclass(frozen=True)
class UnsavedTable:
    """A table that has no folder. It is known only as an object, and its header holds its inputs."""

    header: Header

    @property
    def identity(self) -> object:
        return id(self)

    def inputs(self) -> Inputs:
        return self.header.inputs

    def expect(self, buckets: range) -> None:
        pass


@dataclass(frozen=True)
class MemoryTable(UnsavedTable):
    """Its parts are held, or are added up from partial tables when they are asked for."""

    parts: Sequence[Callable[[], Counts]]
    name: str = "a table in memory"

    @classmethod
    def holding(cls, header: Header, parts: Sequence[Counts]) -> "MemoryTable":
        return cls(header, [counts.itself for counts in parts])
