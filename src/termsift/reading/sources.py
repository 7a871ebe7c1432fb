"""Finds the files that the inputs name, with the format and the class that their places give them."""

import glob
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from termsift.errors import TermsiftError, cause_of
from termsift.reading.files import COMPRESSIONS, STANDARD_INPUT, Source
from termsift.reading.labels import BadRecord, Labels, labels_of

TABLE_MARKER = "_termsift.json"
RECORD_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
# Reading one of these as a single document would give a wrong answer in silence.
UNREAD_SUFFIXES = {".csv", ".tsv", ".parquet", ".xml", ".warc", ".wet", ".zip", ".tar", ".tgz", ".xlsx"}
LITTER = {"_success", "_temporary", "_logs", "__macosx", "thumbs.db", "desktop.ini"}


def is_table(path: str) -> bool:
    return os.path.isfile(os.path.join(path, TABLE_MARKER))


def suffix_of(path: str) -> str:
    """The suffix in lower case, looking through that of a compression."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSIONS else suffix


class SourceFinder:
    """`format` overrides what suffixes say. `passed_over` collects files that lie in no class folder."""

    def __init__(self, format: str | None) -> None:
        self.format = format
        self.passed_over: list[str] = []

    def find(self, inputs: Sequence[str]) -> list[Source]:
        try:
            named = [(labels, path) for text in inputs for labels, path in _expand(text)]
            parents = {_parent(path) for labels, path in named if not labels and self._is_document(path)}
            sources = [
                source for labels, path in named for source in self._under(path, labels, len(parents) > 1)
            ]
        except OSError as error:
            raise TermsiftError(f"cannot read {error.filename}: {cause_of(error)}") from None
        return _once_each(sources)

    def _under(self, path: str, labels: Labels, in_class_folders: bool) -> list[Source]:
        if path == STANDARD_INPUT:
            return [self._piped(path, "standard input", labels)]
        if os.path.isdir(path):
            return self._in_folder(path, labels)
        if not stat.S_ISREG(os.stat(path).st_mode):
            return [self._piped(path, path, labels)]
        if not labels and self._is_document(path):
            if not (in_class_folders or self.format):
                raise TermsiftError(
                    f"{path}: the suffix does not tell its format; "
                    "give --format jsonl for records, or NAME=PATH for one document of class NAME"
                )
            labels = _class(os.path.basename(_parent(path)))
        return [self._file(path, labels)]

    def _piped(self, path: str, name: str, labels: Labels) -> Source:
        if self.format == "text" and not labels:
            raise TermsiftError(f"{name} as one document needs a class; write NAME={path}")
        return Source(path, name, self.format or "jsonl", labels)

    def _in_folder(self, folder: str, labels: Labels) -> list[Source]:
        if is_table(folder):
            raise TermsiftError(f"{folder} is a count table, not a corpus; give it alone to `termsift score`")
        files = [(path, PurePath(path).relative_to(folder).parts) for path in _walk(folder, ())]
        # A folder of nothing but documents is itself a class folder.
        if not labels and all(len(steps) == 1 and self._is_document(path) for path, steps in files):
            labels = _class(os.path.basename(os.path.abspath(folder)))
        sources = []
        for path, steps in files:
            if labels or not self._is_document(path):
                sources.append(self._file(path, labels))
            elif len(steps) > 1:
                sources.append(self._file(path, _class(steps[0])))
            else:
                self.passed_over.append(path)
        if not sources:
            raise TermsiftError(f"{folder} holds no files to read")
        return sources

    def _is_document(self, path: str) -> bool:
        return os.path.isfile(path) and self._format_of(path) == "text"

    def _format_of(self, path: str) -> str:
        suffix = suffix_of(path)
        if not self.format and suffix in UNREAD_SUFFIXES:
            raise TermsiftError(f"{path}: termsift does not read {suffix} files; convert it to JSON Lines")
        return self.format or RECORD_SUFFIXES.get(suffix, "text")

    def _file(self, path: str, labels: Labels) -> Source:
        return Source(path, path, self._format_of(path), labels, os.path.getsize(path))


def _expand(text: str) -> list[tuple[Labels, str]]:
    """A path that exists wins over a glob, and both over NAME=PATH."""
    name, _, rest = text.partition("=")
    for labels, pattern in [(None, text), (_class(name), rest)]:
        if pattern == STANDARD_INPUT or os.path.exists(pattern):
            return [(labels, pattern)]
        if paths := sorted(glob.glob(os.path.expanduser(pattern), recursive=True)):
            # `**` matches a folder and also all that is in it.
            files = [path for path in paths if not os.path.isdir(path)] if pattern.endswith("**") else paths
            return [(labels, path) for path in files if os.path.basename(path).lower() not in LITTER]
    raise TermsiftError(f"{rest or text}: no such file or folder")


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors or is_table(folder):
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name.lower() in LITTER:
            continue
        if entry.is_dir():
            yield from _walk(entry.path, (*ancestors, real))
        elif stat.S_ISREG(entry.stat().st_mode):
            yield entry.path


def _parent(path: str) -> str:
    return os.path.dirname(os.path.abspath(path))


def _class(name: str) -> Labels:
    try:
        return labels_of(name)
    except BadRecord as error:
        raise TermsiftError(f"{error}; rename it") from None


def _once_each(sources: list[Source]) -> list[Source]:
    """A file named twice is read once, and is in every class that it was given."""
    unique: dict[str, Source] = {}
    for source in sources:
        key = source.path if source.size is None else os.path.realpath(source.path)
        known = unique.setdefault(key, source)
        if known.labels != source.labels:
            if not (known.labels and source.labels):
                raise TermsiftError(f"{source.name} is given both with and without NAME=; choose one")
            unique[key] = replace(known, labels=labels_of(known.labels + source.labels))
    return list(unique.values())
