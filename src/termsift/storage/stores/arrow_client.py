"""S3, Google Cloud Storage, Azure and HDFS, through `pyarrow.fs`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

from termsift.errors import TermsiftError
from termsift.storage.file_system import Entry
from termsift.storage.stores.client import Client, Handle
from termsift.storage.stores.credentials import AZURE, GOOGLE, S3
from termsift.storage.uris import root_of, scheme_of

TAGS = ("etag", "generation")
SECONDS_TO_CONNECT, SECONDS_OF_SILENCE = 10, 30


class ArrowClient(Client):
    """For the URIs that start with `root`. `options` come from `credentials.py`."""

    def __init__(self, root: str, options: Mapping[str, Any]) -> None:
        self._root = root
        self._files, self._top = _connected(root, options)

    def entry(self, uri: str) -> Entry | None:
        info = self._files.get_file_info(self._path(uri))
        if info.type == fs.FileType.NotFound:
            return None
        # An object may have the name of a folder. Some tools mark each folder with an empty one.
        may_be_folder = self._top and info.is_file and (info.size == 0 or uri.endswith("/"))
        return (
            Entry(uri.rstrip("/"), True, None)
            if may_be_folder and self.listing(uri, False)
            else self._entry(info)
        )

    def listing(self, folder: str, recursive: bool) -> list[Entry]:
        selector = fs.FileSelector(self._path(folder), allow_not_found=True, recursive=recursive)
        entries = list(map(self._entry, self._files.get_file_info(selector)))
        folders = {entry.path for entry in entries if entry.is_folder}
        return [entry for entry in entries if not (entry.size == 0 and entry.path in folders)]

    def open(self, uri: str) -> Handle:
        file = self._files.open_input_file(self._path(uri))
        tag = [value for key, value in sorted(file.metadata().items()) if key.lower() in TAGS]
        return Handle(
            file.size(), tag or self.entry(uri), lambda start, end: file.read_at(end - start, start)
        )

    def upload(self, file: Path, uri: str) -> None:
        # In one write: Arrow completes an upload even when an interrupt closes it, and half a file would appear.
        with pa.memory_map(str(file)) as mapped:
            content = mapped.read_buffer()
            with self._files.open_output_stream(self._path(uri), compression=None) as stream:
                stream.write(content)

    def copy(self, source: str, target: str) -> None:
        self._files.copy_file(self._path(source), self._path(target))

    def delete(self, uri: str, is_folder: bool = False) -> None:
        with suppress(FileNotFoundError):
            (self._files.delete_dir if is_folder else self._files.delete_file)(self._path(uri))

    def _path(self, uri: str) -> str:
        if "//" in (path := uri.removeprefix(root_of(uri)).rstrip("/")):
            raise TermsiftError(
                f"{uri} has two slashes in a row, which termsift cannot address; use a name with one"
            )
        return self._top + path or "/"

    def _entry(self, info: fs.FileInfo) -> Entry:
        uri = self._root + info.path.removeprefix(self._top)
        if info.type == fs.FileType.Directory:
            return Entry(uri, True, None)
        return Entry(uri, False, info.size, info.mtime_ns and info.mtime_ns / 1e9)


def _connected(root: str, options: Mapping[str, Any]) -> tuple[fs.FileSystem, str]:
    """The file system, and its path for the root."""
    scheme, authority = scheme_of(root), root.partition("://")[2]
    if scheme in S3:
        os.environ.setdefault("ARROW_S3_LOG_LEVEL", "Off")  # its log goes to standard output, among the rows
        if not {"region", "endpoint_override"} & options.keys():
            options = {**options, "region": fs.resolve_s3_region(authority)}
        once = fs.AwsStandardS3RetryStrategy(max_attempts=1)  # `retried` does that
        timeouts = {"connect_timeout": SECONDS_TO_CONNECT, "request_timeout": SECONDS_OF_SILENCE}
        return fs.S3FileSystem(**options, **timeouts, retry_strategy=once), authority
    if scheme in GOOGLE:
        return fs.GcsFileSystem(**options, retry_time_limit=timedelta(seconds=1)), authority
    if scheme in AZURE:
        return fs.AzureFileSystem(**options), authority.partition("@")[0]
    return fs.HadoopFileSystem(root if authority else "default", 0, **options), ""
