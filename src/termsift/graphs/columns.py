"""Which columns hold the source, the target and the weight."""

import re
from collections.abc import Sequence

from termsift.errors import TermsiftError, listing
from termsift.graphs.links import LinkReading

ENDING = r"[ _.-]?(node|page|vertex|url|host|user|paper)?[ _.-]?(id|name)?"
SOURCE_NAME = re.compile(
    rf"(source|src|from|citing|start|origin|follower|:start){ENDING}|(node|id|vertex)[ _]?[1a]", re.IGNORECASE
)
TARGET_NAME = re.compile(
    rf"(target|tgt|trg|dst|dest|destination|to|cited|end|followee|:end){ENDING}|(node|id|vertex)[ _]?[2b]",
    re.IGNORECASE,
)
FLAGS = ("--source-field", "--target-field", "--weight-field")


def could_be_header(cells: Sequence[str]) -> bool:
    """Names such as node1 and node2, which may also be ids."""
    if len(cells) > 1 and all(re.search(r"(?i:[_ ]id)$|[a-z]Id$", cell) for cell in cells[:2]):
        return True
    return any(map(SOURCE_NAME.fullmatch, cells)) and any(map(TARGET_NAME.fullmatch, cells))


def is_usual_header(cells: Sequence[str]) -> bool:
    return could_be_header(cells) and any(
        re.match(rf"(source|src|from){ENDING}$", cell, re.IGNORECASE) for cell in cells
    )


def choose_columns(names: Sequence[str], reading: LinkReading, where: str) -> tuple[int, int, int | None]:
    """A field is a name in any letter case, or a number from 1. Otherwise usual names or the first two."""
    source, target, weight = (
        None if wanted is None else _find(names, wanted, flag, where)
        for wanted, flag in zip(reading.fields, FLAGS, strict=True)
    )

    def free(usual: re.Pattern[str] | None) -> int | None:
        unused = (index for index in range(len(names)) if index not in (source, target, weight))
        return next((index for index in unused if usual is None or usual.fullmatch(names[index])), None)

    source = free(SOURCE_NAME) if source is None else source
    target = free(TARGET_NAME) if target is None else target
    if len(names) > 2 + (weight is not None) and None in (source, target) and not names[0].isdecimal():
        raise TermsiftError(
            f"{where}: name the ends of a link with --source-field and --target-field, from: {listing(names)}"
        )
    source = free(None) if source is None else source
    target = free(None) if target is None else target
    if source is None or target is None or len({source, target, weight}) < 3:
        raise TermsiftError(
            f"{where}: a link needs separate columns for its ends and any weight; there are: {listing(names)}"
        )
    return source, target, weight


def _find(names: Sequence[str], wanted: str, flag: str, where: str) -> int:
    for candidates in (names, [name.casefold() for name in names], [str(n + 1) for n in range(len(names))]):
        if (key := wanted if candidates is names else wanted.casefold()) in candidates:
            return candidates.index(key)
    raise TermsiftError(f"{where} has no column {wanted!r}; choose {flag} from: {listing(names)}")
