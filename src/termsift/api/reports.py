"""`report`."""

import os
from pathlib import PurePath
from typing import Any, Unpack

from termsift.api.session import Input, Session
from termsift.api.sources import on_this_machine, rereadable
from termsift.config import takes_config
from termsift.counting.storage import StoredTable
from termsift.errors import TermsiftError, require_whole
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.output.atomic import check_output, new_file
from termsift.output.messages import progress
from termsift.reading.corpus import Corpus
from termsift.reporting.attachments import evaluation_of, sweep_of
from termsift.reporting.contents import LARGEST_PAGE, Contents, default_top, plan_searches
from termsift.reporting.page import page_of
from termsift.reporting.passages import run_searches
from termsift.reporting.rankings import rank_classes
from termsift.scoring.question import Question
from termsift.settings import Options, PathLike


@takes_config
def report(
    inputs: object,
    output: PathLike | None = None,
    *,
    top: int | None = None,
    measure: str = "chi2",
    min_df: float = 1,
    max_df: float | None = None,
    passages: int = 3,
    evaluation: Any = None,
    sweep: Any = None,
    title: str | None = None,
    **options: Unpack[Options],
) -> str:
    """Writes one HTML page of each class's terms, which works offline, and returns its path.

    Given a corpus, the page quotes up to `passages` excerpts of it for a term. `evaluation` and `sweep` are
    results of the functions `evaluate` and `sweep`, or their files.
    """
    assert Question(measure, min_df=min_df, max_df=max_df)
    require_whole("--top", 1 if top is None else top, 1)
    require_whole("--passages", passages, 0)
    if output is None or PurePath(output).suffix.lower() not in (".html", ".htm"):
        raise TermsiftError("name the page to write with -o, and end its name in .html")
    session, output = Session(inputs, options), plain_path(output)
    engine, source = LocalEngine(session.running), session.corpus_or_table(inputs)
    measure = "mi" if measure == "ig" else measure
    rest: dict[str, Any] = {
        "title": _name_of(source) if title is None else str(title),
        "measure": measure,
        "evaluation": None if evaluation is None else evaluation_of(evaluation),
        "sweep": None if sweep is None else sweep_of(sweep),
    }
    require_local([output])
    attached = [os.fspath(each) for each in (evaluation, sweep) if isinstance(each, str | os.PathLike)]
    check_output(output, attached)
    session.check_file("report", output, source)

    corpus = rereadable(source) if passages else None
    with on_this_machine(session, engine, corpus or source) as table:
        header, most = table.header, top or default_top(len(table.header.totals.class_documents))
        classes = rank_classes(engine, table, most, min_df, max_df)
    searches = plan_searches(header, classes, measure, passages) if corpus else []
    if corpus and searches:
        with progress("finding passages", corpus.size, session.running.quiet) as advance:
            run_searches(corpus, header.analyser, searches, advance)
    elif passages and isinstance(source, Corpus) and not corpus:
        session.tell("the page has no passages, since only local files and Python objects can be read twice")

    if rest["evaluation"] and not {row[0] for row in rest["evaluation"]["classes"]} & set(
        header.totals.classes
    ):
        session.tell("the evaluation has none of the classes of the input; check that they belong together")
    contents = Contents(header, classes, searches, most, rest)
    page = page_of(contents.to_json())
    while top is None and len(page) > LARGEST_PAGE and (smaller := contents.smaller()):
        page = page_of((contents := smaller).to_json())
    with new_file(output) as draft:
        draft.write_bytes(page)
    quoted = "; it quotes the corpus, unless --passages 0" if contents.quoted else ""
    session.tell(
        f"wrote {output}, {len(page) / 1e6:.1f} MB, with the top {contents.top:,} of each list{quoted}"
    )
    return output


def _name_of(source: Input) -> str:
    """Never a whole path, as a page is passed on."""
    if isinstance(source, StoredTable):
        return os.path.basename(os.path.abspath(source.folder))
    paths = [os.path.abspath(each.path) for each in source.sources if each.size is not None]
    return os.path.basename(os.path.commonpath(paths) if paths else "") or "Terms by class"
