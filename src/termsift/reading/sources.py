"""Finds the files that the inputs name, with the format and the class that their places give them."""

import gc
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from termsift.errors import TermsiftError, cause_of, counted, flag, listing
from termsift.reading.files import Source
from termsift.reading.labels import BadRecord, Labels, labels_of
from termsift.reading.lakes import refuse_lake_tables
from termsift.reading.options import Reading
from termsift.reading.strays import parent_of, strays_among
from termsift.reading.suffixes import (
    ARCHIVE,
    FORMAT_OF_SUFFIX,
    UNREAD_SUFFIXES,
    bare_name,
    is_archive,
    suffix_of,
)
from termsift.storage.file_system import Entry
from termsift.storage.names import STANDARD_STREAM, is_litter
from termsift.storage.storage import Storage
from termsift.storage.uris import leads_somewhere, public

PLAIN_DOCUMENT = re.compile(r"(\.(txt|text|md|eml|html?|\d+))?", re.IGNORECASE)


@contextmanager
def without_collecting() -> Iterator[None]:
    """A listing makes many objects and no garbage, and Python would go through them all again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class SourceFinder:
    """`format` overrides what suffixes say. `passed_over` collects the files of a folder that are not read."""

    def __init__(self, format: str | None, storage: Storage, label_from: str = "field") -> None:
        self.label_from = label_from
        self.format = format
        self.storage = storage
        self.passed_over: list[str] = []

    @without_collecting()
    def find(self, inputs: Sequence[str]) -> list[Source]:
        try:
            known = self.storage.entries(inputs)
            named = [
                each
                for text in inputs
                for each in ([_Named(known[text], None, "")] if text in known else self._expand(text))
            ]
            parents = {
                parent_of(entry.path) for entry, labels, _ in named if not labels and self._is_document(entry)
            }
            sources = [
                replace(source, within=within) if within else source
                for entry, labels, within in named
                for source in self._under(entry, labels, len(parents) > 1)
            ]
        except OSError as error:
            raise TermsiftError(f"cannot read {error.filename}: {cause_of(error)}") from None
        refuse_lake_tables(
            (each.path for each in sources if each.format == "parquet" or suffix_of(each.path) == ".parquet"),
            self.storage,
        )
        return self._once_each(sources)

    def _expand(self, text: str) -> list["_Named"]:
        """A path that exists wins over a glob, and both over NAME=PATH. Any may lead on into an archive."""
        name, _, rest = text.partition("=")
        # A partition that is missing, such as logs/day=*, must not be taken for a class and a glob.
        is_named = bool(rest) and not leads_somewhere(name)
        for labels, pattern in [(None, text), (_class(name), rest)] if is_named else [(None, text)]:
            for outer, within in [(pattern, ""), *_into_archive(pattern)]:
                if entries := self.storage.at(outer).matching(outer):
                    if len(entries) > 1:
                        entries = self._meant([each for each in entries if not _in_litter(each.path, outer)])
                    return [_Named(entry, labels, within) for entry in entries]
        raise TermsiftError(
            f"{public(rest if is_named and '/' not in name else text)}: no such file or folder"
        )

    def _under(self, entry: Entry, labels: Labels, in_class_folders: bool) -> list[Source]:
        path = entry.path
        if entry.is_folder:
            return self._in_folder(path, labels)
        if entry.size is not None and self.label_from in ("file", "folder"):
            return [self._file(entry, labels)]
        if entry.size is None:
            name = "standard input" if path == STANDARD_STREAM else path
            if self.format == "text" and not labels:
                raise TermsiftError(f"{name} as one document needs a class; write NAME={path}")
            return [Source(path, name, self.format or "jsonl", labels)]
        if not labels and self._is_document(entry):
            if not (in_class_folders or self.format):
                raise TermsiftError(
                    f"{public(path)}: the suffix does not tell its format; "
                    "give --format (such as jsonl, csv or lines), or NAME=PATH for one document of class NAME"
                )
            labels = _class(os.path.basename(parent_of(path)))
        return [self._file(entry, labels)]

    def _in_folder(self, folder: str, labels: Labels) -> list[Source]:
        if self.storage.at(folder).table_at(folder):
            raise TermsiftError(f"{folder} is a count table, not a corpus; give it alone to `termsift score`")
        files = dict(self.storage.at(folder).walk(folder))
        return self.among(files, folder, os.path.basename(os.path.abspath(folder)), labels)

    def among(
        self,
        files: dict[Entry, list[str]],
        folder: str,
        name: str,
        labels: Labels,
        folder_class: Labels = None,
    ) -> list[Source]:
        """Of the files in a folder or an archive, each with the names that lead to it. `name` may become a class.

        `labels` are for all files, and `folder_class` only for documents.
        """
        entries = self._meant(list(files))
        if entries and self.label_from in ("file", "folder"):
            return [self._file(entry, labels, ([name, *files[entry]])[-2]) for entry in entries]
        # A folder of nothing but documents is itself a class folder.
        if not labels and all(len(files[entry]) == 1 and self._is_document(entry) for entry in entries):
            labels = folder_class or _class(name)
        sources = []
        for entry in entries:
            path, format, steps = entry.path, self._format_of(entry.path), files[entry]
            own = folder_class or (_class(steps[0]) if len(steps) > 1 else None)
            if format == ARCHIVE:
                sources.append(Source.of(entry, format, labels, own))
            elif labels or format != "text":
                sources.append(Source.of(entry, format, labels))
            elif own:
                sources.append(Source.of(entry, format, own))
            else:
                self.passed_over.append(path)
        if not sources:
            raise TermsiftError(f"{folder} holds no files to read")
        return sources

    def _meant(self, entries: list[Entry]) -> list[Entry]:
        """Of a folder's or a glob's entries."""
        if not self.format and (strays := strays_among(entries)):
            self.passed_over += sorted(entry.path for entry in strays)
            entries = [entry for entry in entries if entry not in strays]
        archives = [entry.path for entry in entries if is_archive(entry.path) and not entry.is_folder]
        if 0 < len(archives) < len(entries):
            raise TermsiftError(
                f"{archives[0]} lies among other files, which may be its own unpacked; name either it or them"
            )
        return entries

    def _is_document(self, entry: Entry) -> bool:
        return not entry.is_folder and entry.size is not None and self._format_of(entry.path) == "text"

    def _format_of(self, path: str) -> str:
        suffix = suffix_of(path)
        if not self.format and suffix in UNREAD_SUFFIXES:
            raise TermsiftError(
                f"{public(path)}: termsift does not read {suffix} files; unpack or convert it"
            )
        format = FORMAT_OF_SUFFIX.get(suffix, "text")
        return format if format == ARCHIVE else self.format or format

    def _file(self, entry: Entry, labels: Labels, folder_name: str | None = None) -> Source:
        format = self._format_of(entry.path)
        if not labels and format != ARCHIVE and self.label_from == "file":
            labels = _class(bare_name(public(entry.path)))
        elif not labels and format != ARCHIVE and self.label_from == "folder":
            labels = _class(folder_name or os.path.basename(parent_of(entry.path)))
        return Source.of(entry, format, labels)

    def _once_each(self, sources: list[Source]) -> list[Source]:
        """A file named twice is read once, and is in every class that it was given."""
        unique: dict[tuple[str, str], Source] = {}
        identities = self.storage.identities(source.path for source in sources if source.size is not None)
        for source in sources:
            key = identities.get(source.path, source.path), source.within
            known = unique.setdefault(key, source)
            if known.labels != source.labels:
                if not (known.labels and source.labels):
                    raise TermsiftError(f"{source.name} is given both with and without NAME=; choose one")
                unique[key] = replace(known, labels=labels_of(known.labels + source.labels))
        for (identity, within), source in unique.items():
            if within and any(
                (identity, above) in unique for above in ("", *map(str, PurePosixPath(within).parents))
            ):
                raise TermsiftError(
                    f"{source.name}/{within} lies within another input; name only one of them"
                )
        return list(unique.values())


class _Named(NamedTuple):
    entry: Entry
    labels: Labels
    within: str


def _into_archive(path: str) -> Iterator[tuple[str, str]]:
    """Each way to read it as an archive and a path within that."""
    steps = path.split("/")
    for end in range(1, len(steps)):
        if is_archive(steps[end - 1]):
            yield "/".join(steps[:end]), "/".join(step for step in steps[end:] if step not in ("", "."))


def require_records(sources: Sequence[Source], reading: Reading, options: list[str]) -> None:
    """Options such as `record` show that the user expects records, and not a document to a file."""
    if not options or reading.format:
        return
    documents = [each for each in sources if each.format == "text"]
    if len(documents) < len(sources):  # the options then have files that they are meant for
        documents = [
            each for each in documents if not PLAIN_DOCUMENT.fullmatch(os.path.splitext(each.name)[1])
        ]
    if documents:
        raise TermsiftError(
            f"{documents[0].name}: the suffix does not tell its format, and {flag(options[0])} is for records; "
            "give --format (such as jsonl, csv or xml), or --format text for one document"
        )


def notes_on(sources: Sequence[Source], passed_over: list[str]) -> list[str]:
    """Says which files are not read, or may not be meant."""
    notes = []
    if passed_over:
        notes.append(
            f"passed over {counted(len(passed_over), 'file')} in no class folder: {listing(passed_over, 3)}"
        )
    documents = [source.name for source in sources if source.format == "text"]
    if 0 < len(documents) < len(sources):
        files = counted(len(documents), "file")
        notes.append(f"beside the records, {files} read as one document each: {listing(documents, 3)}")
    return notes


def _in_litter(path: str, pattern: str) -> bool:
    """Whether a wildcard led through litter. What the pattern spells out is wanted."""
    return any(is_litter(step) for step in set(path.split("/")) - set(os.path.expanduser(pattern).split("/")))


@lru_cache(maxsize=1 << 10)
def _class(name: str) -> Labels:
    try:
        return labels_of(name)
    except BadRecord as error:
        raise TermsiftError(f"{error}; rename it") from None
