"""Adds and subtracts stored tables, and counts a corpus by way of tables that are kept."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from termsift.analysis import Analyser
from termsift.counting.arithmetic import merged_header, split_counts, subtract
from termsift.counting.counts import Counts
from termsift.counting.storage import StoredTable
from termsift.counting.table import Header, Table
from termsift.counting.totals import Census
from termsift.errors import TermsiftError
from termsift.local.engine import LocalEngine, require_local
from termsift.local.partials import Partials, parts_for
from termsift.local.workers import map_together
from termsift.output.atomic import new_file
from termsift.reading.audit import Audit, Problem
from termsift.reading.corpus import Corpus
from termsift.reading.files import Source
from termsift.reading.grouping import group_sources

INPUT_PER_KEPT_TABLE = 256 << 20


def merged(engine: LocalEngine, plus: Sequence[StoredTable], minus: Sequence[StoredTable]) -> Table:
    header = merged_header(plus, minus)
    parts = parts_for(header.totals.tokens)
    classes = sorted({name for table in plus for name in table.layout.header.totals.classes})
    added, removed = (_rebucketed(engine, tables, parts) for tables in (plus, minus))

    def part(index: int) -> Counts:
        counts = added.part(index, parts, classes)
        return subtract(counts, removed.part(index, parts, classes), header.totals) if minus else counts

    return Table(header, [partial(part, index) for index in range(parts)])


def _rebucketed(engine: LocalEngine, tables: Sequence[StoredTable], parts: int) -> Partials:
    """A part that lies within one of the result's is read when it is needed. A coarser one is cut up first."""
    partials = Partials(engine.running.temp_dir, engine.memory // engine.workers)
    coarse = []
    for table in tables:
        for index in range(table.layout.parts):
            if table.layout.parts >= parts:
                partials.add_later(partial(table.part, index), index, table.layout.parts)
            else:
                coarse.append(partial(table.part, index))

    def cut(number: int) -> None:
        for bucket, counts in split_counts(coarse[number](), parts).items():
            partials.add(counts, bucket, parts, spill=True)

    map_together(cut, range(len(coarse)), engine.workers)
    return partials


def count_keeping_parts(
    engine: LocalEngine, corpus: Corpus, analyser: Analyser, folder: Path, output: str
) -> tuple[Census, int]:
    """Counts only the files that no table in `folder` holds as they now are. Gives how many those were.

    Beside each kept table lies a list of its files, which is written after it.
    """
    reading = corpus.reading
    if corpus.needs_driver or any(source.size is None for source in corpus.sources):
        raise TermsiftError(
            "--parts keeps the counts of whole files, so it takes no pipe, no objects and no --limit"
        )
    require_local([output, *(source.path for source in corpus.sources)])
    settings = repr((replace(reading, skip_bad=0, shard=None, many_classes=False), analyser))
    waiting = {_digest(settings, source): source for source in corpus.sources}
    folder.mkdir(parents=True, exist_ok=True)
    lists = []
    for path in sorted(folder.glob("counted-*.json")):
        if waiting.keys() >= (files := set(json.loads(path.read_text())["files"])):
            lists.append(path)
            waiting = {digest: source for digest, source in waiting.items() if digest not in files}

    # Only the whole corpus shows whether there are any documents, or too many classes.
    lenient = replace(reading, shard="1/1", many_classes=True)
    writer = LocalEngine(replace(engine.running, overwrite=True))
    digest_of = {source: digest for digest, source in waiting.items()}
    for group in group_sources(waiting.values(), INPUT_PER_KEPT_TABLE):
        digests = [digest_of[source] for source in group]
        name = f"counted-{hashlib.sha256(repr(digests).encode()).hexdigest()[:16]}"
        census = writer.count(replace(corpus, reading=lenient, sources=group), analyser, str(folder / name))
        lists.append(folder / f"{name}.json")
        with new_file(str(lists[-1])) as draft:
            draft.write_text(json.dumps({"files": digests, "skipped": census.audit.problems}))
    if not lists:
        return engine.count(corpus, analyser, output), 0

    table = merged(engine, [StoredTable.open(str(path.with_suffix("")), engine.files) for path in lists], [])
    skipped = sorted(
        Problem(*problem) for path in lists for problem in json.loads(path.read_text())["skipped"]
    )
    census = Census(table.header.totals, Audit(table.header.totals.bad, skipped))
    census.audit.check(reading)
    engine.save(replace(table, header=Header.of(analyser, reading, census.totals, corpus.digests)), output)
    return census, len(waiting)


def _digest(settings: str, source: Source) -> str:
    status = os.stat(source.path)
    facts = (settings, os.path.realpath(source.path), source.labels, status.st_size, status.st_mtime_ns)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]
