"""Makes a Python function of a command: its options are checked, and `help()` shows every one."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from termsift.options.checking import checked
from termsift.options.commands import COMMANDS
from termsift.options.declaring import Option, options_of
from termsift.options.shared import SECTIONS
from termsift.options.spelling import as_keywords, calling

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def command(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The function has the command's name. Its `**options` get only those that are set."""
    name, signature = function.__name__, inspect.signature(function)
    options = {key: option for key, option in COMMANDS[name].options.items() if option.only_in != "shell"}
    shared = {key for section in SECTIONS.values() for key in options_of(section)}
    options = dict(sorted(options.items(), key=lambda item: item[0] in shared))  # its own come first
    operands = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        with calling(name, [*arguments, *keywords.values()]):
            named = {each.name: keywords.pop(each.name) for each in operands if each.name in keywords}
            by_place = {each.name for each in operands[: len(arguments)]}
            given = checked(name, keywords) | {
                key: value for key, value in named.items() if value is not None
            }
            rest = {
                key: value for key, value in given.items() if key in named or key in options.keys() - by_place
            }
            return function(*arguments, **(named | rest))

    keywords = [option for key, option in options.items() if key not in signature.parameters]
    call.__signature__ = signature.replace(parameters=[*operands, *map(_parameter, keywords)])  # type: ignore[attr-defined]
    lines = [f"    {option.name}: {as_keywords(option.description, name)}" for option in options.values()]
    call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Options:", *lines])
    return call


def _parameter(option: Option) -> inspect.Parameter:
    default = False if option.type is bool else option.default
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option.type
    )
