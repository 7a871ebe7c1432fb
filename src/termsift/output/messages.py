"""What goes to standard error: messages, and a progress bar."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import partial

from termsift.errors import without_secrets
from termsift.options.spelling import for_caller

# Control characters, line separators, and the marks that reorder the text around them.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
SECONDS_BEFORE_BAR = 0.5
SECONDS_BETWEEN_LINES = 30


def escape(text: str) -> str:
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def tell(message: str) -> None:
    print(escape(without_secrets(for_caller(message))), file=sys.stderr, flush=True)


@contextmanager
def progress_lines(state: Callable[[], str], quiet: bool) -> Iterator[None]:
    """For a log, where a bar cannot be drawn."""
    start, done = time.monotonic(), threading.Event()

    def report() -> None:
        while not done.wait(SECONDS_BETWEEN_LINES):
            with suppress(Exception):  # no run should fail for want of a line
                tell(f"{state()}, after {timedelta(seconds=round(time.monotonic() - start))}")

    if not quiet:
        threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def progress(title: str, total: int | None, quiet: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call, from one thread at a time, with each amount done."""
    if quiet or not sys.stderr.isatty():
        amounts = [0]

        def note(amount: int) -> None:
            amounts[0] += amount

        with progress_lines(lambda: f"{title}: {min(1, amounts[0] / total):.0%}" if total else title, quiet):
            yield note
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(title, total=total)
    due = time.monotonic() + SECONDS_BEFORE_BAR
    with ExitStack() as shown:

        def advance(amount: int) -> None:
            bar.advance(task, amount)
            if not bar.live.is_started and time.monotonic() > due:
                shown.enter_context(bar)

        yield advance


@contextmanager
def status(first: str, quiet: bool) -> Iterator[Callable[[str], None]]:
    """For work whose amount is not known. Gives a function to call with each new state, in words."""
    if quiet or not sys.stderr.isatty():
        states = [first]
        with progress_lines(lambda: states[0], quiet):
            yield partial(states.__setitem__, 0)
        return
    from rich.console import Console

    line, due = Console(stderr=True).status(first), time.monotonic() + SECONDS_BEFORE_BAR

    def show(state: str) -> None:
        line.update(state)
        if time.monotonic() > due:
            line.start()

    try:
        yield show
    finally:
        line.stop()
