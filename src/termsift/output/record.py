"""--summary: what a run did and how it ended, for a scheduler to read."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from termsift.errors import TermsiftError, TransientError, cause_of, without_secrets
from termsift.reading.files import Source
from termsift.storage.storage import Storage
from termsift.table.totals import Totals

FORMAT_VERSION = 1


class RunRecord:
    def __init__(self, command: str, output: str | None) -> None:
        self.messages: list[str] = []
        self.figures: dict[str, Any] = {}
        self._facts = {"command": command, "output": output and without_secrets(output)}

    def note_files(self, sources: Sequence[Source]) -> None:
        for name, amount in (("files", len(sources)), ("bytes", sum(source.size or 0 for source in sources))):
            self.figures[name] = self.figures.get(name, 0) + amount

    def note_totals(self, totals: Totals) -> None:
        self.figures |= {name: value for name, value in vars(totals).items() if isinstance(value, int)}
        self.figures["classes"] = len(totals.class_documents)
        del self.figures["checksum"]

    @contextmanager
    def written_to(self, path: str, storage: Storage, applications: Sequence[NamedTuple]) -> Iterator[None]:
        start = time.monotonic()

        def write(outcome: str, error: str | None) -> None:
            record: dict[str, Any] = {
                "termsift_summary": FORMAT_VERSION,
                **self._facts,
                "outcome": outcome,
                "error": error,
            }
            record |= {"seconds": round(time.monotonic() - start, 3), **self.figures}
            record |= {"applications": [each._asdict() for each in applications]}
            record |= {"messages": list(map(without_secrets, self.messages))}
            with storage.publish(path) as draft:
                draft.file().write_text(json.dumps(record, indent=1) + "\n")

        try:
            yield
        except BaseException as error:
            with suppress(TermsiftError):  # it must not hide the error that ended the run
                if not isinstance(error, Exception):
                    write("interrupted", None)
                else:
                    write(
                        "retry" if isinstance(error, TransientError) else "failed",
                        without_secrets(cause_of(error)),
                    )
            raise
        write("succeeded", None)
