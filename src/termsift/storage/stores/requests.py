"""A client's requests, each tried again if it fails, and many side by side."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from termsift.storage.file_system import Entry
from termsift.storage.stores.client import Client, retried
from termsift.threads import map_together

REQUESTS_AT_ONCE = 24


class Requests:
    def __init__(self, client: Client) -> None:
        self._client = client

    def entry(self, uri: str) -> Entry | None:
        try:
            return retried("read", uri, partial(self._client.entry, uri))
        except FileNotFoundError:
            return None

    def listings(self, folders: Sequence[str], recursive: bool) -> list[Entry]:
        def listing(folder: str) -> list[Entry]:
            try:
                return retried("list", folder, partial(self._client.listing, folder, recursive))
            except FileNotFoundError:
                return []

        return list(chain.from_iterable(map_together(listing, folders, REQUESTS_AT_ONCE)))

    def upload(self, file: Path, uri: str) -> None:
        retried("write", uri, partial(self._client.upload, file, uri))

    def write(self, uri: str, content: bytes) -> None:
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            Path(folder, "content").write_bytes(content)
            self.upload(Path(folder, "content"), uri)

    def upload_folder(self, folder: Path, uri: str) -> None:
        """Links are followed."""
        names = [Path(top, name) for top, _, files in os.walk(folder, followlinks=True) for name in files]
        map_together(
            lambda file: self.upload(file, f"{uri}/{file.relative_to(folder).as_posix()}"),
            names,
            REQUESTS_AT_ONCE,
        )

    def copy(self, names: Sequence[str], source: str, target: str) -> None:
        def copy_one(name: str) -> None:
            retried(
                "write",
                f"{target}/{name}",
                partial(self._client.copy, f"{source}/{name}", f"{target}/{name}"),
            )

        map_together(copy_one, names, REQUESTS_AT_ONCE)

    def delete(self, uris: Sequence[str], is_folder: bool = False) -> None:
        def delete_one(uri: str) -> None:
            with suppress(FileNotFoundError):
                retried("delete", uri, partial(self._client.delete, uri, is_folder))

        map_together(delete_one, uris, REQUESTS_AT_ONCE)
