"""`sweep`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Unpack

import pyarrow as pa

from termsift.api.session import Session
from termsift.api.sources import read_again, rereadable
from termsift.config import takes_config
from termsift.errors import TermsiftError, counted, needing_extra, require_choice
from termsift.filesystems import plain_path
from termsift.local.engine import LocalEngine, require_local
from termsift.local.matrix import build_matrix
from termsift.local.selecting import every_term
from termsift.output import curves
from termsift.output.atomic import new_file
from termsift.output.formats import write_results
from termsift.output.messages import progress
from termsift.output.summary import reading_notes
from termsift.settings import Options, PathLike

# Reductions are for few features, and slow with many.
PLAIN_DEFAULTS = {"model": "multinomial-nb", "measure": "chi2,mi,df", "top": "100,300,1000,3000,10000,all"}
REDUCING_DEFAULTS = {"model": "svm", "measure": "chi2", "top": "10,30,100,300,all"}


@takes_config
def sweep(
    train: object,
    test: object,
    *,
    model: str | Sequence[str] | None = None,
    reduce: str | Sequence[str] = "none",
    measure: str | Sequence[str] | None = None,
    top: int | str | Sequence[int | str] | None = None,
    share: float | str | Sequence[float] = 1.0,
    metric: str = "micro_f1",
    shortlist: int | None = None,
    time_limit: float = 60,
    across: str = "max",
    per_class: bool = False,
    min_df: float = 1,
    max_df: float | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Tries each model, reduction, measure, `top` and `share` of the training data, and returns a row for each."""
    with needing_extra("learn", "sweep"):
        import matplotlib  # noqa: F401

        from termsift.evaluation.sweeping import Sweep, grid
        from termsift.features.reducing import METHODS
        from termsift.models.options import can_learn_from
    require_choice("--metric", metric, curves.METRICS)
    for method in (reductions := _several(reduce)):
        require_choice("--reduce", method, ("none", *METHODS))
    defaults = PLAIN_DEFAULTS if reductions == ["none"] else REDUCING_DEFAULTS
    models, measures = _several(model or defaults["model"]), _several(measure or defaults["measure"])
    tops, shares = _sizes(defaults["top"] if top is None else top, share)
    limits = {"min_df": min_df, "max_df": max_df, "shortlist": shortlist, "time_limit": time_limit}
    trials = grid(models, reductions, measures, tops, across=across, per_class=per_class, **limits)
    if not trials:
        raise TermsiftError("Naive Bayes needs counts, which svd does not give; choose another --model")

    session = Session(None, options)
    engine = session.local_engine("sweep")
    training, held_out = rereadable(session.corpus(train)), session.corpus(test)
    if training is None:
        raise TermsiftError("the training corpus is read twice, so it must be local files or Python objects")
    output, plot = (None if path is None else plain_path(path) for path in (output, plot))
    require_local([output or "", plot or "", *session.paths(held_out)])
    session.check_results("sweep", output, training, held_out)
    if plot is not None:
        require_choice("the suffix of --plot", PurePath(plot).suffix.lower(), (".png", ".svg", ".pdf"))
        session.check_file("sweep", plot, training, held_out)
    if not all(can_learn_from(each, method) for each in models for method in reductions):
        session.tell("Naive Bayes is not tried with svd, which gives no counts")

    training = training.fingerprinted()
    table, audit = engine.table_of(training, session.analyser)
    everything = every_term(engine, table, 1, None)
    trained_on = read_again(training, table, everything, engine)
    tested_on, census = build_matrix(held_out, everything, engine.workers)
    audit.add(census.audit)
    session.tell(*reading_notes(audit))
    sweeper = Sweep(
        LocalEngine(replace(session.running, quiet=True)), table, everything, trained_on, tested_on
    )
    rows = []
    with progress("sweeping", len(trials) * len(shares), session.running.quiet) as advance:
        for part in shares:
            for row in sweeper.rows(trials, part, metric):
                rows.append(row)
                advance(1)
    results = pa.Table.from_pylist(rows)
    if output is not None:
        write_results(results.to_reader(), output, session.running.overwrite)
    if plot is not None:
        with new_file(plot) as draft:
            curves.plot(rows, metric, draft, PurePath(plot).suffix[1:].lower())
    if sweeper.cut_short:
        session.tell(f"--time-limit ran out in {counted(sweeper.cut_short, 'stepwise selection')}")
    session.tell(curves.smallest_near_best(rows, metric))
    return results


def _sizes(top: object, share: object) -> tuple[list[int | None], list[float]]:
    try:
        tops = [None if each == "all" else int(each) for each in _several(top)]
        shares = list(map(float, _several(share)))
    except ValueError as error:
        raise TermsiftError(f"--top takes whole numbers or all, and --share takes numbers: {error}") from None
    if not all(0 < each <= 1 for each in shares):
        raise TermsiftError(f"--share takes shares above 0 and up to 1, not {share!r}")
    return tops, shares


def _several(given: object) -> list[str]:
    items = given if isinstance(given, list | tuple) else [given]
    return list(dict.fromkeys(piece.strip() for item in items for piece in str(item).split(",")))
