"""`report`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Self, Unpack, overload

import pyarrow as pa

from termsift.api.hiding import hidden_terms
from termsift.api.session import Input, Session
from termsift.api.sources import rereadable, table_of
from termsift.api.trends import by_periods, scorer_of
from termsift.errors import TermsiftError, counted
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import ReportOptions
from termsift.output.formats import format_of, write_results
from termsift.output.messages import progress
from termsift.output.notebooks import page_as_html
from termsift.reading.corpus import Corpus
from termsift.reporting.attachments import evaluation_of, sweep_of
from termsift.reporting.common import CommonTerms
from termsift.reporting.contents import Contents, default_top, terms_of
from termsift.reporting.page import page_of
from termsift.reporting.passages import run_searches
from termsift.reporting.quoting import Quoting
from termsift.reporting.rankings import rank_classes, spellings_by_stem
from termsift.reporting.trends import MOST_TRENDS, trends_of
from termsift.scoring.options import Scoring
from termsift.scoring.trends import Trending
from termsift.storage.uris import plain_path, public, wants_parts
from termsift.table.regrouped import RegroupedTable, Renaming, underlying
from termsift.table.stored import StoredTable

LARGEST_PAGE = 9_500_000
LEAST_FOR_PASSAGES = 0.15  # of that


class Report:
    """What `report` returns. A notebook shows its page, and `giveaways` is the table of that name."""

    page: bytes
    giveaways: pa.Table

    def holding(self, page: bytes, giveaways: pa.Table) -> Self:
        self.page, self.giveaways = page, giveaways
        return self

    def _repr_html_(self) -> str:
        return page_as_html(self.page)


class SavedReport(Report, str):
    """It is also the path of its file, and serves wherever a path does."""


@overload
def report(inputs: object = None, output: None = None, **options: Unpack[ReportOptions]) -> Report: ...
@overload
def report(
    inputs: object = None, output: PathLike = ..., **options: Unpack[ReportOptions]
) -> SavedReport: ...
@command
def report(inputs: object = None, output: PathLike | None = None, **options: Unpack[ReportOptions]) -> Report:
    """Makes one HTML page of each class's terms, which works offline. With `output`, the result is also its path.

        termsift.report("examples/hobbies.jsonl", "hobbies.html", title="Hobbies")

    Given a corpus, the page quotes up to `passages` excerpts of it for a term. `evaluation` and `sweep` are
    results of the functions `evaluate` and `sweep`, or their files.
    """
    if output is not None and PurePath(output).suffix.lower() not in (".html", ".htm"):
        raise TermsiftError("name the page to write with -o, and end its name in .html")
    with Session("report", inputs, output, options) as session:
        source = session.corpus_or_table(session.with_listed(inputs))
        source = by_periods(session, source) if session.is_by_time else source
        measure = "mi" if session["measure"] == "ig" else session["measure"]
        hidden = hidden_terms(session, session.analyser_of(source))
        rest = {
            "title": str(options.get("title", _name_of(source))),
            "measure": measure,
            **_attachments(session),
        }
        giveaways = session["giveaways"] and plain_path(session["giveaways"])
        _check_outputs(session, source, giveaways)

        corpus = rereadable(session, source) if session["passages"] else None
        table = table_of(session, corpus or source)
        trend_rows: list[dict[str, Any]] = []
        class_of: Mapping[str, str] = {name: name for name in table.header.totals.classes}
        if session.is_by_time:
            trending = Trending(MOST_TRENDS, session["min_df"], session["max_df"], None, hidden)
            trend = scorer_of(session, table, trending)
            rest["trends"], trend_rows = trends_of(session.engine, table, trend, trending)
            class_of = trend.timeline.period_of
            table = RegroupedTable(table, Renaming.of(table.header, class_of))
        if rest["evaluation"] and set(table.header.totals.classes).isdisjoint(
            row[0] for row in rest["evaluation"]["classes"]
        ):
            session.tell(
                "the evaluation has none of the classes of the input; check that they belong together"
            )
        if session["passages"] and isinstance(source, Corpus) and not corpus:
            session.tell("the page has no passages, since this machine cannot read the input twice")

        top = session["top"] or default_top(len(table.header.totals.class_documents))
        asked = Scoring(measure, top, min_df=session["min_df"], max_df=session["max_df"], hide=hidden)
        classes = rank_classes(session.engine, table, asked)
        common = CommonTerms.of(session.engine, table, asked, trend_rows)
        spellings = spellings_by_stem(session.engine, table, terms_of(classes, common))
        contents = Contents(table.header, classes, common, spellings, top, rest)
        if session["top"] is None:
            contents = contents.within(LARGEST_PAGE * (1 - LEAST_FOR_PASSAGES if corpus else 1))
        passages: list[Any] = []
        if corpus:
            contents, passages = _quoted(session, corpus, contents, class_of)
        return _delivered(session, contents, passages, giveaways)


def _attachments(session: Session) -> dict[str, Any]:
    readers = {"evaluation": evaluation_of, "sweep": sweep_of}
    for name in readers:
        session.note_input(session[name])
    return {name: None if session[name] is None else read(session[name]) for name, read in readers.items()}


def _check_outputs(session: Session, source: Input, giveaways: str | None) -> None:
    session.check_file(session.output, source)
    if giveaways is not None:
        (session.check_folder if wants_parts(giveaways) else session.check_file)(giveaways, source)
        format_of(giveaways)


def _quoted(
    session: Session, corpus: Corpus, contents: Contents, class_of: Mapping[str, str]
) -> tuple[Contents, list[Any]]:
    """The contents with the phrases that their giveaways stand in, and the passages that fit beside them."""
    quoting = Quoting(contents, contents.rest["measure"], session["passages"])
    if searches := quoting.searches:
        with progress("finding passages", corpus.size, session.execution.quiet) as advance:
            run_searches(corpus, contents.header.analyser, searches, class_of, session.local.budget, advance)
    contents = replace(contents, repeated=quoting.repeated_phrases)
    room = LARGEST_PAGE - len(page_of(contents.to_json()))
    return contents, quoting.within(room if session["top"] is None else max(room, LARGEST_PAGE // 2))


def _delivered(
    session: Session, contents: Contents, passages: list[Any], giveaways_file: str | None
) -> Report:
    page, giveaways = page_of(contents.to_json() | {"passages": passages}), contents.giveaways()
    if giveaways_file is not None:
        write_results(giveaways.to_reader(), giveaways_file, session.storage, session.execution.overwrite)
        session.tell(f"wrote {giveaways_file}, with {counted(len(giveaways), 'term')}")
    if session.output is None:
        return Report().holding(page, giveaways)
    with session.storage.publish(session.output) as draft:
        draft.file().write_bytes(page)
    quoted = "; it quotes the corpus, unless --passages 0" if passages else ""
    session.tell(
        f"wrote {session.output}, {len(page) / 1e6:.1f} MB, with the top {contents.top:,} of each list{quoted}"
    )
    return SavedReport(session.output).holding(page, giveaways)


def _name_of(source: Input) -> str:
    """Never a whole path, as a page is passed on."""
    if not isinstance(source, Corpus):
        table = underlying(source)
        paths = [table.folder] if isinstance(table, StoredTable) else []
    else:
        paths = [public(each.path) for each in source.sources if each.size is not None]
    common = os.path.commonpath(list(map(os.path.abspath, paths))) if paths else ""
    return os.path.basename(common) or "Terms by class"
