"""Only a command's own results are replaced unasked. Any other file may be a corpus, or another's work."""

import json
import re
import zipfile
from pathlib import PurePath
from typing import IO

import pyarrow as pa

from termsift.errors import TermsiftError
from termsift.output.drawing import PLOT_SUFFIXES
from termsift.storage.disk import is_stream
from termsift.storage.storage import Storage

# The first columns of each command's rows.
COLUMNS = {
    "score": "class term rank score n11 .*",
    "trend": "term rank score direction .*",
    "context": "id class left match right",
    "report": "class term mark .*",
    "select": "term score( spelling)?",
    "reduce": "term (score( spelling)?|cluster documents .*|idf d1.*)",
    "predict": "id class rank score",
    "sweep": "model reduce measure top .*",
    "pagerank": "(node rank|topic node rank lift)( name)?",
}
# What stands near the start of the files that are not rows.
SIGNS = {
    "matrix": rb"\A(# columns count from 1|-?\d+\t\d+:)",
    "report": rb"<title>termsift report</title>",
    "--summary": rb'\A\{\s*"termsift_summary":',
}
PLOT_TITLE = rb"(<dc:title>|Title\0|/Title \()termsift %s"  # in SVG, PNG and PDF
MEMBERS = {"matrix": "label_indptr.npy", "train": "termsift_model.npy", "pack": "termsift/__init__.py"}


def check_file(output: str, command: str, storage: Storage, overwrite: bool) -> None:
    system = storage.at(output)
    if is_stream(output) or (existing := system.entry(output)) is None:
        return
    if existing.is_folder:
        raise TermsiftError(f"the output {output} is a folder; name a file, or end it with / for parts")
    with system.seeking(output).open() as file:
        is_own = _is_result_of(command, file, PurePath(output).suffix.lower())
    if command == "train":  # a model may have taken hours, and its name has no suffix to check
        if not (is_own and overwrite):
            raise TermsiftError(
                f"{output} exists; {'give --overwrite to replace it' if is_own else 'choose another name'}"
            )
    elif not (is_own or overwrite or existing.size == 0):
        named = command if command.startswith("--") else f"`{command}`"
        advice = "" if command in ("pack", "--summary") else ", or give --overwrite"
        raise TermsiftError(f"{output} exists and is no result of {named}; choose another name{advice}")


def _is_result_of(command: str, file: IO[bytes], suffix: str) -> bool:
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                return MEMBERS.get(command) in archive.namelist()
        file.seek(0)
        head = file.read(1 << 20)
        if suffix in PLOT_SUFFIXES:
            return re.search(PLOT_TITLE % command.encode(), head) is not None
        if command in SIGNS and re.search(SIGNS[command], head):
            return True
        return (
            command in COLUMNS
            and re.fullmatch(COLUMNS[command], " ".join(_columns(file, suffix, head))) is not None
        )
    except (OSError, ValueError, TypeError, zipfile.BadZipFile, pa.ArrowException):
        return False


def _columns(file: IO[bytes], suffix: str, head: bytes) -> list[str]:
    line = head.partition(b"\n")[0]
    if suffix == ".parquet":
        from pyarrow import parquet

        return list(parquet.read_schema(file).names)
    return list(json.loads(line)) if suffix in (".jsonl", ".ndjson") else re.split("[,\t]", line.decode())
