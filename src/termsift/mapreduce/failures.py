"""Carries a task's error to the user as the line that the local engine would give."""

import json
import re
from collections.abc import Sequence

from termsift import _kernel
from termsift.errors import TermsiftError, TransientError, cause_of, without_secrets
from termsift.reading.audit import Audit, RecordError, TooManyBad
from termsift.reading.files import Source, blocks_of
from termsift.storage.storage import Storage

MARK = "termsift-failure:"
TRANSIENT = "transient"
# Beyond this, counting the lines before a split would take the driver too long.
FARTHEST_REREAD = 4 << 30


def failure_note(error: BaseException) -> str:
    """One line that survives logs and Java's stack traces."""
    if isinstance(error, TooManyBad):
        return MARK + json.dumps([error.problem, error.allowed])
    if isinstance(error, MemoryError):
        return MARK + json.dumps(["a task ran out of memory; give a lower --memory"])
    if isinstance(error, TransientError):
        return MARK + json.dumps([str(error), TRANSIENT])
    prefix = "" if isinstance(error, TermsiftError) else f"a task failed with {type(error).__name__}: "
    return MARK + json.dumps([prefix + without_secrets(cause_of(error))])


class LineFinder:
    """A task knows a line's number only within its split. The driver counts the lines before that."""

    def __init__(self, sources: Sequence[Source], storage: Storage) -> None:
        self._paths = {source.name: source.path for source in sources}
        self._storage = storage
        self._counted: dict[tuple[str, int], int] = {}

    def place(self, problem: RecordError) -> RecordError:
        path, start = self._paths.get(problem.source), problem.after_byte
        if path is None or start == 0:
            return problem
        system = self._storage.at(path)
        if start > FARTHEST_REREAD // (1 if system.is_local else 4):
            return problem
        if (path, start) not in self._counted:
            with system.reading(path) as stream:
                self._counted[path, start] = sum(map(_kernel.count_newlines, blocks_of(stream, start)))
        # The line that is under way at the split's start belongs to the split before.
        return problem._replace(after_byte=0, number=self._counted[path, start] + 1 + problem.number)

    def number_lines(self, audit: Audit) -> None:
        audit.problems = list(map(self.place, audit.problems))

    def error_in(self, log: str) -> TermsiftError | None:
        starts = (match.end() for match in re.finditer(rf"{MARK}(?=\[)", log))
        notes = [json.JSONDecoder().raw_decode(log, start)[0] for start in starts]
        if bad := [(RecordError(*note[0]), note[1]) for note in notes if isinstance(note[0], list)]:
            problem, allowed = min(bad, key=lambda note: note[0])
            return TooManyBad(self.place(problem), allowed)
        lasting = [TermsiftError(note[0]) for note in notes if TRANSIENT not in note[1:]]
        return next(iter(lasting or [TransientError(note[0]) for note in notes]), None)
