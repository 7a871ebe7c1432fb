"""Puts a folder in the place of another, so that a killed run leaves the old or the new."""

import ctypes
import os
import shutil
from pathlib import Path

AT_WORKING_FOLDER = -100
EXCHANGE = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS


def swap(draft: Path, target: Path) -> None:
    """Afterwards `draft` holds what `target` held."""
    if _swapped_at_once(os.fsencode(draft), os.fsencode(target)):
        return
    # File systems such as NFS need two steps. Between them, `recover` finds the old folder.
    aside = _aside(target)
    shutil.rmtree(aside, ignore_errors=True)
    target.rename(aside)
    try:
        draft.rename(target)
    finally:
        aside.rename(draft if target.exists() else target)


def recover(folder: str) -> None:
    """Puts back a folder that a killed `swap` left aside."""
    target = Path(os.path.realpath(folder))
    if target.name and not os.path.lexists(target) and os.path.isdir(_aside(target)):
        _aside(target).rename(target)


def _aside(target: Path) -> Path:
    return target.with_name(f".termsift-old-{target.name}")


def _swapped_at_once(one: bytes, other: bytes) -> bool:
    system = ctypes.CDLL(None) if os.name == "posix" else None
    if rename := getattr(system, "renameat2", None):
        return bool(rename(AT_WORKING_FOLDER, one, AT_WORKING_FOLDER, other, EXCHANGE) == 0)
    if rename := getattr(system, "renamex_np", None):
        return bool(rename(one, other, EXCHANGE) == 0)
    return False
