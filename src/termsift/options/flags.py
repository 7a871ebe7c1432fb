"""Options as the flags of a command line."""

import argparse
from collections.abc import Iterator
from typing import Any

from termsift.options.declaring import Option


class Once(argparse.Action):
    """Refuses a second, different value, which would silently replace the first."""

    def __call__(self, parser: Any, given: argparse.Namespace, value: Any, name: str | None = None) -> None:
        value = self.const if self.nargs == 0 else value
        if getattr(given, self.dest, None) not in (None, value):
            problem = "contradicts an earlier option" if self.nargs == 0 else "takes one value; give it once"
            parser.error(f"{name} {problem}")
        setattr(given, self.dest, value)


def flags_of(option: Option) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """The arguments of `add_argument`. An option that is not given is None."""
    if option.only_in == "python":
        return
    names = ["-o", option.flag] if option.name == "output" else [option.flag]
    settings = {"dest": option.name, "action": Once, "help": option.description.replace("%", "%%")}
    if option.is_switch:
        yield names, settings | {"nargs": 0, "const": True}
        if option.opposite:
            yield (
                [f"--no-{option.flag[2:]}"],
                settings | {"nargs": 0, "const": False, "help": option.opposite},
            )
        return

    def number(text: str) -> object:  # argparse quotes this name in "invalid number value"
        return option.from_text(text)

    action = "append" if option.repeatable else Once
    yield names, settings | {"action": action, "metavar": option.metavar, "type": number}
