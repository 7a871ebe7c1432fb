"""Messages name options as flags. Python's callers get them as keywords: `--skip-bad N` is `skip_bad=N`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from termsift.errors import TermsiftError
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

_as_flags = False


def keep_flags() -> None:
    """The command line calls this once."""
    global _as_flags
    _as_flags = True


def for_caller(message: str) -> str:
    return message if _as_flags else as_keywords(message)


@contextmanager
def errors_for_caller() -> Iterator[None]:
    try:
        yield
    except TermsiftError as error:
        if (message := for_caller(str(error))) == str(error):
            raise
        raise TermsiftError(message).with_traceback(error.__traceback__) from None


def as_keywords(message: str) -> str:
    return MENTION.sub(_keyword, message)


def _keyword(mention: re.Match[str]) -> str:
    flag, word = mention["flag"], mention["word"]
    rest = f" {word}" if word else ""
    if flag == "--no-header":  # of a corpus it is an option, and of a graph the opposite of one
        return f"{'header=False' if ' link' in mention.string else 'no_header=True'}{rest}"
    if flag not in _by_flag():
        return mention[0]
    options = _by_flag()[flag]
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
