"""Outputs appear whole or not at all, and never in the place of an input."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

from termsift.errors import TermsiftError, cause_of
from termsift.filesystems import INPUTS_FILE, RESULTS_MARKER, TABLE_MARKER, is_remote
from termsift.reading.files import STANDARD_INPUT
from termsift.swapping import swap

OWN_FILE = re.compile(
    rf"part-\d+\.(parquet|tsv|csv|jsonl|ndjson)|_spellings-\d+\.pq|\.DS_Store"
    rf"|{TABLE_MARKER}|{INPUTS_FILE}|{RESULTS_MARKER}"
)


def is_stream(output: str) -> bool:
    """A named pipe or a device, which is written to and never replaced."""
    is_special = os.path.exists(output) and not (os.path.isfile(output) or os.path.isdir(output))
    return is_special or output == "/dev/stdout" or output.startswith("/dev/fd/")


def check_output(output: str, inputs: Iterable[str]) -> None:
    """Called before any work, so that a long run does not end in an error that was plain at its start."""
    if is_stream(output):
        return
    target = Path(os.path.realpath(output))
    if not target.parent.is_dir():
        raise TermsiftError(f"cannot write {output}: the folder {Path(output).parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise TermsiftError(f"cannot write {output}: no permission to write in its folder")
    if (target.parent / TABLE_MARKER).exists():
        raise TermsiftError(f"the output {output} would be inside a count table; choose another place")
    if not target.exists():
        return
    status = target.stat()
    for path in filterfalse(is_remote, inputs):
        same = os.path.samestat(
            status, os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else os.stat(path)
        )
        if same or (target.is_dir() and target in Path(os.path.realpath(path)).parents):
            raise TermsiftError(
                f"the output {output} {'is' if same else 'holds'} an input; choose another name"
            )


def check_folder(output: str, overwrite: bool) -> None:
    if os.path.exists(output):
        check_replaceable(output, os.listdir(output) if os.path.isdir(output) else None, overwrite)


def check_replaceable(output: str, names: list[str] | None, overwrite: bool) -> None:
    """Only an empty folder is replaced freely, and only one that termsift wrote with `overwrite`.

    `names` are those in the folder, or None if it is a file.
    """
    if names == []:
        return
    if names is None or not {TABLE_MARKER, RESULTS_MARKER} & set(names):
        raise TermsiftError(f"{output} exists and termsift did not write it; choose another name")
    if foreign := [name for name in sorted(names) if not OWN_FILE.fullmatch(name)]:
        raise TermsiftError(
            f"{output} holds {foreign[0]}, which termsift did not write; move it or choose another name"
        )
    if not overwrite:
        raise TermsiftError(f"{output} exists; give --overwrite to replace it")


@contextmanager
def _draft(output: str) -> Iterator[tuple[Path, Path]]:
    """A hidden name beside the output, on the same file system, which is gone afterwards."""
    target = Path(os.path.realpath(output))
    draft = target.with_name(f".termsift-{os.urandom(6).hex()}")
    try:
        yield draft, target
    except OSError as error:
        raise TermsiftError(f"cannot write {output}: {cause_of(error)}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _sync(path: Path) -> None:
    with open(path, "ab") as file:
        os.fsync(file.fileno())


@contextmanager
def new_file(output: str) -> Iterator[Path]:
    if is_stream(output):
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            yield Path(folder, "draft")
            with open(Path(folder, "draft"), "rb") as whole, open(output, "ab") as stream:
                shutil.copyfileobj(whole, stream)
        return
    with _draft(output) as (draft, target):
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        _sync(draft)
        draft.replace(target)


@contextmanager
def new_folder(output: str, overwrite: bool) -> Iterator[Path]:
    with _draft(output) as (draft, target):
        draft.mkdir()
        if target.is_dir():
            shutil.copymode(target, draft)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _sync(file)
        check_folder(output, overwrite)  # something may have appeared during the run
        if overwrite and target.exists():
            swap(draft, target)
        else:
            draft.rename(target)  # fails if another run got there first
