"""Chooses a vocabulary from a table, a part at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Texts
from termsift.counting.counts import Counts
from termsift.counting.table import Table
from termsift.local.engine import LocalEngine
from termsift.scoring.question import frequency_range
from termsift.scoring.results import Results
from termsift.scoring.selection import Selection, TermScorer, best_of, in_turns
from termsift.vocabulary import Vocabulary


def ranked_terms(engine: LocalEngine, table: Table, selection: Selection) -> pa.Table:
    """Each class's own best terms."""
    results = Results(table.header.totals, selection.question, table.header.analyser)
    return results.reader(engine.ranked_pairs(table, selection.question)).read_all()


def select_terms(engine: LocalEngine, table: Table, selection: Selection) -> pa.Table:
    if selection.across == "round-robin" and selection.top:
        return in_turns(ranked_terms(engine, table, selection), selection.top)
    scorer = TermScorer(table.header.totals, selection)
    return best_of(
        engine.each_part("scoring", table, lambda _, counts: scorer.best_terms(counts)), selection.top
    )


def every_term(engine: LocalEngine, table: Table, min_df: float, max_df: float | None) -> Vocabulary:
    least, most = frequency_range(min_df, max_df, table.header.totals.documents)

    def kept(_: int, counts: Counts) -> pa.Array:
        frequency = counts.corpus[:, 0]
        terms = counts.terms.take(np.flatnonzero((frequency >= least) & (frequency <= most))).to_arrow()
        return terms.take(pc.sort_indices(terms))

    return Vocabulary(
        Texts.from_arrow(pa.concat_arrays(engine.each_part("listing terms", table, kept))),
        table.header.analyser,
    )
