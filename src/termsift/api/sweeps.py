"""`sweep`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack, get_args

import pyarrow as pa

from termsift.api.session import Session
from termsift.api.sources import read_again, rereadable
from termsift.arrays import Texts
from termsift.errors import TermsiftError, counted, needing_extra, require_choice
from termsift.learning.matrix import build_matrix
from termsift.local.engine import LocalEngine
from termsift.mapreduce.selecting import every_term
from termsift.options.choices import MeasureName, Method, ModelName
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import SweepOptions
from termsift.output import curves
from termsift.output.drawing import drawing
from termsift.output.messages import progress
from termsift.output.summary import reading_notes
from termsift.reading.corpus import Corpus
from termsift.reading.options import GROUP

# Reductions are for few features, and slow with many.
PLAIN_DEFAULTS = {"model": "multinomial-nb", "measure": "chi2,mi,df", "top": "100,300,1000,3000,10000,all"}
REDUCING_DEFAULTS = {"model": "svm", "measure": "chi2", "top": "10,30,100,300,all"}
MANY_LEAKED = 0.01


@command
def sweep(
    train: object, test: object = None, *, output: PathLike | None = None, **options: Unpack[SweepOptions]
) -> pa.Table:
    """Tries each model, reduction, measure, `top` and `share` of the training data, and returns a row for each.

    >>> pairs = [("cats", "it purrs"), ("dogs", "it barks")]
    >>> termsift.sweep(pairs, pairs, measure="chi2", top=[2, "all"], quiet=True)["features"].to_pylist()
    [2, 3]

    With `folds` in the place of `test`, it cross-validates on `train`.
    """
    with needing_extra("learn", "sweep"):
        from termsift.learning.evaluation.splits import Sample, Split, folds_of
        from termsift.learning.evaluation.sweeping import Sweep, grid
        from termsift.learning.models.options import can_learn_from
    if (test is None) == ("folds" not in options):
        raise TermsiftError("give either documents to test on or --folds")
    with Session("sweep", None, output, options) as session:
        session.refuse_clusters("sweep")
        reductions = _names("--reduce", session["reduce"], ("none", *get_args(Method)))
        defaults = PLAIN_DEFAULTS if reductions == ["none"] else REDUCING_DEFAULTS
        models = _names("--model", session["model"] or defaults["model"], get_args(ModelName))
        measures = _names("--measure", session["measure"] or defaults["measure"], get_args(MeasureName))
        tops, shares = _sizes(options.get("top", defaults["top"]), session["share"])
        common = {
            name: session[name]
            for name in ("across", "per_class", "min_df", "max_df", "shortlist", "time_limit")
        }
        if not (trials := grid(models, reductions, measures, tops, **common)):
            raise TermsiftError("Naive Bayes needs counts, which svd does not give; choose another --model")

        if session.reading.labels_by_place and test is not None:
            raise TermsiftError("one sequence cannot label two corpora; give --labels by id, with --id-field")
        corpus, held_out = session.corpus(train), [] if test is None else [session.corpus(test)]
        session.check_results(corpus, *held_out)
        metric, plot = session["metric"], session.checked_plot(corpus, *held_out)
        if (training := rereadable(session, corpus)) is None:
            raise TermsiftError("the training corpus is read twice, so it must be files or Python objects")
        if not all(can_learn_from(each, method) for each in models for method in reductions):
            session.tell("Naive Bayes is not tried with svd, which gives no counts")

        training = training.fingerprinted()
        table, corpus_stats = session.local.table_of(training, session.analyser)
        session.summarise(corpus_stats, corpus)
        everything = every_term(session.local, table, 1, None)
        trained_on = Sample(*read_again(session, training, table, everything).labelled())
        splits = [] if held_out else list(folds_of(trained_on, session["folds"], _groups_of(training)))
        for each in held_out:
            tested_on, audit = build_matrix(session.prepared(each), everything, session.local.workers)
            session.tell(*reading_notes(audit))
            splits.append(split := Split(trained_on, Sample(*tested_on.labelled())))
            if (leaked := split.leaked) >= MANY_LEAKED:
                session.tell(
                    f"{leaked:.0%} of the test documents have the very terms of a training document, "
                    "which flatters every model; --folds keeps such copies together"
                )
        silent = LocalEngine(replace(session.execution, quiet=True), session.storage)
        sweeper = Sweep(silent, table, everything, splits)
        rows = []
        with progress("sweeping", len(trials) * len(shares), session.execution.quiet) as advance:
            for part in shares:
                for row in sweeper.rows(trials, part, metric):
                    rows.append(row)
                    advance(1)
        results = session.written(pa.Table.from_pylist(rows))
        if plot is not None:
            with drawing(plot, "sweep", session.storage) as figure:
                curves.plot(figure, rows, metric)
        if sweeper.cut_short:
            session.tell(f"--time-limit ran out in {counted(sweeper.cut_short, 'stepwise selection')}")
        session.tell(curves.smallest_near_best(rows, metric))
        return results


def _groups_of(corpus: Corpus) -> Texts | None:
    """Of each document, under --group."""
    if corpus.reading.group is None:
        return None
    return Texts.join(
        batch.keys[GROUP].take(batch.starts[:-1]) for batch in corpus.batches() if batch.documents
    )


def _sizes(top: object, share: object) -> tuple[list[int | None], list[float]]:
    try:
        tops = [None if each == "all" else int(each) for each in _several(top)]
        shares = list(map(float, _several(share)))
    except ValueError as error:
        raise TermsiftError(f"--top takes whole numbers or all, and --share takes numbers: {error}") from None
    if any(each is not None and each < 1 for each in tops):
        raise TermsiftError(f"--top must be whole numbers from 1 up, or all, not {top!r}")
    if not all(0 < each <= 1 for each in shares):
        raise TermsiftError(f"--share takes shares above 0 and up to 1, not {share!r}")
    return tops, shares


def _names(flag: str, given: object, choices: Sequence[str]) -> list[str]:
    names = _several(given)
    for name in names:
        require_choice(flag, name, choices)
    return names


def _several(given: object) -> list[str]:
    items = given if isinstance(given, list | tuple) else [given]
    return list(dict.fromkeys(piece.strip() for item in items for piece in str(item).split(",")))
