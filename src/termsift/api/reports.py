"""`report`."""

import os
from pathlib import PurePath
from typing import Any, Unpack

from termsift.api.session import Input, Session
from termsift.api.sources import rereadable, table_of
from termsift.errors import TermsiftError
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import ReportOptions
from termsift.output.messages import progress
from termsift.reading.corpus import Corpus
from termsift.reporting.attachments import evaluation_of, sweep_of
from termsift.reporting.contents import LARGEST_PAGE, Contents, default_top, plan_searches
from termsift.reporting.page import page_of
from termsift.reporting.passages import run_searches
from termsift.reporting.rankings import rank_classes
from termsift.storage.uris import plain_path, public
from termsift.table.stored import StoredTable


@command
def report(inputs: object = None, output: PathLike | None = None, **options: Unpack[ReportOptions]) -> str:
    """Writes one HTML page of each class's terms, which works offline, and returns its path.

        termsift.report("examples/hobbies.jsonl", "hobbies.html", title="Hobbies")

    Given a corpus, the page quotes up to `passages` excerpts of it for a term. `evaluation` and `sweep` are
    results of the functions `evaluate` and `sweep`, or their files.
    """
    if output is None or PurePath(output).suffix.lower() not in (".html", ".htm"):
        raise TermsiftError("name the page to write with -o, and end its name in .html")
    output = plain_path(output)
    with Session("report", inputs, output, options) as session:
        source = session.corpus_or_table(session.with_listed(inputs))
        top, passages, evaluation, sweep = (
            session[name] for name in ("top", "passages", "evaluation", "sweep")
        )
        measure = "mi" if session["measure"] == "ig" else session["measure"]
        rest: dict[str, Any] = {
            "title": str(options.get("title", _name_of(source))),
            "measure": measure,
            "evaluation": None if evaluation is None else evaluation_of(evaluation),
            "sweep": None if sweep is None else sweep_of(sweep),
        }
        session.storage.check_output(
            output, [os.fspath(each) for each in (evaluation, sweep) if isinstance(each, str | os.PathLike)]
        )
        session.check_file(output, source)

        corpus = rereadable(session, source) if passages else None
        table = table_of(session, corpus or source)
        header, most = table.header, top or default_top(len(table.header.totals.class_documents))
        classes = rank_classes(session.engine, table, most, session["min_df"], session["max_df"])
        searches = plan_searches(header, classes, measure, passages) if corpus else []
        if corpus and searches:
            with progress("finding passages", corpus.size, session.execution.quiet) as advance:
                run_searches(corpus, header.analyser, searches, advance)
        elif passages and isinstance(source, Corpus) and not corpus:
            session.tell("the page has no passages, since this machine cannot read the input twice")

        if rest["evaluation"] and not {row[0] for row in rest["evaluation"]["classes"]} & set(
            header.totals.classes
        ):
            session.tell(
                "the evaluation has none of the classes of the input; check that they belong together"
            )
        contents = Contents(header, classes, searches, most, rest)
        page = page_of(contents.to_json())
        while top is None and len(page) > LARGEST_PAGE and (smaller := contents.smaller()):
            page = page_of((contents := smaller).to_json())
        with session.storage.publish(output) as draft:
            draft.file().write_bytes(page)
        quoted = "; it quotes the corpus, unless --passages 0" if contents.quoted else ""
        session.tell(
            f"wrote {output}, {len(page) / 1e6:.1f} MB, with the top {contents.top:,} of each list{quoted}"
        )
        return output


def _name_of(source: Input) -> str:
    """Never a whole path, as a page is passed on."""
    if isinstance(source, StoredTable):
        return os.path.basename(os.path.abspath(source.folder))
    files = source.sources if isinstance(source, Corpus) else []
    paths = [os.path.abspath(public(each.path)) for each in files if each.size is not None]
    return os.path.basename(os.path.commonpath(paths) if paths else "") or "Terms by class"
