"""--config: options from a TOML file. Those given directly win."""

import functools
import os
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, ParamSpec, TypeVar

from termsift.errors import TermsiftError, cause_of
from termsift.flags import COMMANDS, GROUPS

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FLAGS = [
    each for flags in (*GROUPS.values(), *(command.own for command in COMMANDS.values())) for each in flags
]
SWITCHES = {each.option for each in _FLAGS if "metavar" not in each.settings}
# A list may be the one value of these.
LISTED = {each.option for each in _FLAGS if each.settings.get("action") == "append"} | {
    "cost",
    "label_bins",
    "ngrams",
}
SINGLE = (
    {each.option for each in _FLAGS if each.names[0].startswith("-")}
    - LISTED
    - {"evaluation", "sweep", "vocabulary"}
)


def check_values(options: Mapping[str, Any]) -> None:
    """Python would take "no" for true, and a list for a name."""
    for name, value in options.items():
        if name in SWITCHES and value is not None and value not in (True, False):
            raise TermsiftError(f"{name} takes True or False, not {value!r}")
        if name in SINGLE and isinstance(value, list | tuple | set):
            raise TermsiftError(f"{name} takes one value, not {value!r}")


def options_of(command: str) -> set[str]:
    flags = [*COMMANDS[command].own, *(each for group in COMMANDS[command].groups for each in GROUPS[group])]
    return {each.option for each in flags if each.names[0].startswith("-")}


def configured(command: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Top-level keys serve every command that has such an option, and a table such as [score] only its own."""
    given = dict(given)
    if (path := given.pop("config", None)) is None:
        return given
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            content = tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise TermsiftError(f"cannot read the options in {os.fspath(path)}: {cause_of(error)}") from None
    own, anywhere = options_of(command), {name for each in COMMANDS for name in options_of(each)}
    # `reduce` and `sweep` name both a command and an option.
    tables = {key: value for key, value in content.items() if key in COMMANDS and isinstance(value, dict)}
    shared = {key: value for key, value in content.items() if key not in tables}
    options = {}
    for section, known in ((shared, anywhere), (tables.get(command, {}), own)):
        for key, value in section.items():
            name = {"class": "classes"}.get(key, key.replace("-", "_"))
            if name != key and name in section:
                raise TermsiftError(f"{os.fspath(path)}: {key} and {name} are one option; keep one")
            if name not in known:
                close = get_close_matches(name, known, 1)
                raise TermsiftError(
                    f"{os.fspath(path)}: unknown option {key!r}"
                    + (f"; did you mean {close[0]!r}?" if close else "")
                )
            if name in SWITCHES and not isinstance(value, bool):
                raise TermsiftError(
                    f"{os.fspath(path)}: {key} takes true or false, without quotes; not {value!r}"
                )
            if name in own and name != "config":
                options[name] = _flattened(value) if name == "conf" and isinstance(value, dict) else value
    return options | given


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML takes the dots of a key such as spark.master for nesting."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def takes_config(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Result:
        merged = configured(function.__name__, options)
        for name in function.__code__.co_varnames[: len(arguments)]:
            if name not in options:
                merged.pop(name, None)  # it was given by position
        check_values(merged)
        return function(*arguments, **merged)

    return call
