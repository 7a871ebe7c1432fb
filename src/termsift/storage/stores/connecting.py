"""Picks the client for a URI."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from termsift.errors import TermsiftError, cause_of, needing_extra
from termsift.storage.file_system import Draft, FileSystem
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.hadoop_files import HadoopFiles
from termsift.storage.stores.client import Client, retried
from termsift.storage.stores.credentials import AZURE, GOOGLE, S3
from termsift.storage.stores.store import Store
from termsift.storage.uris import WEB, root_of, scheme_of


def object_store(root: str, options: Mapping[str, Any]) -> Store:
    from termsift.storage.stores.arrow_client import ArrowClient

    try:
        client = retried("reach", root, partial(ArrowClient, root, options))
    except FileNotFoundError:
        raise TermsiftError(f"the bucket {root} does not exist") from None
    scheme = scheme_of(root)
    usual = next(schemes[0] for schemes in (S3, GOOGLE, AZURE) if scheme in schemes)
    return Store(client, usual + root.removeprefix(scheme), bucket=root)


def is_left_to_hadoop(scheme: str, hadoop: Hadoop) -> bool:
    """A site may have a file system of its own, which fsspec does not know."""
    if scheme in (*WEB, "hf"):
        return False
    with suppress(ImportError, ValueError):
        import fsspec

        fsspec.get_filesystem_class(scheme)  # raises if fsspec cannot serve the scheme
        return False
    return hadoop.is_installed


def fsspec_store(uri: str) -> Store:
    scheme = scheme_of(uri)
    with needing_extra("web", f"reading {scheme}://"):
        from termsift.storage.stores.fsspec_client import FsspecClient, WebClient

        if scheme in WEB:
            return Store(WebClient(uri), root_of(uri))
    try:
        return Store(FsspecClient(uri), root_of(uri))
    except (ImportError, ValueError, OSError) as error:
        raise TermsiftError(f"cannot reach {root_of(uri)}: {cause_of(error)}") from None


class Hdfs(Store):
    """HDFS through libhdfs. Outputs are left to the `hadoop` command's renames, which no object store has."""

    is_hadoops = True

    def __init__(self, client: Client, root: str, by_command: HadoopFiles) -> None:
        super().__init__(client, root)
        self._by_command = by_command

    def identities(self, paths: Sequence[str]) -> list[str]:
        return self._by_command.identities(paths)

    def check_output(self, output: str, inputs: Sequence[str]) -> None:
        self._by_command.check_output(output, inputs)

    def draft(self, output: str) -> Draft:
        return self._by_command.draft(output)

    def deliver(self, folder: Path, place: str) -> bool:
        return self._by_command.deliver(folder, place)


def hdfs(root: str, by_command: HadoopFiles) -> FileSystem:
    """Through libhdfs if that is installed and starts."""
    from termsift.storage.stores.arrow_client import ArrowClient

    hadoop = by_command.hadoop
    with suppress(OSError, TermsiftError):
        if "hadoop-common" not in os.environ.get("CLASSPATH", ""):  # its JVM finds Hadoop only there
            os.environ["CLASSPATH"] = hadoop.class_path()
        return Hdfs(ArrowClient(root, {"user": hadoop.user, "extra_conf": hadoop.settings}), root, by_command)
    return by_command
