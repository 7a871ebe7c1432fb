"""Messages name options as flags. Python's callers get them as keywords: `--skip-bad N` is `skip_bad=N`."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain

from termsift.errors import TermsiftError, TransientError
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
# The command that is being called, and the caller's own texts, such as paths, which may look like flags.
_call: ContextVar[tuple[str, list[str]]] = ContextVar("call")


def keep_flags() -> None:
    """The command line calls this once."""
    global _as_flags
    _as_flags = True


def for_caller(message: str) -> str:
    return message if _as_flags else as_keywords(message, *_call.get(("", [])))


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
    flag, word = mention["flag"], mention["word"]
    rest = f" {word}" if word else ""
    if flag == "--no-header" and command == "pagerank":  # of a corpus it is an option of its own
        return f"header=False{rest}"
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
