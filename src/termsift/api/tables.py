"""`count`, `merge` and `open`."""

import os
from collections.abc import Iterable
from typing import Unpack

from termsift.api.count_table import CountTable, CountTableInMemory, CountTableOnDisk, stored_table
from termsift.api.counted import regrouped
from termsift.api.session import Session
from termsift.api.sources import table_of
from termsift.errors import TermsiftError
from termsift.mapreduce.selecting import loaded
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import CountOptions, MergeOptions
from termsift.options.spelling import calling
from termsift.output.summary import describe
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path
from termsift.table.stored import StoredTable
from termsift.table.table import Table

Tables = CountTable | PathLike | Iterable[CountTable | PathLike]


@command
def count(
    inputs: object = None, output: PathLike | None = None, **options: Unpack[CountOptions]
) -> CountTable:
    """Counts a corpus once, into a table that can be scored many times.

    >>> termsift.count([("cats", "it purrs"), ("dogs", "it barks")], stem="english", quiet=True)
    <CountTable in memory: 2 documents; classes 'cats', 'dogs'>

    `inputs` is a path, a glob or `NAME=PATH`, or a list of those; (label, text) pairs; or a pandas, Polars,
    Arrow or Spark table. With `output` the table is written to that folder, and the result also serves as its path.
    """
    with Session("count", inputs, output, options) as session:
        corpus = session.corpus(session.with_listed(inputs)).fingerprinted()
        session.check_folder(session.output, corpus)
        if session.output is None:
            if "parts" in options:
                raise TermsiftError("--parts is for a table on disk; name one with -o")
            return CountTableInMemory(loaded(session.engine, table_of(session, corpus)))
        if parts := options.get("parts"):
            from termsift.local.resuming import count_keeping_parts

            session.refuse_clusters("--parts")
            if not corpus.reading.is_literal:
                raise TermsiftError("--parts counts files apart, and --dedupe and --group need them together")
            corpus_stats, fresh = count_keeping_parts(
                session.local, corpus, session.analyser, plain_path(parts), session.output
            )
            others = f"; the others were in {parts}" if fresh < len(corpus.sources) else ""
            session.tell(f"counted {fresh:,} of {len(corpus.sources):,} files{others}")
        else:
            corpus_stats = session.engine.count(
                session.prepared(corpus, whole_groups=False), session.analyser, session.output
            )
        session.summarise(corpus_stats, corpus)
        return CountTableOnDisk(session.output)


@command
def merge(
    tables: Tables | None = None, output: PathLike | None = None, **options: Unpack[MergeOptions]
) -> CountTable:
    """Adds up count tables, less those in `minus`. The result and `output` are as for `count`.

    >>> cats, dogs = (termsift.count([pair], quiet=True) for pair in [("cats", "it purrs"), ("dogs", "it barks")])
    >>> termsift.merge([cats, dogs], quiet=True).classes
    {'cats': 1, 'dogs': 1}

    It refuses tables that seem to hold the same documents, unless `allow_overlap`.
    """
    from termsift.table.headers import merge_notes

    with Session("merge", None, output, options) as session:
        plus, minus = tables_to_merge(session, tables)
        session.check_folder(session.output, *plus, *minus)
        table = session.engine.merged(plus, minus, options.get("allow_overlap", False))
        table = regrouped(session, table)
        session.record.note_totals(table.header.totals)
        if session.output is None:
            in_memory = loaded(session.engine, table)
            session.tell(*merge_notes(plus))
            return CountTableInMemory(in_memory)
        session.engine.save(table, session.output)
        session.tell(
            *merge_notes(plus), describe(table.header.totals, table.header.analyser, table.header.counted)
        )
        return CountTableOnDisk(session.output)


def open(path: PathLike) -> CountTable:
    """The count table in a folder that `count`, `merge` or `CountTable.save` wrote. It stays on disk.

    termsift.open("hobbies").score(top=5)
    """
    with calling("open", [path]):
        return CountTableOnDisk(stored_table(plain_path(path), Storage()).folder)


def tables_to_merge(session: Session, tables: Tables | None) -> tuple[list[Table], list[Table]]:
    """Those to add, and those to subtract."""
    plus, minus = (
        _opened(given, session.storage) for given in (session.with_listed(tables), session["minus"] or ())
    )
    if not plus:
        raise TermsiftError("name at least one table to merge")
    if not all(isinstance(table, StoredTable) for table in (*plus, *minus)):
        session.refuse_clusters("merging tables in memory")
    return plus, minus


def _opened(given: Tables, storage: Storage) -> list[Table]:
    tables: list[Table] = []
    for each in [given] if isinstance(given, CountTable | str | os.PathLike) else given:
        if isinstance(each, CountTable):
            tables.append(each.contents())
        else:
            pattern = plain_path(each)
            paths = [entry.path for entry in storage.at(pattern).matching(pattern)] or [pattern]
            tables += [stored_table(path, storage) for path in paths]
    return tables
