"""A bucket or a host as a file system."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from termsift.errors import TermsiftError, TransientError
from termsift.storage import globs
from termsift.storage.file_system import Draft, Entry, FileSystem
from termsift.storage.listings import MOST_FOLDERS, files_below, name_of, refuse_inputs_within
from termsift.storage.names import OWN_FILE, PENDING, TABLE_MARKER
from termsift.storage.stores.ahead import FilesAhead
from termsift.storage.stores.client import Client, retried
from termsift.storage.stores.draft import StoreDraft
from termsift.storage.stores.remote_file import RemoteFile
from termsift.storage.stores.requests import REQUESTS_AT_ONCE, Requests
from termsift.storage.uris import root_of, without_scheme
from termsift.threads import Background, map_together

MANY_FILES = 20  # of one folder: a listing then takes fewer requests than asking for each
LOOK = 1 << 20


class Store(FileSystem):
    """`name` is the same however the root is spelled. `bucket` is the root, where it is one."""

    def __init__(self, client: Client, name: str, bucket: str | None = None) -> None:
        self._client, self._name, self._bucket, self._requests = client, name, bucket, Requests(client)
        self._background = Background(REQUESTS_AT_ONCE)
        self._ahead = FilesAhead(self._whole, self._background)
        self._outputs: dict[str, StoreDraft] = {}

    def matching(self, pattern: str) -> list[Entry]:
        if entry := self.entry(pattern):
            return [entry]
        found = {each: self._globbed(each) for each in globs.alternatives(pattern)}
        if not any(found.values()):
            self._require_bucket()
        elif missing := [each for each, own in found.items() if not (own or globs.WILDCARD.search(each))]:
            raise TermsiftError(f"{missing[0]}: no such file or folder")
        return sorted(set(chain.from_iterable(found.values())), key=lambda entry: entry[:2])

    def within(self, folders: Sequence[str], patterns: Sequence[str]) -> list[str]:
        def found(pattern: str) -> list[Entry]:
            try:
                return self._globbed(pattern)
            except TransientError:
                raise
            except TermsiftError:  # rights often end below the top of a bucket
                return []

        wanted = [f"{folder}/{each}" for folder in folders[:MOST_FOLDERS] for each in patterns]
        lists = map_together(found, wanted if self._client.can_list else [], REQUESTS_AT_ONCE)
        return [entry.path for entry in chain.from_iterable(lists)]

    def entry(self, path: str) -> Entry | None:
        return self._requests.entry(path)

    def entries(self, paths: Sequence[str]) -> dict[str, Entry]:
        by_folder = defaultdict(list)
        for path in paths:
            by_folder[os.path.dirname(path)].append(path)
        crowded = [folder for folder, own in by_folder.items() if len(own) > MANY_FILES]
        found = {}
        with suppress(TermsiftError):  # a bucket may let its files be read and not listed
            found = {entry.path: entry for entry in self._requests.listings(crowded, False)}
        others = [path for path in paths if path not in found]
        found |= {entry.path: entry for entry in map_together(self.entry, others, REQUESTS_AT_ONCE) if entry}
        return {path: found[path] for path in paths if path in found}

    def names_in(self, path: str) -> list[str] | None:
        if (entry := self.entry(path)) and not entry.is_folder:
            return None
        names = list(map(name_of, self._requests.listings([path], False)))
        is_unfinished = PENDING in names and all(
            name == PENDING or OWN_FILE.fullmatch(name) for name in names
        )
        return [] if is_unfinished else names

    def files_in(self, folder: str) -> list[Entry]:
        return [entry for entry in self._requests.listings([folder], False) if not entry.is_folder]

    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        return files_below(folder, self._requests.listings([folder], True))

    def table_at(self, folder: str) -> str | None:
        """While a table is copied into place, its draft has it whole."""
        if not self._client.can_list or not ((entry := self.entry(folder)) and entry.is_folder):
            return None
        folder = folder.rstrip("/")
        if self.entry(f"{folder}/{PENDING}"):
            with self.reading(f"{folder}/{PENDING}") as file:
                folder = f"{os.path.dirname(folder)}/{file.read().decode()}"
        return folder if self.entry(f"{folder}/{TABLE_MARKER}") else None

    def identities(self, paths: Sequence[str]) -> list[str]:
        return [self._name + path.removeprefix(root_of(path)).rstrip("/") for path in paths]

    def version(self, path: str) -> object:
        return retried("read", path, partial(self._client.open, path))[:2]

    def expect(self, files: Sequence[Entry]) -> None:
        self._ahead.expect(files)

    def reading(self, path: str) -> IO[bytes]:
        """Of a file that was not expected, perhaps only the start is wanted."""
        if ahead := self._ahead.take(path):
            return ahead
        file = self.seeking(path)
        return file.open([(0, LOOK)], later=[(LOOK, file.size)])

    def seeking(self, path: str) -> RemoteFile:
        return RemoteFile(self._client, path, self._background)

    def remove(self, folder: str) -> None:
        with suppress(TermsiftError):
            self._requests.delete([folder], is_folder=True)

    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        if without_scheme(output) == "/":
            raise TermsiftError(f"{output} is a whole bucket or host; name a file or a folder in it")
        refuse_inputs_within(output, inputs)
        if output not in self._outputs:
            self._require_bucket()
            self._outputs[output] = StoreDraft(self._requests, output)
            self._outputs[output].require_writable()

    def draft(self, output: str) -> Draft:
        """One that was made when the output was checked knows whether another job has written it since."""
        return self._outputs.pop(output, None) or StoreDraft(self._requests, output)

    def deliver(self, folder: Path, place: str) -> bool:
        self._requests.upload_folder(folder, place)
        return True

    def _whole(self, path: str) -> IO[bytes]:
        file = self.seeking(path)
        return file.open([(0, file.size)])

    def _globbed(self, pattern: str) -> list[Entry]:
        if globs.WILDCARD.search(pattern):
            return globs.matches(pattern, self._requests.listings)
        return list(filter(None, [self.entry(pattern)]))

    def _require_bucket(self) -> None:
        is_missing = False
        with suppress(TermsiftError):  # asking takes a right of its own
            is_missing = self._bucket is not None and self.entry(self._bucket) is None
        if is_missing:
            raise TermsiftError(f"the bucket {self._bucket} does not exist")
