"""Results as TSV, CSV, JSON Lines or Parquet."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts, scalar, strings
from termsift.errors import TermsiftError, cause_of
from termsift.limits import usable_cores
from termsift.output.terminal import write_readable
from termsift.storage.disk import is_stream, open_stream
from termsift.storage.names import RESULTS_MARKER, STANDARD_STREAM
from termsift.storage.small_files import read_small
from termsift.storage.storage import Storage
from termsift.storage.uris import wants_parts
from termsift.threads import map_in_order

Writer = Callable[[pa.RecordBatchReader, IO[bytes]], None]

LARGE_BATCH, MOST_THREADS = 1 << 16, 8
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def _rewrite(texts: pa.Array, pattern: str, rewrite: Callable[[str], str]) -> pa.Array:
    """Only the rare values that match pass through Python."""
    matched = pc.match_substring_regex(texts, pattern)
    if not matched.true_count:
        return texts
    return pc.replace_with_mask(texts, matched, strings(map(rewrite, texts.filter(matched).to_pylist())))


def _is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


def _join(*pieces: pa.Array | str) -> pa.Array:
    columns = [scalar(piece) if isinstance(piece, str) else piece for piece in pieces]
    return pc.binary_join_element_wise(*columns, scalar(""))


def _guard(text: str) -> str:
    return text if PLAIN_NUMBER.fullmatch(text) else f"'{text}"


def _delimited_lines(columns: list[pa.Array], delimiter: str, guarded: bool) -> bytes:
    pieces: list[pa.Array | str] = []
    for column in columns:
        texts = column.cast(pa.large_string()).fill_null(scalar(""))
        if _is_text(column):
            texts = _rewrite(texts, FORMULA, _guard) if guarded else texts
            # A spreadsheet may take a semicolon or tab as the separator, and what follows as a formula.
            special = f'{delimiter}"\r\n' + (";\t" if guarded else "")
            content = Texts.from_arrow(texts).data.tobytes()
            if any(byte in content for byte in special.encode()):  # far faster than asking of each value
                texts = _rewrite(texts, f"[{special}]", lambda text: '"' + text.replace('"', '""') + '"')
        pieces += [texts, delimiter]
    return Texts.from_arrow(_join(*pieces[:-1], "\n")).data.tobytes()


def write_delimited(results: pa.RecordBatchReader, file: IO[bytes], delimiter: str, guarded: bool) -> None:
    file.write(_delimited_lines([strings([name]) for name in results.schema.names], delimiter, guarded))
    file.writelines(_spelled(results, lambda batch: _delimited_lines(batch.columns, delimiter, guarded)))


def _spelled(results: pa.RecordBatchReader, spell: Callable[[pa.RecordBatch], bytes]) -> Iterator[bytes]:
    """Spelling numbers is slow, so large batches are shared among threads. Small ones go out as they come."""
    for is_large, batches in groupby(results, lambda batch: len(batch) >= LARGE_BATCH):
        each = partial(map_in_order, workers=min(MOST_THREADS, usable_cores())) if is_large else map
        yield from each(spell, batches)


def write_json_lines(results: pa.RecordBatchReader, file: IO[bytes]) -> None:
    quote = partial(json.dumps, ensure_ascii=False)
    for batch in results:
        pieces: list[pa.Array | str] = []
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            texts = column.cast(pa.large_string())
            if _is_text(column):
                texts = _join('"', _rewrite(texts, r'["\\\x00-\x1f]', lambda text: quote(text)[1:-1]), '"')
            pieces += [f"{', ' if pieces else '{'}{quote(name)}: ", texts.fill_null(scalar("null"))]
        file.write(Texts.from_arrow(_join(*pieces, "}\n")).data.tobytes())


def write_parquet(results: pa.RecordBatchReader, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, results.schema, compression="zstd", write_page_checksum=True) as writer:
        for batch in results:
            writer.write_batch(batch)


write_tsv = partial(write_delimited, delimiter="\t", guarded=False)

WRITERS: dict[str, Writer] = {
    ".tsv": write_tsv,
    ".csv": partial(write_delimited, delimiter=",", guarded=True),
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
    ".parquet": write_parquet,
}


def format_of(output: str) -> str:
    """The suffix that picks the writer. A folder without one holds Parquet."""
    suffix = PurePath(output).suffix.lower() or (".parquet" if wants_parts(output) else "")
    if not suffix and is_stream(output):
        return ".tsv"
    if suffix not in WRITERS:
        raise TermsiftError(f"{output}: the suffix must tell the format, one of {', '.join(WRITERS)}")
    return suffix


def write_part(results: pa.RecordBatchReader, folder: Path, index: int, suffix: str) -> None:
    """Writes one part of a folder of results. The first brings the marker."""
    with open(folder / f"part-{index:05}{suffix}", "wb") as file:
        WRITERS[suffix](results, file)
    if index == 0:
        (folder / RESULTS_MARKER).touch()


def write_results(results: pa.RecordBatchReader, output: str, storage: Storage, overwrite: bool) -> None:
    if output == STANDARD_STREAM:
        print_results(results)
        return
    with storage.publish(output, overwrite) as draft:
        if wants_parts(output):
            write_part(results, draft.folder(), 0, format_of(output))
        else:
            with open(draft.file(), "wb") as file:
                WRITERS[format_of(output)](results, file)


def print_results(results: pa.RecordBatchReader) -> None:
    """Aligned on a terminal, and TSV in a pipe. Rows go out as they come."""
    if sys.stdout.isatty():
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        write_readable(results, sys.stdout)
    else:
        with open_stream(STANDARD_STREAM) as pipe:
            write_tsv(results, pipe)


def read_results(path: str | os.PathLike[str]) -> pa.Table:
    """A small file of results, such as a sweep's. With no known suffix it is TSV, as from a pipe."""
    from pyarrow import csv, json, parquet

    try:
        suffix, content = read_small(path)
        file = pa.BufferReader(content)
        if suffix == ".parquet":
            return parquet.ParquetFile(file).read()
        if suffix in (".jsonl", ".ndjson"):
            return json.read_json(file) if content else pa.table({"term": strings([])})
        return csv.read_csv(file, parse_options=csv.ParseOptions(delimiter="," if suffix == ".csv" else "\t"))
    except (OSError, pa.ArrowException) as error:
        raise TermsiftError(f"cannot read {path}: {cause_of(error)}") from None
