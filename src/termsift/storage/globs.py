"""Globs on a store, which can only list: `*`, `?` and `[...]` as in a shell, `**` for any folders, and `{a,b}`."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from termsift.storage.file_system import Entry
from termsift.storage.uris import root_of

WILDCARD = re.compile(r"[*?[]")
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")

# Lists some folders side by side, each with all below it or only what it holds.
Lister = Callable[[Sequence[str], bool], list[Entry]]


def alternatives(pattern: str) -> list[str]:
    if not (braces := BRACES.search(pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in braces[1].split(",") for each in alternatives(before + choice + after)]


def matches(pattern: str, listed: Lister) -> list[Entry]:
    """It lists only the folders that can lead to a match."""
    root = root_of(pattern)
    steps = [step for step in pattern.removeprefix(root).split("/") if step]
    found = [Entry(root, True, None)]
    for index, step in enumerate(steps):
        folders = [entry.path for entry in found if entry.is_folder]
        if step == "**":
            below = (
                entry for entry in listed(folders, True) if not (entry.is_folder and pattern.endswith("**"))
            )
            return [entry for entry in below if _fits(entry.path.removeprefix(f"{root}/").split("/"), steps)]
        if WILDCARD.search(step) or index == len(steps) - 1:
            found = [entry for entry in listed(folders, False) if _fits(entry.path.split("/")[-1:], [step])]
        else:
            found = [Entry(f"{folder}/{step}", True, None) for folder in folders]
    return found


def _fits(names: list[str], steps: list[str]) -> bool:
    if steps[:1] == ["**"]:
        return _fits(names, steps[1:]) or (_fits(names[:1], ["*"]) and _fits(names[1:], steps))
    if not (names and steps):
        return names == steps
    is_hidden = names[0].startswith(".") and not steps[0].startswith(".")
    return fnmatchcase(names[0], steps[0]) and not is_hidden and _fits(names[1:], steps[1:])
