"""`evaluate` and `sweep`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from termsift.api.models import INHERITED, rereadable, session_for
from termsift.api.session import Session
from termsift.config import takes_config
from termsift.errors import TermsiftError, listing, needing_extra, require_choice, require_whole
from termsift.filesystems import plain_path
from termsift.local.engine import require_local
from termsift.local.matrix import build_matrix
from termsift.local.selecting import every_term
from termsift.output.atomic import check_output, new_file
from termsift.output.formats import write_results
from termsift.output.messages import progress
from termsift.output.summary import reading_notes
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus, find_corpus, paths_or_records
from termsift.reading.labels import FILTERED
from termsift.settings import Options, PathLike

if TYPE_CHECKING:
    from termsift.evaluation.judging import Scorecards
    from termsift.models.model import Model


@takes_config
def evaluate(
    model: "Model | PathLike | None",
    inputs: object,
    *,
    predicted_field: str | None = None,
    by: str | None = None,
    by_pattern: str | None = None,
    at: int = 5,
    cost: str | Sequence[float] | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Returns the figures of a model on labelled documents.

    With `predicted_field` and no model, it judges that field against the label, which serves for anyone's
    predictions and for the agreement of two columns. `by` adds the figures for each value of a field.
    """
    with needing_extra("learn", "termsift evaluate"):
        from termsift.evaluation.judging import Scorecards, judge_scores
        from termsift.evaluation.scorecard import Scorecard
        from termsift.models.predicting import Predictor, carrying
        from termsift.models.training import parse_cost
    if (model is None) == (predicted_field is None):
        raise TermsiftError("give either a model or --predicted-field")
    require_whole("--at", at, 1)
    cards, audit = Scorecards(partial(Scorecard, at, parse_cost(cost)), by_pattern), Audit()
    loaded, session = (
        (None, Session(inputs, {**options, "text_field": predicted_field}))
        if model is None
        else session_for(model, inputs, options, INHERITED)
    )
    engine = session.local_engine("evaluate")
    reading = replace(carrying(session.reading, [] if by is None else [str(by)]), needs_labels=True)
    corpus = find_corpus(*paths_or_records(inputs), reading, engine.files)
    require_local(session.paths(corpus))

    start = time.perf_counter()
    if loaded is None:
        _judge_columns(corpus, cards, audit)
    else:
        for scored in Predictor(loaded, reading).stream(corpus, engine.workers, audit):
            for card, rows in cards.shares(scored.labels, scored.carried[0] if by is not None else None):
                judge_scores(card, loaded, scored.scores[rows], [scored.labels[row] for row in rows])
    figures = cards.figures(loaded.classes if loaded else None)
    if loaded:
        figures["documents_per_hour"] = round(figures["documents"] * 3600 / (time.perf_counter() - start))
    session.tell(*reading_notes(audit, corpus.passed_over))
    if cards.unlabelled:
        session.tell(f"{cards.unlabelled:,} left out for lack of a label")
    if figures["unseen_classes"]:
        session.tell(
            f"counted as missed, since the model never saw them: {listing(figures['unseen_classes'])}"
        )
    return figures


def _judge_columns(corpus: Corpus, cards: "Scorecards", audit: Audit) -> None:
    """The predictions are read as the text, where the items of a list are lines, and so keep their order."""
    from termsift.evaluation.judging import judge_lists

    labelling = replace(corpus.reading, where=()).labelling
    for batch in corpus.batches():
        audit.add(batch.audit)
        audit.check_records(corpus.reading)
        if len((batch := batch.only(~batch.marks(FILTERED))).label_codes):
            labels = [batch.labels[code] for code in batch.label_codes.tolist()]
            ranked = [labelling.in_order(text.split("\n")) for text in batch.fields[0].strings()]
            for card, rows in cards.shares(labels, batch.fields[1] if corpus.reading.carried else None):
                judge_lists(card, [labels[row] or () for row in rows], [ranked[row] for row in rows])
    audit.check(corpus.reading)


@takes_config
def sweep(
    train: object,
    test: object,
    *,
    model: str | Sequence[str] = "multinomial-nb",
    measure: str | Sequence[str] = "chi2,mi,df",
    top: int | str | Sequence[int | str] = "100,300,1000,3000,10000,all",
    share: float | str | Sequence[float] = 1.0,
    metric: str = "micro_f1",
    across: str = "max",
    per_class: bool = False,
    min_df: float = 1,
    max_df: float | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Tries each model, measure, `top` and `share` of the training data, and returns a row for each."""
    with needing_extra("learn", "termsift sweep"):
        import matplotlib  # noqa: F401

        from termsift.evaluation import sweeping
        from termsift.models.training import Training
    require_choice("--metric", metric, sweeping.METRICS)
    models, measures = _several(model), _several(measure)
    try:
        tops, shares = (
            [None if each == "all" else int(each) for each in _several(top)],
            list(map(float, _several(share))),
        )
    except ValueError as error:
        raise TermsiftError(f"--top takes whole numbers or all, and --share takes numbers: {error}") from None
    if not all(0 < each <= 1 for each in shares):
        raise TermsiftError(f"--share takes shares above 0 and up to 1, not {share!r}")
    checked = [
        Training(one, other, size, across, min_df, max_df, per_class and size is not None)
        for one in models
        for other in measures
        for size in tops
    ]

    session = Session(None, options)
    engine = session.local_engine("sweep")
    corpora = rereadable(session.corpus(train)), session.corpus(test)
    if corpora[0] is None:
        raise TermsiftError("the training corpus is read twice, so it must be local files or Python objects")
    output, plot = (None if path is None else plain_path(path) for path in (output, plot))
    require_local([output or "", plot or "", *session.paths(corpora[1])])
    session.check_results(output, corpora[0], corpora[1])
    if plot is not None:
        require_choice("the suffix of --plot", PurePath(plot).suffix.lower(), (".png", ".svg", ".pdf"))
        check_output(plot, session.paths(corpora[0], corpora[1]))

    table, _ = engine.table_of(corpora[0], session.analyser)
    everything = every_term(engine, table, 1, None)
    matrices = (build_matrix(corpus, everything, engine.workers)[0] for corpus in (corpora[0], corpora[1]))
    quiet_engine = type(engine)(replace(session.running, quiet=True))
    trials = sweeping.Sweep(quiet_engine, table, everything, *matrices).trials(
        replace(checked[0], per_class=False), models, measures, tops, shares, metric, per_class
    )
    with progress("sweeping", len(checked) * len(shares), session.running.quiet) as advance:
        rows = []
        for row in trials:
            rows.append(row)
            advance(1)
    results = pa.Table.from_pylist(rows)
    if output is not None:
        write_results(results.to_reader(), output, session.running.overwrite)
    if plot is not None:
        with new_file(plot) as draft:
            sweeping.plot(results, metric, draft, PurePath(plot).suffix[1:].lower())
    session.tell(sweeping.smallest_near_best(results, metric))
    return results


def _several(given: object) -> list[str]:
    items = given if isinstance(given, list | tuple) else str(given).split(",")
    return list(dict.fromkeys(str(item).strip() for item in items))
