"""`evaluate`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from termsift.api.inheriting import INHERITED, session_for
from termsift.api.session import Session
from termsift.config import takes_config
from termsift.errors import TermsiftError, listing, needing_extra, require_whole
from termsift.local.engine import require_local
from termsift.output.summary import reading_notes
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus
from termsift.reading.labels import FILTERED, list_in_cell
from termsift.reading.paths import text_of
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
    with needing_extra("learn", "evaluate"):
        from termsift.evaluation.judging import Scorecards, judge_scores
        from termsift.evaluation.scorecard import Scorecard
        from termsift.models.options import parse_cost
        from termsift.models.predicting import Predictor, carrying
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
    corpus = session.corpus(inputs, reading)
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
    session.tell(*reading_notes(audit))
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

    labelling = corpus.reading.labelling
    for batch in corpus.batches():
        audit.add(batch.audit)
        audit.check_records(corpus.reading)
        if len((batch := batch.only(~batch.marks(FILTERED))).label_codes):
            labels = [batch.labels[code] for code in batch.label_codes.tolist()]
            ranked = [
                labelling.in_order(text_of(list_in_cell(text)).split("\n"))
                for text in batch.fields[0].strings()
            ]
            for card, rows in cards.shares(labels, batch.fields[1] if corpus.reading.carried else None):
                judge_lists(card, [labels[row] or () for row in rows], [ranked[row] for row in rows])
    audit.check(corpus.reading)
