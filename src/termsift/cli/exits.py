"""How a command ends when it cannot finish: one line and a status, never a traceback."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from termsift.errors import TermsiftError, cause_of
from termsift.output.messages import tell


class Signalled(KeyboardInterrupt):
    """Unwinds like Ctrl-C, so that drafts are removed and Py4J lets go of its connection."""


def _raise_signalled(number: int, frame: object) -> NoReturn:
    raise Signalled(number)


def _leave(status: int, message: str | None = None) -> NoReturn:
    if message:
        with suppress(OSError):
            tell(f"termsift: {message}")
    # A worker may still wait for input, and standard output may hold bytes that it cannot write.
    os._exit(status)


@contextmanager
def plain_exits() -> Iterator[None]:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _raise_signalled)
    try:
        yield
    except BrokenPipeError:
        _leave(0)
    except Signalled as signalled:
        _leave(128 + signalled.args[0], f"stopped by {signal.Signals(signalled.args[0]).name}")
    except KeyboardInterrupt:
        _leave(130, "interrupted")
    except TermsiftError as error:
        _leave(error.exit_status, str(error))
    except MemoryError:
        _leave(1, "out of memory; give a lower --memory")
    except OSError as error:
        _leave(1, f"{error.filename or 'cannot write the results'}: {cause_of(error)}")
