"""The options that all commands share, checked once."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any, TypedDict, TypeVar

from termsift.analysis import Analyser
from termsift.errors import require_choice, require_whole
from termsift.reading.options import Reading

Group = TypeVar("Group")
PathLike = str | os.PathLike[str]

ENGINES = ("local",)


class Options(TypedDict, total=False):
    """docs/options.md describes each. None stands for the default."""

    format: str | None
    encoding: str | None
    text_field: str | Sequence[str] | None
    label_field: str | None
    skip_bad: int | None
    limit: int | None
    engine: str | None
    workers: int | None
    overwrite: bool | None
    quiet: bool | None


@dataclass(frozen=True)
class Running:
    engine: str = "local"
    workers: int | None = None
    overwrite: bool = False
    quiet: bool = False

    def __post_init__(self) -> None:
        require_choice("--engine", self.engine, ENGINES)
        if self.workers is not None:
            require_whole("--workers", self.workers, 1)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class Settings:
    """`own` are the dataclasses that hold a command's own options."""

    def __init__(self, options: Mapping[str, Any], *own: Any) -> None:
        known = {*Options.__annotations__, *(field.name for group in own for field in fields(group))}
        for name in options.keys() - known:
            close = get_close_matches(name, known, 1)
            raise TypeError(f"unknown option {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        self._given = {name: value for name, value in options.items() if value is not None}
        self.reading = self.build(Reading)
        self.analyser = self.build(Analyser)
        self.running = self.build(Running)

    def given(self, group: Any) -> dict[str, Any]:
        """The options of one dataclass that the user set."""
        return {field.name: self._given[field.name] for field in fields(group) if field.name in self._given}

    def build(self, group: type[Group]) -> Group:
        return group(**self.given(group))
