"""What remote file systems do alike, from flat lists of URIs."""

import os
from collections.abc import Iterator, Sequence

from termsift.errors import TermsiftError
from termsift.storage.file_system import Entry
from termsift.storage.names import PENDING, TABLE_MARKER, is_litter
from termsift.storage.uris import host_of, public, without_scheme

MOST_FOLDERS = 300  # that are searched for the signs of a lake table


def files_below(folder: str, entries: Sequence[Entry]) -> Iterator[tuple[Entry, list[str]]]:
    """`FileSystem.walk`, given all that is below the folder. The order is that of a walk on a disk."""
    top = len(without_scheme(folder).rstrip("/")) + 1
    files = [(entry, without_scheme(entry.path)[top:].split("/")) for entry in entries if not entry.is_folder]
    tables = {tuple(steps[:-1]) for _, steps in files if steps[-1] in (TABLE_MARKER, PENDING)}
    for entry, steps in sorted(files, key=lambda file: file[1]):
        in_table = any(tuple(steps[:end]) in tables for end in range(len(steps)))
        if not (in_table or any(map(is_litter, steps))):
            yield entry, steps


def name_of(entry: Entry) -> str:
    return os.path.basename(public(entry.path))


def refuse_inputs_within(output: str, inputs: Sequence[str]) -> None:
    """A URI without a host may be on any."""
    near = (path for path in inputs if len({_place(path), _place(output)} - {""}) < 2)
    if any(f"{without_scheme(path)}/".startswith(f"{without_scheme(output)}/") for path in near):
        raise TermsiftError(f"the output {output} is or holds an input; choose another name")


def _place(uri: str) -> str:
    return host_of(uri).partition(":")[2]
