"""Chooses a vocabulary from a table and looks up its counts, a part at a time."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis.vocabulary import Vocabulary
from termsift.arrays import Array, Texts
from termsift.errors import TermsiftError
from termsift.mapreduce.engine import PartRunner
from termsift.mapreduce.stages import Part
from termsift.scoring.options import frequency_range
from termsift.scoring.results import Results
from termsift.scoring.scorer import allowed_terms
from termsift.scoring.selection import Selection, TermScorer, best_of, in_turns
from termsift.table.spellings import commonest, join_spellings
from termsift.table.table import MemoryTable, Table


def ranked_terms(engine: PartRunner, table: Table, selection: Selection) -> pa.Table:
    """Each class's own best terms."""
    results = Results(table.header.totals, selection.scoring, table.header.analyser)
    return results.reader(engine.ranked_pairs(table, selection.scoring)).read_all()


def select_terms(engine: PartRunner, table: Table, selection: Selection) -> pa.Table:
    if selection.across == "round-robin" and selection.top:
        return in_turns(ranked_terms(engine, table, selection), selection.top)
    scorer, best = TermScorer(table.header.totals, selection), partial(best_of, top=selection.top)
    return best(
        engine.map_parts("scoring", table, partial(_best_terms, scorer), best if selection.top else None)
    )


def every_term(engine: PartRunner, table: Table, min_df: float, max_df: float | None) -> Vocabulary:
    kept = partial(_terms_within, frequency_range(min_df, max_df, table.header.totals.documents))
    return nonempty(pa.concat_arrays(engine.map_parts("listing terms", table, kept)), table)


def chosen_terms(engine: PartRunner, table: Table, selection: Selection, every: bool) -> Vocabulary:
    """The selection's best terms, or `every` one within its frequencies."""
    if every:
        return every_term(engine, table, selection.min_df, selection.max_df)
    return nonempty(select_terms(engine, table, selection)["term"], table)


def nonempty(terms: pa.Array, table: Table) -> Vocabulary:
    if len(terms) == 0:
        raise TermsiftError("no term qualifies; check --text-field, --min-df and --max-df")
    return Vocabulary(Texts.from_arrow(terms), table.header.analyser)


def counts_within(
    engine: PartRunner, table: Table, vocabulary: Vocabulary, with_cells: bool = True
) -> tuple[Array, Array]:
    """Each term's documents and occurrences in the corpus, and rows of term, class, documents, occurrences."""
    found = engine.map_parts("looking up terms", table, partial(_counts_of, vocabulary, with_cells))
    corpus = np.zeros((len(vocabulary), 2), np.int64)
    for places, own, _ in found:
        corpus[places] = own
    return corpus, np.concatenate([cells for _, _, cells in found])


def spellings_within(engine: PartRunner, table: Table, terms: pa.Array) -> pa.Table:
    """Every spelling of some stems."""
    return join_spellings(engine.map_parts("finding spellings", table, partial(_spellings_of, terms)))


def spellings_of(engine: PartRunner, table: Table, vocabulary: Vocabulary) -> pa.Array:
    """The commonest spelling of each stem."""
    terms = vocabulary.texts.to_arrow()
    return commonest(spellings_within(engine, table, terms), terms)


def loaded(engine: PartRunner, table: Table) -> MemoryTable:
    parts = engine.map_parts("adding up", table, attrgetter("counts"))
    return MemoryTable.holding(replace(table.header, inputs=table.inputs()), parts)


def _best_terms(scorer: TermScorer, part: Part) -> pa.Table:
    return scorer.best_terms(part.counts)


def _terms_within(frequencies: tuple[int, int], part: Part) -> pa.Array:
    terms = part.counts.terms.take(np.flatnonzero(allowed_terms(part.counts, frequencies))).to_arrow()
    return terms.take(pc.sort_indices(terms))


def _counts_of(vocabulary: Vocabulary, with_cells: bool, part: Part) -> tuple[Array, Array, Array]:
    counts = part.counts
    places = vocabulary.places(counts.terms)
    known = places < len(vocabulary)
    kept = np.flatnonzero(known[counts.cells[:, 0]] if with_cells else [])
    cells = counts.cells[kept].astype(np.int64)
    rows = np.column_stack([places[cells[:, 0]], counts.cell_classes[kept], cells[:, 1:]])
    return places[known], counts.corpus[known], rows


def _spellings_of(terms: pa.Array, part: Part) -> pa.Table | None:
    spellings = part.counts.spellings
    return spellings and spellings.filter(pc.is_in(spellings["term"], terms))
