"""Finds the files that the inputs name, with the format and the class that their places give them."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from termsift.errors import TermsiftError, cause_of
from termsift.reading.compression import SUFFIXES as COMPRESSIONS
from termsift.reading.files import Source
from termsift.reading.formats import FORMAT_OF_SUFFIX
from termsift.reading.labels import BadRecord, Labels, labels_of
from termsift.reading.lakes import refuse_lake_tables
from termsift.storage.file_system import Entry
from termsift.storage.names import STANDARD_STREAM, is_litter
from termsift.storage.storage import Storage

# Reading one of these as a single document would give a wrong answer in silence.
UNREAD_SUFFIXES = {
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".lz4", ".snappy", ".br", ".z"),
    *(".xlsx", ".xls", ".ods", ".docx", ".pdf", ".avro", ".orc", ".arrow", ".feather"),
}
NOTICE = re.compile(r"readme|licen[cs]e|changelog|citation", re.IGNORECASE)
MANY_DOCUMENTS = 20


def suffix_of(path: str) -> str:
    """The suffix in lower case, looking through that of a compression and the number of a rotated log."""
    stem, suffix = os.path.splitext(path.lower())
    if suffix in COMPRESSIONS:
        stem, suffix = os.path.splitext(stem)
    inner = os.path.splitext(stem)[1] if suffix[1:].isdecimal() else ""
    return inner if inner in FORMAT_OF_SUFFIX else suffix


class SourceFinder:
    """`format` overrides what suffixes say. `passed_over` collects the files of a folder that are not read."""

    def __init__(self, format: str | None, storage: Storage, label_from: str = "field") -> None:
        self.label_from = label_from
        self.format = format
        self.storage = storage
        self.passed_over: list[str] = []

    def find(self, inputs: Sequence[str]) -> list[Source]:
        try:
            named = [(labels, entry) for text in inputs for labels, entry in self._expand(text)]
            parents = {
                _parent(entry.path) for labels, entry in named if not labels and self._is_document(entry)
            }
            sources = [
                source for labels, entry in named for source in self._under(entry, labels, len(parents) > 1)
            ]
        except OSError as error:
            raise TermsiftError(f"cannot read {error.filename}: {cause_of(error)}") from None
        refuse_lake_tables(
            (each.path for each in sources if "parquet" in (each.format, suffix_of(each.path)[1:])),
            self.storage,
        )
        return self._once_each(sources)

    def _expand(self, text: str) -> list[tuple[Labels, Entry]]:
        """A path that exists wins over a glob, and both over NAME=PATH."""
        name, _, rest = text.partition("=")
        for labels, pattern in [(None, text), (_class(name), rest)]:
            if entries := self.storage.at(pattern).matching(pattern):
                if len(entries) > 1:
                    entries = self._without_strays(
                        [each for each in entries if not _in_litter(each.path, pattern)]
                    )
                return [(labels, entry) for entry in entries]
        raise TermsiftError(f"{text if '/' in name else rest or text}: no such file or folder")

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
                    f"{path}: the suffix does not tell its format; "
                    "give --format (such as jsonl, csv or lines), or NAME=PATH for one document of class NAME"
                )
            labels = _class(os.path.basename(_parent(path)))
        return [self._file(entry, labels)]

    def _in_folder(self, folder: str, labels: Labels) -> list[Source]:
        if self.storage.at(folder).is_table(folder):
            raise TermsiftError(f"{folder} is a count table, not a corpus; give it alone to `termsift score`")
        steps_to = dict(self.storage.at(folder).walk(folder))
        files = [(entry, steps_to[entry]) for entry in self._without_strays(list(steps_to))]
        if files and self.label_from in ("file", "folder"):
            return [self._file(entry, labels) for entry, _ in files]
        # A folder of nothing but documents is itself a class folder.
        if not labels and all(len(steps) == 1 and self._is_document(entry) for entry, steps in files):
            labels = _class(os.path.basename(os.path.abspath(folder)))
        sources = []
        for entry, steps in files:
            if labels or not self._is_document(entry):
                sources.append(self._file(entry, labels))
            elif len(steps) > 1:
                sources.append(self._file(entry, _class(steps[0])))
            else:
                self.passed_over.append(entry.path)
        if not sources:
            raise TermsiftError(f"{folder} holds no files to read")
        return sources

    def _without_strays(self, entries: list[Entry]) -> list[Entry]:
        """A file such as a README, beside or above files of records, is no document."""
        records = (
            [] if self.format else [entry for entry in entries if suffix_of(entry.path) in FORMAT_OF_SUFFIX]
        )
        if not records:
            return entries
        taken = {
            above
            for folder in {_parent(entry.path) for entry in records}
            for above in (folder, *map(str, PurePath(folder).parents))
        }
        others = [
            entry
            for entry in set(entries).difference(records)
            if not (entry.is_folder or _may_be_data(entry.path))
        ]
        # Unless it is one of many, or the folders beside its own hold such documents: then the records are the strays.
        kinds = {entry: (_parent(entry.path), suffix_of(entry.path)) for entry in others}
        sizes = Counter(kinds.values())
        in_classes = {(os.path.dirname(folder), suffix) for folder, suffix in sizes if folder not in taken}
        strays = {
            entry
            for entry, (folder, suffix) in kinds.items()
            if folder in taken
            and (
                NOTICE.match(os.path.basename(entry.path))
                or not (
                    sizes[folder, suffix] >= MANY_DOCUMENTS or (os.path.dirname(folder), suffix) in in_classes
                )
            )
        }
        self.passed_over += sorted(entry.path for entry in strays)
        return [entry for entry in entries if entry not in strays]

    def _is_document(self, entry: Entry) -> bool:
        return not entry.is_folder and entry.size is not None and self._format_of(entry.path) == "text"

    def _format_of(self, path: str) -> str:
        suffix = suffix_of(path)
        if not self.format and suffix in UNREAD_SUFFIXES:
            raise TermsiftError(f"{path}: termsift does not read {suffix} files; unpack or convert it")
        return self.format or FORMAT_OF_SUFFIX.get(suffix, "text")

    def _file(self, entry: Entry, labels: Labels) -> Source:
        if not labels and self.label_from == "file":
            name = os.path.basename(entry.path)
            packed = os.path.splitext(name)[1].lower() in COMPRESSIONS
            labels = _class(os.path.splitext(os.path.splitext(name)[0] if packed else name)[0])
        elif not labels and self.label_from == "folder":
            labels = _class(os.path.basename(_parent(entry.path)))
        return Source(entry.path, entry.path, self._format_of(entry.path), labels, entry.size)

    def _once_each(self, sources: list[Source]) -> list[Source]:
        """A file named twice is read once, and is in every class that it was given."""
        unique: dict[str, Source] = {}
        identities = self.storage.identities(source.path for source in sources if source.size is not None)
        for source in sources:
            key = identities.get(source.path, source.path)
            known = unique.setdefault(key, source)
            if known.labels != source.labels:
                if not (known.labels and source.labels):
                    raise TermsiftError(f"{source.name} is given both with and without NAME=; choose one")
                unique[key] = replace(known, labels=labels_of(known.labels + source.labels))
        return list(unique.values())


def _may_be_data(path: str) -> bool:
    """What is packed may be more of the corpus, and gets a message of its own."""
    return os.path.splitext(path.lower())[1] in {*COMPRESSIONS, *UNREAD_SUFFIXES} - {".pdf"}


def _in_litter(path: str, pattern: str) -> bool:
    """Whether a wildcard led through litter. What the pattern spells out is wanted."""
    return any(is_litter(step) for step in set(path.split("/")) - set(os.path.expanduser(pattern).split("/")))


def _parent(path: str) -> str:
    return os.path.dirname(os.path.abspath(path))


def _class(name: str) -> Labels:
    try:
        return labels_of(name)
    except BadRecord as error:
        raise TermsiftError(f"{error}; rename it") from None
