"""Ends a run's jobs at Ctrl-C or SIGTERM, with no trace from Py4J."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from termsift.output.messages import tell


@contextmanager
def cancelling(context: Any) -> Iterator[None]:
    """The caller's session lives on after an interrupt, and so would its jobs."""
    application, is_on_yarn = context.applicationId, context.master == "yarn"
    context.addJobTag(tag := f"termsift-{os.urandom(6).hex()}")
    try:
        yield
    except BaseException as error:
        if not (interrupt := _interrupt_behind(error)):
            raise
        # Py4J has just dropped its connections, so the first call may meet one that is dead.
        if not any(_cancelled(context, tag) for _ in range(3)):
            way = (
                f"with `yarn application -kill {application}`"
                if is_on_yarn
                else "on the page of Spark's master"
            )
            tell(f"{application} may still be running; end it {way}")
        raise interrupt from None
    finally:
        with suppress(Exception):
            context.removeJobTag(tag)


def _interrupt_behind(error: BaseException | None) -> BaseException | None:
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error


def _cancelled(context: Any, tag: str) -> bool:
    try:
        context.cancelJobsWithTag(tag)
    except Exception:
        return False
    return True


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """PySpark's own handler would call Java on the connection that is waiting for the job."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return _interrupt_behind(sys.exception()) is None

    with ExitStack() as stack:
        for logger in map(logging.getLogger, (None, "py4j.clientserver", "py4j.java_gateway")):
            logger.addFilter(is_wanted)
            stack.callback(logger.removeFilter, is_wanted)
        handler = signal.getsignal(signal.SIGINT)
        is_sparks = str(getattr(handler, "__module__", "")).startswith("pyspark")
        if is_sparks and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGINT, handler)
        yield
