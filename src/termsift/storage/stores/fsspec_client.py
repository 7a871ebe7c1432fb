"""The web, the Hugging Face Hub, and every other scheme that fsspec knows."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import fsspec

from termsift.storage.file_system import Entry, LocalFile
from termsift.storage.stores.client import Client, Handle

TAGS = ("ETag", "etag", "blob_id", "Last-Modified", "mtime", "modify", "created")
SECONDS_OF_SILENCE = 30


class FsspecClient(Client):
    """For the URIs that start with the root of `uri`."""

    def __init__(self, uri: str, **options: Any) -> None:
        self._files, _ = fsspec.url_to_fs(uri, use_listings_cache=False, **options)

    def entry(self, uri: str) -> Entry | None:
        try:
            return self._entry(uri, self._info(uri))
        except FileNotFoundError:
            return None

    def listing(self, folder: str, recursive: bool) -> list[Entry]:
        top, found = self._path(folder).strip("/"), {}
        with suppress(FileNotFoundError):
            found = self._files.find(self._path(folder), None if recursive else 1, withdirs=True, detail=True)
        below = {name.strip("/").removeprefix(top).lstrip("/"): info for name, info in found.items()}
        return [self._entry(f"{folder.rstrip('/')}/{name}", info) for name, info in below.items() if name]

    def open(self, uri: str) -> Handle:
        info = self._info(uri)
        return Handle(
            info["size"], [info.get(key) for key in TAGS], partial(self._files.cat_file, self._path(uri))
        )

    def upload(self, file: Path, uri: str) -> None:
        self._files.makedirs(self._path(uri).rpartition("/")[0], exist_ok=True)
        self._files.put_file(str(file), self._path(uri))

    def copy(self, source: str, target: str) -> None:
        self._files.cp_file(self._path(source), self._path(target))

    def delete(self, uri: str, is_folder: bool = False) -> None:
        with suppress(FileNotFoundError):
            self._files.rm(self._path(uri), recursive=is_folder)

    def _path(self, uri: str) -> str:
        return str(self._files._strip_protocol(uri))

    def _info(self, uri: str) -> dict[str, Any]:
        return dict(self._files.info(self._path(uri)))

    def _entry(self, uri: str, info: dict[str, Any]) -> Entry:
        is_folder = info["type"] == "directory"
        return Entry(uri.rstrip("/"), is_folder, None if is_folder else int(info["size"]))


class WebClient(FsspecClient):
    """A file whose server gives no ranges or no size is downloaded once."""

    can_list = False

    def __init__(self, uri: str) -> None:
        from aiohttp import ClientTimeout

        timeout = ClientTimeout(sock_connect=SECONDS_OF_SILENCE, sock_read=SECONDS_OF_SILENCE)
        # Sizes and ranges are those of the stored bytes, so nothing may be packed or unpacked on the way.
        session = {"trust_env": True, "timeout": timeout, "auto_decompress": False}
        super().__init__(uri, client_kwargs=session, headers={"Accept-Encoding": "identity"})
        self._copies: dict[str, LocalFile] = {}
        self._serves_ranges = False

    def listing(self, folder: str, recursive: bool) -> list[Entry]:
        return []

    def open(self, uri: str) -> Handle:
        handle = super().open(uri)
        if uri not in self._copies and (handle.size < 2 or self._has_ranges(uri, handle.size)):
            return handle
        copy = self._downloaded(uri)

        def read(start: int, end: int) -> bytes:
            with copy.open() as file:
                file.seek(start)
                return file.read(end - start)

        return Handle(copy.size, None, read)

    def upload(self, file: Path, uri: str) -> None:
        raise NotImplementedError("a web address can only be read")

    def _info(self, uri: str) -> dict[str, Any]:
        if uri in self._copies:
            return {"type": "file", "size": self._copies[uri].size}
        try:
            info = super()._info(uri)
        except FileNotFoundError as error:  # fsspec says so of any failure
            if error.__cause__ is None or getattr(error.__cause__, "status", None) in (404, 410):
                raise
            raise error.__cause__ from None
        return info if info["size"] is not None else info | {"size": self._downloaded(uri).size}

    def _has_ranges(self, uri: str, size: int) -> bool:
        if not self._serves_ranges:
            with suppress(ValueError), self._files.open(uri, size=size, cache_type="none") as file:
                file.seek(1)
                self._serves_ranges = len(file.read(1)) == 1
        return self._serves_ranges

    def _downloaded(self, uri: str) -> LocalFile:
        if uri not in self._copies:
            folder = tempfile.TemporaryDirectory(prefix="termsift-")
            self._files.get_file(uri, f"{folder.name}/copy")
            self._copies[uri] = LocalFile(f"{folder.name}/copy", folder)
        return self._copies[uri]
