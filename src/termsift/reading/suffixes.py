"""What a file's name says of its content."""

import os
from functools import lru_cache
from typing import get_args

from termsift.options.choices import Format
from termsift.reading.compression import SUFFIXES as COMPRESSIONS
from termsift.storage.uris import public

ARCHIVE = "archive"  # the format of tar and zip files, whose members have formats of their own
# A format's name is its suffix, but for these two, which have none.
FORMAT_OF_SUFFIX = {f".{name}": name for name in get_args(Format) if name not in ("lines", "text")} | {
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".tab": "tsv",
    ".wet": "warc",
    ".tar": ARCHIVE,
    ".zip": ARCHIVE,
}
# Reading one of these as a single document would give a wrong answer in silence.
UNREAD_SUFFIXES = {
    *(".7z", ".rar", ".lz4", ".snappy", ".br", ".z", ".tbz2", ".txz"),
    *(".xls", ".xlsm", ".xlsb", ".ods", ".docx", ".pdf", ".avro", ".orc", ".arrow", ".feather"),
}


def suffix_of(path: str) -> str:
    """The suffix in lower case, looking through that of a compression and the number of a rotated log."""
    _, dot, ending = public(path).rpartition("/")[2].lstrip(".").partition(".")
    return _suffix_in(ending) if dot else ""


@lru_cache(maxsize=1 << 10)
def _suffix_in(ending: str) -> str:
    stem, suffix = os.path.splitext(f"name.{ending.lower()}")
    if suffix == ".tgz":
        return ".tar"
    if suffix in COMPRESSIONS:
        stem, suffix = os.path.splitext(stem)
    inner = os.path.splitext(stem)[1] if suffix[1:].isdecimal() else ""
    return inner if inner in FORMAT_OF_SUFFIX else suffix


def is_archive(path: str) -> bool:
    return FORMAT_OF_SUFFIX.get(suffix_of(path)) == ARCHIVE


def bare_name(path: str) -> str:
    """Without its folders, its suffix and that of a compression."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    return os.path.splitext(stem)[0] if suffix.lower() in COMPRESSIONS.keys() - {".tgz"} else stem
