"""--summary: what a run did and how it ended, for a scheduler to read."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from termsift.errors import TermsiftError, TransientError, cause_of, without_secrets
from termsift.output.replacing import check_file
from termsift.reading.files import Source
from termsift.storage.storage import Storage
from termsift.storage.uris import absolute
from termsift.table.totals import Totals

FORMAT_VERSION = 1


class RunRecord:
    def __init__(self, command: str, output: str | None) -> None:
        self.messages: list[str] = []
        self.figures: dict[str, Any] = {}
        self._output = output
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
        """It replaces no other file, even under --overwrite, since it is also written when the run is refused."""
        if self._output and f"{absolute(path)}/".startswith(absolute(self._output).rstrip("/") + "/"):
            raise TermsiftError(f"--summary {path} is the output or lies within it; choose another name")
        storage.check_output(path)
        check_file(path, "--summary", storage, overwrite=False)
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
            if isinstance(error, TermsiftError):
                error.is_recorded = True
            raise
        write("succeeded", None)


def record_refusal(error: TermsiftError, command: str, options: Mapping[str, Any]) -> None:
    """For an error that came before the run had a record, so that no earlier one is taken for this run's."""
    with (
        suppress(TermsiftError),
        RunRecord(command, options.get("output")).written_to(options["summary"], Storage(), []),
    ):
        raise error
