"""How a task's files join the `PARTS` of its job's output."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.storage.hadoop_command import Hadoop
from termsift.storage.names import PARTS
from termsift.storage.uris import is_remote, literal, plain_path


@contextmanager
def side_files(attempt: str, hadoop: Hadoop) -> Iterator[Path]:
    """On Hadoop, which keeps the files in an attempt's own folder if that attempt is the one that counts."""
    attempt = plain_path(attempt).removeprefix("file:")
    with tempfile.TemporaryDirectory(prefix="termsift-") as scratch:
        folder = Path(scratch, PARTS)
        folder.mkdir()
        yield folder
        if not any(folder.iterdir()):
            return
        if is_remote(attempt):
            hadoop.run("-put", str(folder), f"{attempt}/{PARTS}")
        else:
            shutil.copytree(folder, Path(attempt, PARTS), dirs_exist_ok=True)


@contextmanager
def delivered(place: str, hadoop: Hadoop) -> Iterator[Path]:
    """On Spark, where each file goes to the job's `place` whole. Two attempts write the same bytes."""
    # The driver made the folder. An executor that made its own would write parts that nobody collects.
    if not is_remote(place) and not os.path.isdir(f"{place}/{PARTS}"):
        raise TermsiftError(
            "an executor cannot reach the driver's temporary folder; "
            "give --temp-dir a folder that all nodes share or a URI, or write the output to a URI"
        )
    with tempfile.TemporaryDirectory(prefix="attempt-", dir=None if is_remote(place) else place) as scratch:
        yield Path(scratch)
        names = os.listdir(scratch)
        if not is_remote(place):
            for name in names:
                os.replace(f"{scratch}/{name}", f"{place}/{PARTS}/{name}")
        elif names:
            attempt = f"{place}/{os.path.basename(scratch)}"
            hadoop.run("-mkdir", "-p", f"{place}/{PARTS}")
            hadoop.run("-put", scratch, attempt)
            hadoop.run("-mv", f"{literal(attempt)}/*", f"{place}/{PARTS}", harmless="File exists")
