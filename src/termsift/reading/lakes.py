"""Delta, Hudi and Iceberg tables, whose Parquet files still hold the rows that were changed or deleted."""

import glob
import os
from collections.abc import Iterable, Iterator

from termsift.errors import TermsiftError
from termsift.filesystems import SCHEME, Files, is_remote, literal

LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
MOST_REMOTE_FOLDERS = 300  # their names go on one command line


def refuse_lake_tables(parquet_paths: Iterable[str], files: Files) -> None:
    parents = {os.path.dirname(path if is_remote(path) else os.path.abspath(path)) for path in parquet_paths}
    folders = sorted(
        {above for parent in parents for above in _up_from(parent)}, key=lambda each: each.count("/")
    )
    remote = [literal(folder) for folder in folders if is_remote(folder)][:MOST_REMOTE_FOLDERS]
    local = [glob.escape(folder) for folder in folders if not is_remote(folder)]
    for group in (local, remote):
        for path in files.matching_any([f"{folder}/{log}" for folder in group for log in LOGS]):
            log = next(log for log in LOGS if path.endswith(log.rpartition("*")[2]))
            raise TermsiftError(
                f"{path.rsplit('/', 1 + log.count('/'))[0]} is a table of {LOGS[log]}, whose files also hold deleted "
                "rows; load it with Spark or its own library and pass the DataFrame, or export it as Parquet"
            )


def _up_from(folder: str) -> Iterator[str]:
    root = match[0] if (match := SCHEME.match(folder)) else ""
    steps = folder.removeprefix(root).rstrip("/").split("/")
    return (root + "/".join(steps[:end]) for end in range(1, len(steps) + 1))
