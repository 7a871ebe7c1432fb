"""A table whose classes are renamed or joined, without counting again."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from termsift.errors import TermsiftError, flag, listing
from termsift.reading.labels import naturally_sorted
from termsift.reading.regrouping import Regrouping
from termsift.table.arithmetic import regrouped
from termsift.table.counts import Counts
from termsift.table.headers import JOINING_OPTIONS
from termsift.table.inputs import Inputs
from termsift.table.table import Header, Table


@dataclass(frozen=True)
class Renaming:
    """`header` is the table's once each class has the name that `names` gives it. One without a name is no class."""

    names: Mapping[str, str]
    header: Header

    @classmethod
    def of(cls, header: Header, names: Mapping[str, str]) -> "Renaming":
        totals = replace(header.totals, class_documents=Counter(), class_tokens=Counter())
        for old, documents in header.totals.class_documents.items():
            if old in names:
                totals.class_documents[names[old]] += documents
                totals.class_tokens[names[old]] += header.totals.class_tokens[old]
            else:
                totals.no_class += documents
        return cls(names, replace(header, totals=totals))

    def applied(self, counts: Counts) -> Counts:
        targets = [[self.names[old]] if old in self.names else [] for old in counts.classes]
        return regrouped(counts, targets, self.header.totals.classes)


@dataclass(frozen=True)
class RegroupedTable:
    table: Table
    renaming: Renaming

    @classmethod
    def by_rules(cls, table: Table, rules: Sequence[str]) -> "RegroupedTable":
        """It equals a recount under --regroup, or is refused."""
        header, regrouping = table.header, Regrouping(rules)
        classes = naturally_sorted(header.totals.classes)
        if idle := [glob for rule in regrouping.rules for glob in rule.idle_globs(classes)]:
            raise TermsiftError(f"--regroup {idle[0]!r} matches no class; the classes are {listing(classes)}")
        names = {name: regrouping.name_for(name) for name in classes}
        if late := [str(rule) for rule in regrouping.rules if rule.name not in names.values()]:
            raise TermsiftError(
                f"--regroup {late[0]!r} comes after a rule that takes its classes; put it first"
            )
        if len(set(names.values())) < len(names):
            _require_apart(table)
        # A model applies its table's rules to later documents.
        earlier = header.counted.get("regroup") or []
        counted = header.counted | {
            "regroup": earlier if earlier == "mixed" else regrouping.after(Regrouping(earlier))
        }
        return cls(table, Renaming.of(replace(header, counted=counted), names))

    @property
    def header(self) -> Header:
        return self.renaming.header

    @property
    def parts(self) -> list[Callable[[], Counts]]:
        return [partial(self._part, load) for load in self.table.parts]

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def identity(self) -> object:
        return self.table.identity

    def inputs(self) -> Inputs:
        return self.table.inputs()

    def expect(self, buckets: range) -> None:
        self.table.expect(buckets)

    def _part(self, load: Callable[[], Counts]) -> Counts:
        return self.renaming.applied(load())


def underlying(table: Table) -> Table:
    return underlying(table.table) if isinstance(table, RegroupedTable) else table


def _require_apart(table: Table) -> None:
    """The counts of two classes add only if no document is in both."""
    header = table.header
    if header.totals.several_classes:
        cause = f"some documents of {table.name} have several classes"
    elif option := next((name for name in JOINING_OPTIONS if header.counted.get(name)), None):
        cause = f"{table.name} was counted with {flag(option)}, which held within each class"
    else:
        return
    raise TermsiftError(
        f"{cause}, so its counts cannot be joined exactly; give --regroup with the corpus instead"
    )
