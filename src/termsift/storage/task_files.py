"""How a task's files join its job's output."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from termsift.storage.hadoop_command import Hadoop
from termsift.storage.names import PARTS
from termsift.storage.uris import is_remote, plain_path

if TYPE_CHECKING:
    from termsift.storage.storage import Storage


class Delivery(NamedTuple):
    """The way to a draft's `task_place`."""

    place: str
    storage: "Storage"

    def send(self, folder: Path) -> bool:
        """Tells whether this machine reaches the place."""
        return self.storage.at(self.place).deliver(folder, self.place)


@contextmanager
def task_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="termsift-") as scratch:
        Path(scratch, PARTS).mkdir()
        yield Path(scratch, PARTS)


def keep_with_attempt(folder: Path, attempt: str, hadoop: Hadoop) -> None:
    """Hadoop moves an attempt's own folder into the job's output, if that attempt is the one that counts."""
    attempt = plain_path(attempt).removeprefix("file:")
    if is_remote(attempt):
        hadoop.run("-put", str(folder), f"{attempt}/{PARTS}")
    else:
        shutil.copytree(folder, Path(attempt, PARTS), dirs_exist_ok=True)
