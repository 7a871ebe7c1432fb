"""The names that mean something in a folder."""

import re

from termsift.errors import TermsiftError, TransientError
from termsift.storage.uris import public

STANDARD_STREAM = "-"
TABLE_MARKER = "_termsift.json"
INPUTS_FILE = "_inputs.json"
RESULTS_MARKER = "_termsift-results"
# In a folder on an object store, while its files are copied in. It names the draft that has them all.
PENDING = "_termsift-pending"
# Tasks put the files of a table or of results in this subfolder of a job's output.
PARTS = "parts"
LITTER = {"_success", "_temporary", "_logs", "__macosx", "thumbs.db", "desktop.ini"}
MARKERS = re.compile(
    r"""_(started|committed)_.* | _(spark_|common_)?metadata | _symlink_format_manifest | .*_\$folder\$
    | _.*\.termsift-[0-9a-f]{12}(\.claim)?  # a draft on a remote file system
    | counted-[0-9a-f]{16}\.json  # what `count --parts` writes beside each table""",
    re.VERBOSE,
)
OWN_FILE = re.compile(
    rf"part-\d+\.(parquet|tsv|csv|jsonl|ndjson)|_spellings-\d+\.pq|\.DS_Store"
    rf"|{TABLE_MARKER}|{INPUTS_FILE}|{RESULTS_MARKER}"
)


def is_litter(name: str) -> bool:
    """What systems and tools leave in folders. Office marks an open file with ~$."""
    return name.startswith((".", "~$")) or name.lower() in LITTER or MARKERS.fullmatch(name) is not None


def draft_name(name: str) -> str:
    """The start of the names of an output's drafts, which Hadoop, Spark and Arrow all take for hidden."""
    return f"_{re.sub(r'[^A-Za-z0-9_.-]', '_', name)[:100]}.termsift-"


def check_replaceable(output: str, names: list[str] | None, overwrite: bool) -> None:
    """Only an empty folder is replaced freely, and only one that termsift wrote with `overwrite`.

    `names` are those in the folder, or None if it is a file.
    """
    if names == []:
        return
    if names is None or not {TABLE_MARKER, RESULTS_MARKER} & set(names):
        raise TermsiftError(f"{output} exists and termsift did not write it; choose another name")
    if foreign := [name for name in sorted(names) if not OWN_FILE.fullmatch(name)]:
        raise TermsiftError(
            f"{output} holds {foreign[0]}, which termsift did not write; move it or choose another name"
        )
    if not overwrite:
        raise TermsiftError(f"{output} exists; give --overwrite to replace it")


def taken(output: str) -> TermsiftError:
    return TermsiftError(f"another job wrote {output} during this run; choose another name")


def changed(uri: str) -> TransientError:
    return TransientError(f"{public(uri)} changed while it was read; run again once it stays as it is")
