"""`count --parts`: counts a corpus by way of tables that are kept, each with a list of its files beside it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatch
from typing import NamedTuple

from termsift.analysis import Analyser
from termsift.errors import TermsiftError, TransientError
from termsift.local.engine import LocalEngine
from termsift.reading.corpus import Corpus
from termsift.reading.files import Source
from termsift.reading.grouping import group_sources
from termsift.storage.listings import name_of
from termsift.storage.storage import Storage
from termsift.table.stored import DamagedTable, StoredTable
from termsift.table.table import Header
from termsift.table.totals import CorpusStats

INPUT_PER_KEPT_TABLE = 256 << 20


class Kept(NamedTuple):
    table: StoredTable
    files: set[str]  # a digest of each, as it was
    corpus_stats: CorpusStats

    @classmethod
    def at(cls, listing: str, storage: Storage) -> "Kept | None":
        """None if it is gone or damaged, so that its files are counted again."""
        try:
            written = json.loads(storage.read_bytes(listing))
            table = StoredTable.open(listing.removesuffix(".json"), storage)
            return cls(table, set(written["files"]), CorpusStats.from_json(written))
        except TransientError:
            raise
        except (OSError, ValueError, KeyError, TypeError, TermsiftError):
            return None


def count_keeping_parts(
    engine: LocalEngine, corpus: Corpus, analyser: Analyser, folder: str, output: str
) -> tuple[CorpusStats, int]:
    """Counts only the files that no table in `folder` holds as they now are. Gives how many those were."""
    if corpus.needs_driver or any(source.size is None for source in corpus.sources):
        raise TermsiftError(
            "--parts keeps the counts of whole files, so it takes no pipe, no objects and no --limit"
        )
    if not corpus.sources:
        return engine.count(corpus, analyser, output), 0
    settings = repr((replace(corpus.reading, skip_bad=0, shard=None, many_classes=False), analyser))
    sources = {_digest(settings, source, engine.storage): source for source in corpus.sources}
    system = engine.storage.at(folder)
    system.make_folder(folder)
    old: list[Kept] = []
    unheld = set(sources)
    listings = sorted(
        entry.path for entry in system.files_in(folder) if fnmatch(name_of(entry), "counted-*.json")
    )
    for kept in filter(None, (Kept.at(listing, engine.storage) for listing in listings)):
        if kept.files <= unheld:
            old.append(kept)
            unheld -= kept.files

    def counted(digests: Iterable[str]) -> list[Kept]:
        return _count_groups(engine, corpus, analyser, folder, {sources[each]: each for each in digests})

    fresh = counted(each for each in sources if each in unheld)
    while True:
        try:
            return _save(engine, corpus, analyser, old + fresh, output), sum(
                len(each.files) for each in fresh
            )
        except DamagedTable as damage:
            if not (damaged := [each for each in old if each.table.folder == damage.folder]):
                raise
            old.remove(damaged[0])
            fresh += counted(each for each in sources if each in damaged[0].files)


def _count_groups(
    engine: LocalEngine, corpus: Corpus, analyser: Analyser, folder: str, digests: dict[Source, str]
) -> list[Kept]:
    # Only the whole corpus shows whether there are any documents, or too many classes.
    lenient = replace(corpus, reading=replace(corpus.reading, shard="1/1", many_classes=True), shard=None)
    kept = []
    for group in group_sources(digests, INPUT_PER_KEPT_TABLE):
        files = [digests[source] for source in group]
        place = f"{folder.rstrip('/')}/counted-{hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
        engine.storage.at(place).remove(place)
        corpus_stats = engine.count(replace(lenient, sources=group), analyser, place)
        with engine.storage.publish(f"{place}.json") as draft:
            draft.file().write_text(json.dumps({"files": files, **corpus_stats.to_json()}))
        kept.append(Kept(StoredTable.open(place, engine.storage), set(files), corpus_stats))
    return kept


def _save(
    engine: LocalEngine, corpus: Corpus, analyser: Analyser, kept: list[Kept], output: str
) -> CorpusStats:
    corpus_stats = CorpusStats()
    for each in kept:
        corpus_stats.add(each.corpus_stats)
    corpus_stats.audit.check(corpus.reading)
    table = engine.merged([each.table for each in kept], [], allow_overlap=True)
    header = Header.of(analyser, corpus.reading, corpus_stats, corpus.origin)
    inputs = replace(table.header.inputs, shard=header.inputs.shard)
    engine.save(replace(table, header=replace(header, inputs=inputs)), output)
    return corpus_stats


def _digest(settings: str, source: Source, storage: Storage) -> str:
    system, labels = storage.at(source.path), (source.labels, source.folder_class)
    facts = (settings, system.identities([source.path]), labels, source.within, system.version(source.path))
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]
