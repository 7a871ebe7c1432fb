"""Turns a command's checked options into the objects that do its work."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar, cast

from termsift.analysis import Analyser, Analysing, read_query
from termsift.analysis.queries import TermSet
from termsift.errors import TermsiftError, flag
from termsift.options.choices import Combine, EngineName
from termsift.options.commands import COMMANDS
from termsift.options.declaring import defaults_of
from termsift.options.shared import ClusterOptions, RunningOptions
from termsift.reading.options import Reading
from termsift.scoring.options import Scoring

Group = TypeVar("Group")

DEFAULTS = defaults_of(RunningOptions) | defaults_of(ClusterOptions)
SIZE = re.compile(r"(\d+(?:\.\d+)?) *([KMGT])I?B?", re.IGNORECASE)
LEAST_SIZES = {"memory": "1MB", "task_size": "1KB"}


@dataclass(frozen=True)
class Execution:
    engine: EngineName = DEFAULTS["engine"]
    workers: int | None = None
    memory: int | None = None
    task_size: int | None = None
    temp_dir: str | None = None
    combine: Combine = DEFAULTS["combine"]
    conf: dict[str, str] = field(default_factory=dict)
    master: str | None = None
    checkpoint: str | None = None
    no_ship: bool = False
    overwrite: bool = False
    quiet: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "conf", properties(self.conf))
        for name, least in LEAST_SIZES.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _bytes(flag(name), getattr(self, name), least))
        for name in ("temp_dir", "checkpoint"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, os.fspath(getattr(self, name)))


def properties(given: Mapping[str, object] | Sequence[str]) -> dict[str, str]:
    """Hadoop or Spark settings, from a mapping or from KEY=VALUE texts."""
    if isinstance(given, Mapping):
        return {
            key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in given.items()
        }
    texts = [given] if isinstance(given, str) else given
    if malformed := [text for text in texts if "=" not in text]:
        raise TermsiftError(f"--conf takes KEY=VALUE, not {malformed[0]!r}")
    return dict(text.split("=", 1) for text in texts)


def _bytes(option: str, size: int | str, least: str) -> int:
    def amount_of(given: int | str) -> object:
        match = SIZE.fullmatch(str(given))
        return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper()))) if match else given

    if not isinstance(amount := amount_of(size), int) or amount < cast(int, amount_of(least)):
        raise TermsiftError(f"{option} takes a size from {least} up, such as 500MB or 4GB, not {size!r}")
    return amount


class Settings:
    def __init__(self, command: str, given: Mapping[str, Any]) -> None:
        self.command, self._given, self._declared = command, given, COMMANDS[command].options
        self.execution = self.build(Execution)
        for option in map(self._declared.__getitem__, given):
            if option.engines and self.execution.engine not in option.engines:
                raise TermsiftError(
                    f"{option.flag} is for {' or '.join(f'--engine {name}' for name in option.engines)}"
                )

    def __getitem__(self, name: str) -> Any:
        """An option's value, or its default."""
        return self._given.get(name, self._declared[name].default)

    def is_given(self, name: str) -> bool:
        return name in self._given

    @cached_property
    def reading(self) -> Reading:
        return self.build(Reading)

    @cached_property
    def analysing(self) -> Analysing:
        return self.build(Analysing)

    @cached_property
    def analyser(self) -> Analyser:
        return self.analysing.analyser(self.reading.text_field)

    def scoring(self, analyser: Analyser, hidden: TermSet | None = None) -> Scoring:
        given = self.given(Scoring)
        given["hide"] = hidden
        if "terms" in given:
            given["terms"] = read_query(given["terms"], analyser).terms
        return Scoring(**given)

    def given(self, group: Any) -> dict[str, Any]:
        """The options of one dataclass that the user set."""
        return {each.name: self._given[each.name] for each in fields(group) if each.name in self._given}

    def build(self, group: type[Group]) -> Group:
        return group(**self.given(group))
