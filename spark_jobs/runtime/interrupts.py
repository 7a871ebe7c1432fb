"""Ends a run's jobs at Ctrl-C or SIGTERM, with no trace from Py4J."""

import logging
import os
import signal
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
        with _plain_interrupts():
            yield
    except KeyboardInterrupt:
        try:
            context.cancelJobsWithTag(tag)
        except Exception:
            way = (
                f"with `yarn application -kill {application}`"
                if is_on_yarn
                else "on the page of Spark's master"
            )
            tell(f"{application} may still be running; end it {way}")
        raise
    finally:
        with suppress(Exception):
            context.removeJobTag(tag)


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """PySpark's own handler would call Java on the connection that is waiting for the job."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return "KeyboardInterrupt while sending" not in str(record.msg)

    with ExitStack() as stack:
        logging.root.addFilter(is_wanted)
        stack.callback(logging.root.removeFilter, is_wanted)
        handler = signal.getsignal(signal.SIGINT)
        is_sparks = str(getattr(handler, "__module__", "")).startswith("pyspark")
        if is_sparks and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGINT, handler)
        yield
