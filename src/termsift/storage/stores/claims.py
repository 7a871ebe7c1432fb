"""Lets one job at a time commit an output, on a store that has no locks and no renames.

A job writes a claim beside the output and lists the claims. It goes on only if it sees no other, which two jobs
cannot both do, since stores list what was written before. If they see each other, the later name gives way.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from termsift.errors import TermsiftError, TransientError
from termsift.storage.stores.requests import Requests

SUFFIX = ".claim"
SECONDS_BETWEEN_RENEWALS = 20
SECONDS_TO_EXPIRE = 120  # by the store's clock; the claim is then that of a killed job
SECONDS_BETWEEN_LOOKS, SECONDS_TO_WAIT = 0.2, 20


@contextmanager
def claimed(requests: Requests, output: str, draft: str) -> Iterator[None]:
    """The claims of one output have the names of its drafts, which differ only after their last hyphen."""
    own, done = draft + SUFFIX, threading.Event()

    def renew() -> None:
        while not done.wait(SECONDS_BETWEEN_RENEWALS):
            with suppress(TermsiftError, OSError):
                requests.write(own, b"")

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        requests.write(own, b"")
        deadline = time.monotonic() + SECONDS_TO_WAIT
        while rivals := _rivals(requests, own):
            if min(rivals) < own or time.monotonic() > deadline:
                raise TransientError(
                    f"another job is writing {output}, or was killed at it in the last two minutes; "
                    "choose another name, or run again later"
                )
            time.sleep(SECONDS_BETWEEN_LOOKS)
        yield
    finally:
        done.set()
        renewing.join()
        with suppress(TermsiftError):
            requests.delete([own])


def _rivals(requests: Requests, own: str) -> list[str]:
    beside = requests.listings([os.path.dirname(own)], False)
    claims = {
        entry.path: entry.modified or 0
        for entry in beside
        if entry.path.endswith(SUFFIX) and entry.path.rpartition("-")[0] == own.rpartition("-")[0]
    }
    now = claims.pop(own, 0)
    expired = [path for path, renewed in claims.items() if now - renewed > SECONDS_TO_EXPIRE]
    requests.delete(expired)
    return sorted(claims.keys() - set(expired))
