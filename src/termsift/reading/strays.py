"""Files such as a README, which lie beside or above files of records and are no documents."""

import os
import re
from collections import Counter
from pathlib import PurePath

from termsift.reading.compression import SUFFIXES as COMPRESSIONS
from termsift.reading.suffixes import FORMAT_OF_SUFFIX, UNREAD_SUFFIXES, suffix_of
from termsift.storage.file_system import Entry
from termsift.storage.uris import public

NOTICE = re.compile(r"readme|licen[cs]e|changelog|citation", re.IGNORECASE)
MANY_DOCUMENTS = 20


def strays_among(entries: list[Entry]) -> set[Entry]:
    if not (records := [entry for entry in entries if suffix_of(entry.path) in FORMAT_OF_SUFFIX]):
        return set()
    taken = {
        above
        for folder in {parent_of(entry.path) for entry in records}
        for above in (folder, *map(str, PurePath(folder).parents))
    }
    others = [
        entry
        for entry in set(entries).difference(records)
        if not (entry.is_folder or _may_be_data(entry.path))
    ]
    # Unless it is one of many, or the folders beside its own hold such documents: then the records are the strays.
    kinds = {entry: (parent_of(entry.path), suffix_of(entry.path)) for entry in others}
    sizes = Counter(kinds.values())
    in_classes = {(os.path.dirname(folder), suffix) for folder, suffix in sizes if folder not in taken}
    return {
        entry
        for entry, (folder, suffix) in kinds.items()
        if folder in taken
        and (
            NOTICE.match(os.path.basename(entry.path))
            or not (
                sizes[folder, suffix] >= MANY_DOCUMENTS or (os.path.dirname(folder), suffix) in in_classes
            )
        )
    }


def parent_of(path: str) -> str:
    return os.path.dirname(os.path.abspath(public(path)))


def _may_be_data(path: str) -> bool:
    """What is packed may be more of the corpus, and gets a message of its own."""
    return os.path.splitext(path.lower())[1] in {*COMPRESSIONS, *UNREAD_SUFFIXES} - {".pdf"}
