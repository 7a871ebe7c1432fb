"""Reads the command line. It imports nothing heavy, so help and mistakes are answered at once."""

import argparse
import sys
from typing import Any

import termsift
from termsift.options.checking import closest
from termsift.options.commands import COMMANDS
from termsift.options.declaring import options_of
from termsift.options.flags import flags_of
from termsift.options.shared import SECTIONS


def parse_arguments() -> tuple[str, list[Any], dict[str, Any]]:
    """The command's name, its operands and its options."""
    name = _command_name(sys.argv[1:2])
    parser = parser_of(name)
    words = sys.argv[2:]
    if name == "simulate" and "--" in words:
        parser.set_defaults(job_args=words[words.index("--") + 1 :])
        words = words[: words.index("--")]
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        parser.error(_about_unknown(unknown[0], name))
    options = vars(arguments)
    for operand in COMMANDS[name].operands:
        if not (operand.optional or options[operand.name] or options.get("files_from")):
            parser.error(f"the following arguments are required: {operand.metavar}")
    return name, [options.pop(operand.name) for operand in COMMANDS[name].operands], options


def parser_of(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    operands = [
        f"{each.metavar}..." if each.several else f"[{each.metavar}]" if each.optional else each.metavar
        for each in command.operands
    ]
    usage = " ".join(["%(prog)s", *operands, "[options]"])
    parser = argparse.ArgumentParser(
        f"termsift {name}", usage=usage, description=command.summary, allow_abbrev=False
    )
    several = "*" if "files_from" in command.options else "+"
    for each in command.operands:
        parser.add_argument(
            each.name,
            metavar=each.metavar,
            help=each.help,
            nargs=several if each.several else "?" if each.optional else None,
        )
    places: dict[str, Any] = {}
    for title, section in SECTIONS.items():
        if (names := options_of(section).keys()) <= command.options.keys():
            places |= dict.fromkeys(names, parser.add_argument_group(title))
    for option in command.options.values():
        for flags, settings in flags_of(option):
            places.get(option.name, parser).add_argument(*flags, **settings)
    return parser


def _about_unknown(word: str, command: str) -> str:
    if not word.startswith("-"):
        return f"too many arguments, such as {word}"
    flags = {
        name: [option.flag for option in each.options.values() if option.only_in != "python"]
        for name, each in COMMANDS.items()
    }
    typed = word.partition("=")[0]
    if others := [name for name in COMMANDS if typed in flags[name]]:
        return f"unknown option {typed}; it is for {', '.join(others)}"
    return f"unknown option {typed}" + (
        f"; did you mean {close}?" if (close := closest(typed, flags[command])) else ""
    )


def _command_name(words: list[str]) -> str:
    parser = argparse.ArgumentParser(
        "termsift",
        description="Find the terms that set each class of documents apart.",
        epilog="commands:\n" + "\n".join(f"  {name:<10}{each.summary}" for name, each in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    version = f"termsift {termsift.__version__}" if words == ["--version"] else ""  # it is slow to look up
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has its own --help")
    return str(parser.parse_args(words or ["--help"]).command)
