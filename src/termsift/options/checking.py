"""Checks the options that a user gave, and adds those of a file."""

import os
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from termsift.errors import TermsiftError, cause_of
from termsift.options.commands import COMMANDS, Command, commands_with

CLOSE, LEAST_START = 0.8, 4


class UnknownOption(TermsiftError, TypeError):
    """Python raises TypeError for a keyword that a function lacks."""


def checked(command: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, directly or in the file that `config` names. None stands for the default."""
    declared = COMMANDS[command].options
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - declared.keys():
        others = commands_with(name)
        advice = (
            f"; it is for {', '.join(f'`{each}`' for each in others)}"
            if others
            else _suggestion(name, declared)
        )
        raise UnknownOption(f"{command} has no option {name!r}{advice}")
    if "config" in given:
        given = _from_file(command, os.fspath(given.pop("config"))) | given
    return {name: declared[name].checked(value) for name, value in given.items()}


def _from_file(command: str, path: str) -> dict[str, Any]:
    """Top-level keys serve every command that has such an option, and a table such as [score] only its own."""
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            content = tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise TermsiftError(f"cannot read the options in {path}: {cause_of(error)}") from None
    own = _keys_of(COMMANDS[command])
    anywhere = {name for each in COMMANDS.values() for name in _keys_of(each)}
    # `reduce` and `sweep` name both a command and an option.
    tables = {key: value for key, value in content.items() if key in COMMANDS and isinstance(value, dict)}
    shared = {key: value for key, value in content.items() if key not in tables}
    options = {}
    for section, known in ((shared, anywhere), (tables.get(command, {}), own)):
        for key, value in section.items():
            name = "classes" if key == "class" else key.replace("-", "_")
            if name != key and name in section:
                raise TermsiftError(f"{path}: {key} and {name} are one option; keep one")
            if name not in known:
                raise TermsiftError(f"{path}: unknown option {key!r}{_suggestion(name, known)}")
            if name in own and name != "config":
                options[name] = _flattened(value) if name == "conf" and isinstance(value, dict) else value
    return options


def _keys_of(command: Command) -> set[str]:
    """A file serves the command line too, so it holds no option that only Python has."""
    return {name for name, option in command.options.items() if option.only_in != "python"}


def closest(typed: str, known: Collection[str]) -> str | None:
    """The option that a name is a slip for, or the start of. The dashes that all flags share count for nothing."""
    bare = {name.lstrip("-").replace("_", "-"): name for name in known}
    typed = typed.lstrip("-").replace("_", "-").lower()
    longer = [name for name in bare if len(typed) >= LEAST_START and name.startswith(f"{typed}-")]
    close = (
        longer
        or get_close_matches(typed, bare, 1, CLOSE)
        or [name for name in bare if sorted(name) == sorted(typed)]
    )
    return bare[close[0]] if close else None


def _suggestion(name: str, known: Collection[str]) -> str:
    return f"; did you mean {close!r}?" if (close := closest(name, known)) else ""


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML takes the dots of a key such as spark.master for nesting."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
