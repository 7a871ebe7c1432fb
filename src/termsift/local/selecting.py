"""Chooses a vocabulary from a table and looks up its counts, a part at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, Texts
from termsift.counting.counts import Counts
from termsift.counting.spellings import commonest, join_spellings
from termsift.counting.table import Table
from termsift.errors import TermsiftError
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

    return nonempty(pa.concat_arrays(engine.each_part("listing terms", table, kept)), table)


def chosen_terms(engine: LocalEngine, table: Table, selection: Selection, every: bool) -> Vocabulary:
    """The selection's best terms, or `every` one within its frequencies."""
    if every:
        return every_term(engine, table, selection.min_df, selection.max_df)
    return nonempty(select_terms(engine, table, selection)["term"], table)


def nonempty(terms: pa.Array, table: Table) -> Vocabulary:
    if len(terms) == 0:
        raise TermsiftError("no term qualifies; check --text-field, --min-df and --max-df")
    return Vocabulary(Texts.from_arrow(terms), table.header.analyser)


def counts_within(
    engine: LocalEngine, table: Table, vocabulary: Vocabulary, with_cells: bool = True
) -> tuple[Array, Array]:
    """Each term's documents and occurrences in the corpus, and rows of term, class, documents, occurrences."""
    corpus = np.zeros((len(vocabulary), 2), np.int64)

    def cells_of(_: int, counts: Counts) -> Array:
        places = vocabulary.places(counts.terms)
        known = places < len(vocabulary)
        corpus[places[known]] = counts.corpus[known]
        kept = np.flatnonzero(known[counts.cells[:, 0]] if with_cells else [])
        cells = counts.cells[kept].astype(np.int64)
        return np.column_stack([places[cells[:, 0]], counts.cell_classes[kept], cells[:, 1:]])

    return corpus, np.concatenate(engine.each_part("looking up terms", table, cells_of))


def spellings_of(engine: LocalEngine, table: Table, vocabulary: Vocabulary) -> pa.Array:
    """The commonest spelling of each stem."""
    terms = vocabulary.texts.to_arrow()

    def own(_: int, counts: Counts) -> pa.Table | None:
        return counts.spellings and counts.spellings.filter(pc.is_in(counts.spellings["term"], terms))

    return commonest(join_spellings(engine.each_part("finding spellings", table, own)), terms)
