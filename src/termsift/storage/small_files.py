"""The files that options name, such as a vocabulary or a stop list, wherever they are."""

import os
from typing import NamedTuple

from termsift.storage.listings import name_of
from termsift.storage.storage import Storage
from termsift.storage.stores.credentials import AZURE, GOOGLE, S3
from termsift.storage.uris import HDFS, is_remote, plain_path, public, scheme_of


class SmallFile(NamedTuple):
    suffix: str  # in lower case
    content: bytes


def read_small(given: str | os.PathLike[str]) -> SmallFile:
    """A folder of results with one part stands for that part."""
    storage, path = Storage.current(), plain_path(given)
    system = storage.at(path)
    if (entry := system.entry(path)) and entry.is_folder:
        parts = [each.path for each in system.files_in(path) if name_of(each).startswith("part-")]
        path = parts[0] if len(parts) == 1 else path
    return SmallFile(os.path.splitext(public(path))[1].lower(), storage.read_bytes(path))


def is_file(path: str) -> bool:
    """A pipe is one too. Only a URI of a store is looked up, since one of the web may be meant as a name."""
    if is_remote(path) and scheme_of(path) not in (*S3, *GOOGLE, *AZURE, *HDFS):
        return False
    return (entry := Storage.current().at(path).entry(path)) is not None and not entry.is_folder
