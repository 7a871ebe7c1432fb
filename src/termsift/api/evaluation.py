"""`evaluate`."""

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

from termsift.api.inheriting import INHERITED, inherit, loaded
from termsift.api.session import Session
from termsift.errors import TermsiftError, listing, needing_extra
from termsift.learning.evaluation.figures import Evaluation
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import EvaluateOptions
from termsift.output.summary import reading_notes, regrouping_notes

if TYPE_CHECKING:
    from termsift.learning.models.model import Model


@command
def evaluate(
    model: "Model | PathLike | None", inputs: object = None, **options: Unpack[EvaluateOptions]
) -> Evaluation:
    """Returns the figures of a model on labelled documents, as a dict.

    >>> pairs = [("cats", "it purrs"), ("dogs", "it barks")]
    >>> termsift.evaluate(termsift.train(pairs, quiet=True), pairs, quiet=True)["accuracy"]
    1.0

    With `predicted_field` and no model, it judges that field against the label, which serves for anyone's
    predictions and for the agreement of two columns. `by` adds the figures for each value of a field.
    """
    with needing_extra("learn", "evaluate"):
        from termsift.learning.evaluation.judging import Scorecards, judge
        from termsift.learning.evaluation.scorecard import Scorecard
        from termsift.learning.models.options import parse_cost
        from termsift.learning.models.predicting import carrying
    if (model is None) == ("predicted_field" not in options):
        raise TermsiftError("give either a model or --predicted-field")
    column = {"text_field": options["predicted_field"]} if model is None else {}
    with Session("evaluate", inputs, None, {**options, **column}) as session:
        session.refuse_clusters("evaluate", but_spark=True)
        inputs = session.with_listed(inputs)
        if model is not None:
            inherit(session, model := loaded(model), inputs, options, INHERITED)
        cards = Scorecards(
            partial(Scorecard, session["at"], parse_cost(session["cost"])), session["by_pattern"]
        )
        corpus = session.corpus(inputs, replace(carrying(session.reading, session["by"]), needs_labels=True))
        if model is not None:
            corpus = session.prepared(corpus, model.vocabulary.analyser)
        elif not corpus.reading.is_literal:
            raise TermsiftError(
                "--predicted-field is judged without the texts; leave out --dedupe and --group"
            )

        start = time.perf_counter()
        if session.is_on_spark:
            from termsift.spark_jobs import evaluate as on_spark

            audit = on_spark.judge(session.spark.run, cards, model, corpus)
        else:
            audit = judge(cards, model, corpus, session.local.workers)
        figures = cards.figures(model.classes if model else None)
        if model:
            figures["documents_per_hour"] = round(figures["documents"] * 3600 / (time.perf_counter() - start))
        session.record.figures["documents"] = figures["documents"]
        session.tell(*reading_notes(audit))
        session.tell(*(f"{number:,} {note}" for note, number in regrouping_notes(audit).items() if number))
        if cards.unlabelled:
            session.tell(f"{cards.unlabelled:,} left out for lack of a label")
        if figures["unseen_classes"]:
            session.tell(
                f"counted as missed, since the model never saw them: {listing(figures['unseen_classes'])}"
            )
        return figures
