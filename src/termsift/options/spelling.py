"""Messages name options as flags. Python's callers get them as keywords: `--skip-bad N` is `skip_bad=N`."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain
from typing import Any

from termsift.errors import TermsiftError, TransientError, flag, without_secrets
from termsift.options.commands import COMMANDS
from termsift.options.declaring import Option

# Quoted text is the user's own, and stays as it is.
MENTION = re.compile(
    r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)
    |(?<![\w/-])(?P<flag>-o|--[a-z][a-z-]*)(?![\w/]|\.\w)(?:\ (?P<word>[\w-]+(?:\.\d+)?|'[^']*')(?!['\w]))?""",
    re.VERBOSE,
)
# Values that advice names, beside the choices.
WORDS = {"all", "none"}

_command_line: list[str] = []  # its words, if termsift runs as a command
# The command that is being called, and the caller's own texts, such as paths, which may look like flags.
_call: ContextVar[tuple[str, list[str]]] = ContextVar("call")


def keep_flags(words: Sequence[str]) -> None:
    """The command line calls this once."""
    _command_line[:] = ["termsift", *words]


def for_caller(message: str) -> str:
    return message if _command_line else as_keywords(message, *_call.get(("", [])))


def proposal(options: Mapping[str, Any]) -> str:
    """The caller's command, with these options in the place of any that it had for them."""
    if not _command_line:
        return "This will probably work: " + ", ".join(f"{name}={value!r}" for name, value in options.items())
    words, rest = [], iter(_command_line)
    for word in rest:
        name, has_value, _ = word.partition("=")
        if name not in ("--conf", *map(flag, options)):
            words.append(shlex.quote(without_secrets(word)))
            continue
        if not has_value:
            next(rest, None)
        if name == "--conf":  # a cluster's setting may be a password
            words.append("--conf ...")
    for name, value in options.items():
        words.append(flag(name) if value is True else f"{flag(name)} {shlex.quote(value)}")
    return f"This will probably work: {' '.join(words)}"


@contextmanager
def calling(command: str, arguments: Collection[object]) -> Iterator[None]:
    """Spells the messages and the error of a call for its caller."""
    # A list may hold millions of documents, and a list of paths starts with one.
    lists = [
        each
        for each in arguments
        if isinstance(each, list | tuple) and each and isinstance(each[0], str | os.PathLike)
    ]
    texts = [os.fspath(each) for each in chain(arguments, *lists) if isinstance(each, str | os.PathLike)]
    token = _call.set((command, [text for text in texts if "-" in text and MENTION.search(text)]))
    try:
        yield
    except TermsiftError as error:
        if (message := for_caller(str(error))) == str(error):
            raise
        kind = TransientError if isinstance(error, TransientError) else TermsiftError
        raise kind(message).with_traceback(error.__traceback__) from None
    finally:
        _call.reset(token)


def as_keywords(message: str, command: str = "", own_texts: Sequence[str] = ()) -> str:
    pieces = re.split(f"({'|'.join(map(re.escape, own_texts))})", message) if own_texts else [message]
    pieces[::2] = [MENTION.sub(partial(_keyword, command), piece) for piece in pieces[::2]]
    return re.sub(r"`termsift (\w+)`", r"`termsift.\1`", "".join(pieces))


def _keyword(command: str, mention: re.Match[str]) -> str:
    spelled, word = mention["flag"], mention["word"]
    rest = f" {word}" if word else ""
    if spelled == "--no-header" and command == "pagerank":  # of a corpus it is an option of its own
        return f"header=False{rest}"
    if spelled not in _by_flag():
        return mention[0]
    options = _by_flag()[spelled]
    name = options[0].name
    if options[0].is_switch:
        return f"{name}=True{rest}"
    if word in WORDS or any(word in option.choices for option in options):
        return f"{name}={word!r}"
    if word and (word.isupper() or word[0].isdigit() or word[0] == "'"):
        return f"{name}={word}"
    return f"`{name}`{rest}"


@cache
def _by_flag() -> dict[str, list[Option]]:
    options: dict[str, list[Option]] = {}
    for command in COMMANDS.values():
        for option in command.options.values():
            options.setdefault(option.flag, []).append(option)
    return options | {"-o": options["--output"]}
