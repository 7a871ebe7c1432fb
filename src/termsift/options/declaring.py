"""How an option is declared: as a key of a `TypedDict`, whose type is annotated with an `Option`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from termsift.errors import TermsiftError, flag, require_choice

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Option:
    metavar: str  # what its value is called; empty for a switch
    help: str
    default: Any = None
    least: int | None = None  # set for a whole number
    repeatable: bool = False
    parse: Callable[[str], object] | None = None  # of a word of the command line, unless the type tells
    require: Callable[[str, Any], None] | None = None  # a further check, given the flag and a value
    engines: tuple[str, ...] = ()  # the only ones that have it
    spelled: str | None = None  # its flag, where that is not its name
    opposite: str | None = None  # the help of --no-NAME, for a switch that has one
    only_in: Literal["shell", "python"] | None = None
    # Filled in from the declaration:
    name: str = ""
    type: Any = None

    @property
    def flag(self) -> str:
        return self.spelled or flag(self.name)

    @property
    def is_switch(self) -> bool:
        return self._kinds == [bool]

    @property
    def choices(self) -> tuple[str, ...]:
        return self._words if all(get_origin(kind) is Literal for kind in self._kinds) else ()

    @property
    def description(self) -> str:
        choices = f": {', '.join(self.choices)}" if self.choices else ""
        default = "" if self.default is None else f" (default: {self.default})"
        return f"{self.help}{choices}{default}{'; repeatable' if self.repeatable else ''}"

    def from_text(self, text: str) -> object:
        if self.parse:
            return self.parse(text)
        if str in self._kinds or (self._words and not text.isdecimal()):
            return text
        return float(text) if float in self._kinds else int(text) if int in self._kinds else text

    def checked(self, value: Any) -> Any:
        """What a value means beside others is for the part that uses it to check."""
        if getattr(value, "shape", None) == () and value.dtype.kind in "biuf":  # one of NumPy's numbers
            value = float(str(value)) if value.dtype.kind == "f" else value.item()
        if isinstance(value, Iterator):  # it may be read more than once
            value = list(value)
        if isinstance(value, str) and self.parse is count_or_share:
            with suppress(ValueError):
                value = count_or_share(value)
        takes_several = any(
            kind is Any or get_origin(kind) in (Iterable, Sequence, tuple) for kind in self._kinds
        )
        if isinstance(value, list | tuple | set) and not takes_several:
            raise TermsiftError(f"{self.flag} takes one value, not {value!r}")
        if self.is_switch and value not in (True, False):
            raise TermsiftError(f"{self.name} takes True or False, without quotes; not {value!r}")
        if self.choices:
            require_choice(self.flag, value, self.choices)
        if self.require:
            self.require(self.flag, value)
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if self.least is not None and not (value in self._words or (is_whole and value >= self.least)):
            words = "".join(f", or {word!r}" for word in self._words)
            raise TermsiftError(
                f"{self.flag} must be a whole number from {self.least} up{words}, not {value!r}"
            )

        return value

    @property
    def _kinds(self) -> list[Any]:
        members = get_args(self.type) if get_origin(self.type) in (Union, UnionType) else [self.type]
        return [kind for kind in members if kind is not NoneType]

    @property
    def _words(self) -> tuple[str, ...]:
        return tuple(word for kind in self._kinds if get_origin(kind) is Literal for word in get_args(kind))


@cache
def options_of(declaration: type) -> Mapping[str, Option]:
    annotated = {name: get_args(hint) for name, hint in declaration.__annotations__.items()}
    return {name: replace(option, name=name, type=kind) for name, (kind, option) in annotated.items()}


def defaults_of(declaration: type) -> dict[str, Any]:
    return {name: option.default for name, option in options_of(declaration).items()}


def count_or_share(text: str) -> float:
    return int(text) if text.isdecimal() else float(f"{text[:-1]}e-2" if text.endswith("%") else text)


def require_count_or_share(flag: str, value: Any) -> None:
    is_share, is_count = (
        isinstance(value, float) and 0 <= value <= 1,
        isinstance(value, Integral) and int(value) >= 0,
    )
    if not (is_share or is_count):
        raise TermsiftError(f"{flag} takes a number of documents, or a share from 0.0 to 1.0; not {value!r}")


def require_rate(flag: str, value: Any) -> None:
    if not (isinstance(value, int | float) and 0 < value <= 1):
        raise TermsiftError(f"{flag} takes a rate above 0 and up to 1, such as 0.05; not {value!r}")


class ListName(str):
    """A stop list's language or file, and never a word, as everything on the command line is."""


@dataclass(frozen=True)
class FileName(os.PathLike[str]):
    """A path or a URI, and never a node's id. `Path` would drop one of a URI's two slashes."""

    name: str

    def __fspath__(self) -> str:
        return self.name
