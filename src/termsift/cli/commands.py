"""What each command does with the library's answer."""

import sys
from typing import Any

import pyarrow as pa

from termsift.api.terms import count, stream_scores
from termsift.output.formats import write_results, write_tsv
from termsift.output.terminal import write_readable

__all__ = ["count", "score"]


def score(inputs: list[str], output: str | None = None, **options: Any) -> None:
    _deliver(stream_scores(inputs, output, options), output)


def _deliver(results: pa.RecordBatchReader, output: str | None) -> None:
    if output is not None:
        write_results(results, output)
    elif sys.stdout.isatty():
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        write_readable(results, sys.stdout)
    else:
        # Buffered whatever PYTHONUNBUFFERED says: an unbuffered write may take only part of its bytes.
        with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
            write_tsv(results, pipe)
