"""Only a command's own results are replaced unasked. Any other file may be a corpus, or another's work."""

import json
import re
import zipfile
from pathlib import PurePath

import pyarrow as pa

from termsift.errors import TermsiftError
from termsift.storage.disk import is_stream
from termsift.storage.storage import Storage

# The first columns of each command's rows.
COLUMNS = {
    "score": "class term rank score n11 .*",
    "select": "term score( spelling)?",
    "reduce": "term (score( spelling)?|cluster documents .*|idf d1.*)",
    "predict": "id class rank score",
    "sweep": "model reduce measure top .*",
    "pagerank": "node rank( name)?",
}
# What stands near the start of the files that are not rows.
SIGNS = {
    "matrix": rb"\A(# columns count from 1|-?\d+\t\d+:)",
    "report": rb"<title>termsift report</title>",
    "sweep": rb"termsift sweep",
}
MEMBERS = {"matrix": "label_indptr.npy", "train": "termsift_model.npy", "pack": "termsift/__init__.py"}


def check_file(output: str, command: str, storage: Storage, overwrite: bool) -> None:
    system = storage.at(output)
    if is_stream(output) or (existing := system.entry(output)) is None:
        return
    if existing.is_folder:
        raise TermsiftError(f"the output {output} is a folder; name a file, or end it with / for parts")
    with system.fetched(output) as path:
        is_own = _is_result_of(command, path, PurePath(output).suffix.lower())
    if command == "train":  # a model may have taken hours, and its name has no suffix to check
        if not (is_own and overwrite):
            raise TermsiftError(
                f"{output} exists; {'give --overwrite to replace it' if is_own else 'choose another name'}"
            )
    elif not (is_own or overwrite or existing.size == 0):
        advice = "" if command == "pack" else ", or give --overwrite"
        raise TermsiftError(f"{output} exists and is no result of `{command}`; choose another name{advice}")


def _is_result_of(command: str, path: str, suffix: str) -> bool:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return MEMBERS.get(command) in archive.namelist()
        with open(path, "rb") as file:
            head = file.read(1 << 20)
        if command in SIGNS and re.search(SIGNS[command], head):
            return True
        return (
            command in COLUMNS
            and re.fullmatch(COLUMNS[command], " ".join(_columns(path, suffix, head))) is not None
        )
    except (OSError, ValueError, TypeError, zipfile.BadZipFile, pa.ArrowException):
        return False


def _columns(path: str, suffix: str, head: bytes) -> list[str]:
    line = head.partition(b"\n")[0]
    if suffix == ".parquet":
        from pyarrow import parquet

        return list(parquet.read_schema(path).names)
    return list(json.loads(line)) if suffix in (".jsonl", ".ndjson") else re.split("[,\t]", line.decode())
