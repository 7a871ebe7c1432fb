"""Only a command's own results are replaced unasked. Any other file may be a corpus, or another's work."""

import json
import os
import re
import zipfile
from pathlib import PurePath

import pyarrow as pa

from termsift.errors import TermsiftError
from termsift.output.atomic import is_stream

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


def check_file(output: str, command: str, overwrite: bool) -> None:
    if is_stream(output) or not os.path.exists(output):
        return
    if os.path.isdir(output):
        raise TermsiftError(f"the output {output} is a folder; name a file, or end it with / for parts")
    if not (overwrite or os.path.getsize(output) == 0 or is_result_of(command, output)):
        advice = "" if command == "pack" else ", or give --overwrite"
        raise TermsiftError(f"{output} exists and is no result of `{command}`; choose another name{advice}")


def is_result_of(command: str, path: str) -> bool:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return MEMBERS.get(command) in archive.namelist()
        with open(path, "rb") as file:
            head = file.read(1 << 20)
        if command in SIGNS and re.search(SIGNS[command], head):
            return True
        return (
            command in COLUMNS and re.fullmatch(COLUMNS[command], " ".join(_columns(path, head))) is not None
        )
    except (OSError, ValueError, TypeError, zipfile.BadZipFile, pa.ArrowException):
        return False


def _columns(path: str, head: bytes) -> list[str]:
    suffix, line = PurePath(path).suffix.lower(), head.partition(b"\n")[0]
    if suffix == ".parquet":
        from pyarrow import parquet

        return list(parquet.read_schema(path).names)
    return list(json.loads(line)) if suffix in (".jsonl", ".ndjson") else re.split("[,\t]", line.decode())
