"""`CountTable`: the counts of a corpus, to be asked many questions."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Unpack

import pyarrow as pa

import termsift
from termsift.errors import TermsiftError, counted, listing
from termsift.options.declaring import PathLike
from termsift.options.own import ScoreOptions, SelectOptions, TrendOptions
from termsift.output.notebooks import FIRST_TERMS, classes_as_html, shown_classes, terms_by_class
from termsift.output.summary import describe
from termsift.reading.labels import naturally_sorted
from termsift.storage.storage import Storage
from termsift.table.stored import StoredTable
from termsift.table.table import MemoryTable, Table

MOST_PARTS_FOR_A_GLANCE = 32


class CountTable(ABC):
    """How many documents of each class have each term. `count`, `merge` and `open` return one.

    >>> table = termsift.count([("cats", "it purrs"), ("dogs", "it barks")], quiet=True)
    >>> table.classes
    {'cats': 1, 'dogs': 1}
    >>> table.score(top=1, quiet=True)["term"].to_pylist()
    ['purrs', 'barks']

    `a + b` has the counts of both corpora, and `a - b` takes those of `b` out again. Both are made in memory.
    """

    @property
    @abstractmethod
    def path(self) -> str | None:
        """Its folder, or None if it is in memory."""

    @abstractmethod
    def contents(self) -> Table: ...

    @property
    def documents(self) -> int:
        return self.contents().header.totals.documents

    @property
    def classes(self) -> dict[str, int]:
        """The number of documents in each class."""
        return dict(sorted(self.contents().header.totals.class_documents.items()))

    def score(self, *, output: PathLike | None = None, **options: Unpack[ScoreOptions]) -> pa.Table:
        """Each class's best terms. See `termsift.score`."""
        return termsift.score(self, output=output, **options)

    def select(self, *, output: PathLike | None = None, **options: Unpack[SelectOptions]) -> pa.Table:
        """One vocabulary for all classes. See `termsift.select`."""
        return termsift.select(self, output=output, **options)

    def trend(self, *, output: PathLike | None = None, **options: Unpack[TrendOptions]) -> pa.Table:
        """The terms that rise and fall, if the classes are dates or numbers. See `termsift.trend`."""
        return termsift.trend(self, output=output, **options)

    def save(self, path: PathLike, *, overwrite: bool = False) -> "CountTable":
        """Writes the table as a folder, and returns that copy."""
        return termsift.merge(self, path, overwrite=overwrite, quiet=True)

    def __add__(self, other: "CountTable") -> "CountTable":
        return termsift.merge([self, other]) if isinstance(other, CountTable) else NotImplemented

    def __sub__(self, other: "CountTable") -> "CountTable":
        return termsift.merge(self, minus=other) if isinstance(other, CountTable) else NotImplemented

    def __repr__(self) -> str:
        place = "in memory" if self.path is None else f"at {self.path!r}"
        try:
            totals = self.contents().header.totals
        except TermsiftError:
            return f"<CountTable {place}, which cannot be read>"
        classes = listing(naturally_sorted(totals.classes), 5) or "none"
        return f"<CountTable {place}: {counted(totals.documents, 'document')}; classes {classes}>"

    def _repr_html_(self) -> str | None:
        """With each class's best terms, if those are quick to find."""
        try:
            table = self.contents()
        except TermsiftError:
            return None
        header, sizes, terms = table.header, table.header.totals.class_documents, {}
        if len(table.parts) <= MOST_PARTS_FOR_A_GLANCE:
            with suppress(TermsiftError):  # as where there is only one class
                terms = terms_by_class(self.score(top=FIRST_TERMS, classes=shown_classes(sizes), quiet=True))
        title = f"Count table: {describe(header.totals, header.analyser, header.counted)}"
        return classes_as_html(title, sizes, "best terms by chi-square", terms)


class CountTableInMemory(CountTable):
    def __init__(self, table: MemoryTable) -> None:
        self._table = table

    @property
    def path(self) -> None:
        return None

    def contents(self) -> Table:
        return self._table


class CountTableOnDisk(CountTable, str):
    """It is also the path of its folder, and serves wherever a path does."""

    @property
    def path(self) -> str:
        return str(self)

    def contents(self) -> Table:
        return stored_table(self.path, Storage.current())

    def __add__(self, other: Any) -> Any:
        return super().__add__(other) if isinstance(other, CountTable) else self.path + other


def stored_table(path: str, storage: Storage) -> StoredTable:
    if not (folder := storage.at(path).table_at(path)):
        raise TermsiftError(f"{path} is not a count table; make one with `termsift count`")
    return StoredTable.open(folder, storage)
