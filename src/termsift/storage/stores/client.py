"""The few requests that a store answers, and how a failed one is tried again."""

import errno
import random
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from termsift.errors import TermsiftError, TransientError, cause_of
from termsift.storage.file_system import Entry
from termsift.storage.uris import public

Answer = TypeVar("Answer")

PAUSES = [0.1 * 2**attempt for attempt in range(8)]  # in seconds; 25 in all
# Arrow's errors tell their kind only in their words.
DENIED = re.compile(
    r"ACCESS_DENIED|INVALID_ACCESS_KEY|SIGNATURE_DOES_NOT|InvalidAccessKeyId|ExpiredToken|InvalidToken"
    r"|PERMISSION_DENIED|UNAUTHENTICATED|Auth\w+(Failed|Failure|Mismatch)|Permission denied|status 40[13]"
)
MISSING = re.compile(r"NO_SUCH_(BUCKET|KEY)|RESOURCE_NOT_FOUND|NOT_FOUND|status 4(04|10)")
LASTING = re.compile(r"status (30\d|40[05]|41\d|501)|PermanentRedirect|INVALID_ARGUMENT|INVALID_OBJECT_STATE")


class Handle(NamedTuple):
    size: int
    tag: object  # it changes whenever the content does
    read: Callable[[int, int], bytes]  # from one byte to another; it may be of a later version


class Client(ABC):
    """It takes and gives whole URIs, and raises whatever its library does."""

    can_list = True

    @abstractmethod
    def entry(self, uri: str) -> Entry | None: ...

    @abstractmethod
    def listing(self, folder: str, recursive: bool) -> list[Entry]:
        """Empty if there is no such folder."""

    @abstractmethod
    def open(self, uri: str) -> Handle: ...

    @abstractmethod
    def upload(self, file: Path, uri: str) -> None: ...

    @abstractmethod
    def copy(self, source: str, target: str) -> None: ...

    @abstractmethod
    def delete(self, uri: str, is_folder: bool = False) -> None:
        """What is not there is no error."""


def retried(verb: str, uri: str, request: Callable[[], Answer]) -> Answer:
    """A missing file raises `FileNotFoundError`, as on a disk. Any other failure is a `TermsiftError`."""
    pauses = iter(PAUSES)
    while True:
        try:
            return request()
        except (TermsiftError, MemoryError):
            raise
        except Exception as error:  # each library has errors of its own
            cause = _cause(error).replace(uri, public(uri))
            failed = f"cannot {verb} {public(uri)}"
            if isinstance(error, FileNotFoundError) or MISSING.search(cause):
                raise FileNotFoundError(errno.ENOENT, "no such file or bucket", public(uri)) from None
            if isinstance(error, PermissionError) or DENIED.search(cause):
                raise TermsiftError(
                    f"{failed}: access is denied; check the credentials and their rights"
                ) from None
            if LASTING.search(cause) or isinstance(error, ValueError | TypeError | NotImplementedError):
                raise TermsiftError(f"{failed}: {cause}") from None
            if (pause := next(pauses, None)) is None:
                raise TransientError(f"{failed}: {cause}; it was tried {len(PAUSES) + 1} times") from None
        time.sleep(pause * random.uniform(0.5, 1))  # so that throttled tasks do not come back together


def _cause(error: Exception) -> str:
    status = getattr(error, "status", None) or getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(status, int):  # the error's own words would have the whole address
        return f"the server answers with status {status}"
    return re.sub(r"^When .*?: (?=AWS Error)", "", cause_of(error))[:300]
