"""Reads the command line. It imports nothing heavy, so help and mistakes are answered at once."""

import argparse
import sys
from difflib import get_close_matches
from typing import Any

from termsift.flags import COMMANDS, GROUPS


def parse_arguments() -> tuple[str, dict[str, Any]]:
    """The command's name, and only the arguments that were given."""
    name = _command_name(sys.argv[1:2])
    command = COMMANDS[name]
    operands = " ".join(
        flag.settings["metavar"] + ("..." if flag.settings["nargs"] else "")
        for flag in command.own
        if not flag.names[0].startswith("-")
    )
    parser = argparse.ArgumentParser(
        f"termsift {name}",
        usage=f"%(prog)s {operands} [options]",
        description=command.summary,
        allow_abbrev=False,
    )
    known: list[str] = []
    for title, flags in {"": command.own, **{title: GROUPS[title] for title in command.groups}}.items():
        section = parser.add_argument_group(title) if title else parser
        for names, settings in flags:
            section.add_argument(*names, **settings)
            known += names
    words = sys.argv[2:]
    if name == "simulate" and "--" in words:
        parser.set_defaults(job_args=words[words.index("--") + 1 :])
        words = words[: words.index("--")]
    arguments, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        close = get_close_matches(unknown[0].partition("=")[0], known, 1)
        parser.error(f"unknown option {unknown[0]}" + (f"; did you mean {close[0]}?" if close else ""))
    return name, {option: value for option, value in vars(arguments).items() if value is not None}


def _command_name(words: list[str]) -> str:
    parser = argparse.ArgumentParser(
        "termsift",
        description="Find the terms that set each class of documents apart.",
        epilog="commands:\n" + "\n".join(f"  {name:<10}{each.summary}" for name, each in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=_version() if words == ["--version"] else "")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has its own --help")
    return str(parser.parse_args(words or ["--help"]).command)


def _version() -> str:
    from importlib.metadata import version

    return f"termsift {version('termsift')}"
