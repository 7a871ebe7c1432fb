"""The options that all commands share, checked once."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypedDict, TypeVar

from termsift.analysis import Analyser, Analysing, read_query
from termsift.config import check_values
from termsift.errors import TermsiftError, flag, require_choice, require_whole
from termsift.reading.options import Reading
from termsift.scoring.question import Question

Group = TypeVar("Group")
PathLike = str | os.PathLike[str]

ENGINES = ("local", "sim", "hadoop", "spark")
ENGINE_OPTIONS = {
    "combine": ("sim", "hadoop"),
    "conf": ("sim", "hadoop", "spark"),
    "no_ship": ("hadoop", "spark"),
    "master": ("spark",),
    "checkpoint": ("spark",),
}
COMBINES = ("none", "combiner", "mapper")
SIZE = re.compile(r"(\d+(?:\.\d+)?) *([KMGT])I?B?", re.IGNORECASE)
LEAST_MEMORY = 1 << 20


class RunningOptions(TypedDict, total=False):
    """docs/options.md describes each option. None stands for the default."""

    engine: str | None
    workers: int | None
    memory: int | str | None
    temp_dir: PathLike | None
    combine: str | None
    conf: Mapping[str, object] | Sequence[str] | None
    master: str | None
    no_ship: bool | None
    overwrite: bool | None
    quiet: bool | None
    config: PathLike | None


class Options(RunningOptions, total=False):
    format: str | None
    encoding: str | None
    text_field: str | Sequence[str] | None
    label_field: str | None
    label_from: str | None
    label_separator: str | None
    label_pattern: str | None
    label_bins: str | Sequence[float] | None
    many_classes: bool | None
    where: str | Sequence[str] | None
    min_tokens: int | None
    delimiter: str | None
    quote: str | None
    no_header: bool | None
    skip_lines: int | None
    record: str | None
    token_pattern: str | None
    min_length: int | None
    stop_words: PathLike | Iterable[PathLike | Iterable[str]] | None
    stem: str | None
    ngrams: int | str | tuple[int, int] | None
    by_field: bool | None
    skip_bad: int | None
    limit: int | None


class CountOptions(Options, total=False):
    shard: str | None


class GraphOptions(RunningOptions, total=False):
    format: str | None
    encoding: str | None
    delimiter: str | None
    comment: str | None
    header: bool | None
    undirected: bool | None
    directed: bool | None
    source_field: str | int | None
    target_field: str | int | None
    weight_field: str | int | None
    checkpoint: PathLike | None


@dataclass(frozen=True)
class Running:
    engine: str = "local"
    workers: int | None = None
    memory: int | None = None
    temp_dir: str | None = None
    combine: str = "mapper"
    conf: dict[str, str] = field(default_factory=dict)
    master: str | None = None
    checkpoint: str | None = None
    no_ship: bool = False
    overwrite: bool = False
    quiet: bool = False

    def __post_init__(self) -> None:
        require_choice("--engine", self.engine, ENGINES)
        if self.workers is not None:
            require_whole("--workers", self.workers, 1)
        require_choice("--combine", self.combine, COMBINES)
        object.__setattr__(self, "conf", properties(self.conf))
        if self.memory is not None:
            object.__setattr__(self, "memory", _bytes(self.memory))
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


def _bytes(size: int | str) -> int:
    match = SIZE.fullmatch(str(size))
    amount = int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper()))) if match else size
    if not isinstance(amount, int) or amount < LEAST_MEMORY:
        raise TermsiftError(f"--memory takes a size from 1MB up, such as 500MB or 4GB, not {size!r}")
    return amount


class Settings:
    """`own` are the dataclasses that hold a command's own options."""

    def __init__(self, options: Mapping[str, Any], *own: Any, shared: Any = Options) -> None:
        if options.get("shard") is not None and shared is not CountOptions:
            raise TermsiftError("shard is for `count`, whose tables `merge` adds up; leave it out")
        known = {"shard", *shared.__annotations__, *(each.name for group in own for each in fields(group))}
        for name in options.keys() - known:
            close = get_close_matches(name, known, 1)
            raise TypeError(f"unknown option {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        self._given = {name: value for name, value in options.items() if value is not None}
        check_values(self._given)
        self.running = self.build(Running)
        for name, engines in ENGINE_OPTIONS.items():
            if name in self._given and self.running.engine not in engines:
                raise TermsiftError(f"{flag(name)} is for --engine {' or '.join(engines)}")

    @cached_property
    def reading(self) -> Reading:
        return self.build(Reading)

    @cached_property
    def analysing(self) -> Analysing:
        return self.build(Analysing)

    @cached_property
    def analyser(self) -> Analyser:
        return self.analysing.analyser(self.reading.text_field)

    def question(self, analyser: Analyser) -> Question:
        given = self.given(Question)
        if "terms" in given:
            given["terms"] = read_query(given["terms"], analyser).terms
        return Question(**given)

    def given(self, group: Any) -> dict[str, Any]:
        """The options of one dataclass that the user set."""
        return {each.name: self._given[each.name] for each in fields(group) if each.name in self._given}

    def build(self, group: type[Group]) -> Group:
        return group(**self.given(group))
