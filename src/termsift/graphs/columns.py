"""Which columns hold a link's source, target, weight and direction."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from termsift.errors import TermsiftError, listing
from termsift.graphs.findings import Findings
from termsift.graphs.links import LinkReading

ENDING = r"[ _.-]?(node|page|vertex|url|host|user|paper)?[ _.-]?(id|name)?"
SOURCE_NAME = re.compile(
    rf"(source|src|from|citing|start|origin|follower|:start){ENDING}|(node|id|vertex)[ _]?[1a]", re.IGNORECASE
)
TARGET_NAME = re.compile(
    rf"(target|tgt|trg|dst|dest|destination|to|cited|end|followee|:end){ENDING}|(node|id|vertex)[ _]?[2b]",
    re.IGNORECASE,
)
WEIGHT_NAME = re.compile(r"((edge|link)[ _.-]?)?weights?(:\w+| ?\(.*\))?", re.IGNORECASE)
DIRECTION_NAME = re.compile(r"((edge|link)[ _.-]?)?type|direct(ed|ion)", re.IGNORECASE)
# What pandas, R and spreadsheets call a column of row numbers.
ROW_NUMBER_NAME = re.compile(r"#?|Unnamed: 0|__index_level_0__")
USER_NAME = re.compile(r"(user|customer|reader|listener|author|actor)[ _.-]?(id)?", re.IGNORECASE)
ITEM_NAME = re.compile(r"(item|movie|product|book|song|track|film|paper|business)[ _.-]?(id)?", re.IGNORECASE)
FLAGS = ("--source-field", "--target-field", "--weight-field")


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    weight: int | None
    direction: int | None  # says of each link whether it is undirected, as Gephi's Type does
    findings: Findings
    two_kinds: bool = False  # the names suggest that the ends are numbered apart, as users and items are

    @property
    def used(self) -> list[int]:
        places = (self.source, self.target, self.weight, self.direction)
        return [place for place in places if place is not None]

    def require_one_kind(self, sources: Iterable[object], targets: Iterable[object], where: str) -> None:
        if self.two_kinds and (both := set(sources) & set(targets)):
            raise TermsiftError(
                f"{where}: the columns seem to hold two kinds of node, and both have the id {min(map(str, both))}; "
                "give each kind a prefix, or name --source-field and --target-field if they are one kind"
            )


def numbered_names(width: int) -> list[str]:
    return [str(number + 1) for number in range(width)]


def choose_columns(
    names: Sequence[str], reading: LinkReading, where: str, usual_weight: int | None = None
) -> Columns:
    """A field is a name in any letter case, or a number from 1. Otherwise usual names or the first two.

    `usual_weight` is where the input's format keeps weights, whatever the column is called.
    """
    names = [name.strip() for name in names]
    source, target, weight = (
        None if wanted is None else _find(names, wanted, flag, where)
        for wanted, flag in zip(reading.fields, FLAGS, strict=True)
    )
    row_numbers = 0 if len(names) > 2 and ROW_NUMBER_NAME.fullmatch(names[0]) else None
    direction = None

    def free(usual: re.Pattern[str] | None = None) -> list[int]:
        taken = (source, target, weight, direction, row_numbers)
        unused = (index for index in range(len(names)) if index not in taken)
        return [index for index in unused if usual is None or usual.fullmatch(names[index])]

    def only(usual: re.Pattern[str], flag: str) -> int | None:
        found = free(usual)
        if len({names[index].casefold() for index in found}) < len(found):
            raise TermsiftError(
                f"{where}: several columns are named {names[found[0]]!r}; give {flag} a number"
            )
        return found[0] if found else None

    source = only(SOURCE_NAME, FLAGS[0]) if source is None else source
    target = only(TARGET_NAME, FLAGS[1]) if target is None else target
    if reading.weight_field is None and len(names) > 2:
        weight = usual_weight if usual_weight in free() else only(WEIGHT_NAME, FLAGS[2])
    if len(free()) > (source, target).count(None):
        direction = next(iter(free(DIRECTION_NAME)), None)
    unnamed_ends = (source, target).count(None)
    others = set(free()) - set(free(WEIGHT_NAME))
    if 0 < unnamed_ends < len(others) and not names[-1].isdecimal():
        raise TermsiftError(
            f"{where}: name the ends of a link with --source-field and --target-field, from: {listing(names)}"
        )
    candidates = iter(sorted(free(), key=lambda index: index not in others))
    source = next(candidates, None) if source is None else source
    target = next(candidates, None) if target is None else target
    if source is None or target is None or len({source, target, weight}) < 3:
        raise TermsiftError(
            f"{where}: a link needs separate columns for its ends and any weight; there are: {listing(names)}"
        )
    if weight is not None:
        findings = Findings(weighted=where)
    elif free() and reading.weight_field is None:
        findings = Findings(unweighted=where, unused=f"column {names[free()[0]]!r} of {where}")
    else:
        findings = Findings(unweighted=where)
    two_kinds = unnamed_ends == 2 and all(
        kind.fullmatch(names[source]) or kind.fullmatch(names[target]) for kind in (USER_NAME, ITEM_NAME)
    )
    return Columns(
        source, target, weight, direction if reading.both_ways is None else None, findings, two_kinds
    )


def _find(names: Sequence[str], wanted: str, flag: str, where: str) -> int:
    for candidates in (names, [name.casefold() for name in names], numbered_names(len(names))):
        if (key := wanted if candidates is names else wanted.casefold()) in candidates:
            return candidates.index(key)
    raise TermsiftError(f"{where} has no column {wanted!r}; choose {flag} from: {listing(names)}")
