"""How Hadoop finds input files, cuts them into splits, and reads lines from them."""

import bz2
import glob
import gzip
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from termsift.errors import TermsiftError

BLOCK = 128 << 20
SLOP = 1.1  # the last split may be this much larger than the others
UNPACKERS = {".gz": gzip.decompress, ".bz2": bz2.decompress}
HIDDEN = ("_", ".")  # the starts of the names that Hadoop passes over
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Split:
    path: str
    start: int
    length: int

    def lines(self, settings: Mapping[str, str]) -> list[bytes]:
        """A line belongs to the split in which the line before it ends."""
        delimiter = settings.get("textinputformat.record.delimiter")
        ending = re.compile(re.escape(delimiter.encode()) if delimiter else rb"\r\n|\r|\n")
        with open(self.path, "rb") as file:
            if unpack := UNPACKERS.get(os.path.splitext(self.path)[1]):
                try:
                    data = unpack(file.read())
                except (OSError, EOFError, ValueError) as error:
                    raise TermsiftError(f"{self.path} is cut off or damaged: {error}") from None
            else:
                file.seek(self.start)
                data = file.read(self.length)
                while not (last := ending.search(data, self.length)) or last.end() == len(data):
                    if not (more := file.read(1 << 20)):
                        break
                    data += more
                data = data[: last.end()] if last else data
        lines = ending.split(data if self.start else data.removeprefix(BYTE_ORDER_MARK))
        return lines[bool(self.start) : len(lines) - (not lines[-1])]


def no_such_input(pattern: str) -> TermsiftError:
    return TermsiftError(f"{pattern}: no such input (Hadoop does not see names that start with _ or .)")


def input_files(patterns: Sequence[str], settings: Mapping[str, str]) -> list[str]:
    """Names that start with _ or . are hidden, and a folder within a folder is an error."""
    recursive = settings.get("mapreduce.input.fileinputformat.input.dir.recursive") == "true"

    def visible(paths: list[str]) -> list[str]:
        return sorted(path for path in paths if not os.path.basename(path.rstrip("/")).startswith(HIDDEN))

    def inside(folder: str) -> list[str]:
        files = []
        for path in visible([os.path.join(folder, name) for name in os.listdir(folder)]):
            if os.path.isdir(path) and not recursive:
                raise TermsiftError(f"{path} is a folder within an input folder, which Hadoop refuses")
            files += inside(path) if os.path.isdir(path) else [path]
        return files

    files = []
    for pattern in map(os.path.abspath, patterns):
        if not (matches := visible([pattern] if os.path.exists(pattern) else glob.glob(pattern))):
            raise no_such_input(pattern)
        for path in matches:
            files += inside(path) if os.path.isdir(path) else [path]
    return files


def make_splits(files: Sequence[str], settings: Mapping[str, str], maps: int | None) -> list[Split]:
    """`maps` overrides the job's own wishes. Hadoop numbers the splits from the largest."""
    sizes = [os.path.getsize(path) for path in files]
    least = 1 if maps else int(settings.get("mapreduce.input.fileinputformat.split.minsize", 1))
    goal = sum(sizes) // (maps or int(settings.get("mapreduce.job.maps", 2)) or 1)
    size = max(least, 1, min(goal, BLOCK))
    splits = []
    for path, left in zip(files, sizes, strict=True):
        start = 0
        while left / size > SLOP and not path.endswith(tuple(UNPACKERS)):
            splits.append(Split(path, start, size))
            start, left = start + size, left - size
        splits.append(Split(path, start, left))
    return sorted(splits, key=lambda split: -split.length)
