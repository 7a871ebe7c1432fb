"""The one error that termsift raises for anything a user can mend, and checks that raise it."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

# The password of any URI, and what a web address may be signed with. In quotes, an address is the user's data.
SECRETS = re.compile(
    r"""(?<=://)[^\s/@:]*:[^\s/]*@
    | (?<!['"])\b(?P<scheme>https?://)(?:[^\s/]*@)?(?P<place>[^\s?]*)(?:\?\S*[^\s:;,)])?""",
    re.VERBOSE,
)


class TermsiftError(Exception):
    """Says in one line what failed, where, and what to do about it."""

    exit_status = 1
    is_recorded = False  # in the file of --summary

    def __str__(self) -> str:
        return without_secrets(super().__str__())


class TransientError(TermsiftError):
    """The same call may succeed later: a store was busy, a connection broke, or a node was lost."""

    exit_status = 75  # EX_TEMPFAIL


def without_secrets(text: str) -> str:
    return SECRETS.sub(r"\g<scheme>\g<place>", text) if "://" in text else text


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Wraps the import of what only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TermsiftError(
            f"{feature} needs {error.name}; install it with: pip install 'termsift[{extra}]'"
        ) from None


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def require_choice(flag: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise TermsiftError(f"{flag} must be one of {', '.join(choices)}, not {value!r}")


def listing(names: Iterable[object], most: int = 30) -> str:
    """Quotes names for a message, cutting a long list short."""
    quoted = [repr(name)[:80] for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def cause_of(error: BaseException) -> str:
    """The words of a system error, without its number."""
    return getattr(error, "strerror", None) or " ".join(str(error).split()) or type(error).__name__
