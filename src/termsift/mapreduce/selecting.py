"""Chooses a vocabulary from a table and looks up its counts, a part at a time."""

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
from termsift.scoring.selection import Selection, TermScorer, best_of, in_turns
from termsift.table.spellings import commonest, join_spellings
from termsift.table.table import Table


def ranked_terms(engine: PartRunner, table: Table, selection: Selection) -> pa.Table:
    """Each class's own best terms."""
    results = Results(table.header.totals, selection.scoring, table.header.analyser)
    return results.reader(engine.ranked_pairs(table, selection.scoring)).read_all()


def select_terms(engine: PartRunner, table: Table, selection: Selection) -> pa.Table:
    if selection.across == "round-robin" and selection.top:
        return in_turns(ranked_terms(engine, table, selection), selection.top)
    scorer = TermScorer(table.header.totals, selection)
    return best_of(
        engine.map_parts("scoring", table, lambda part: scorer.best_terms(part.counts)), selection.top
    )


def every_term(engine: PartRunner, table: Table, min_df: float, max_df: float | None) -> Vocabulary:
    least, most = frequency_range(min_df, max_df, table.header.totals.documents)

    def kept(part: Part) -> pa.Array:
        counts = part.counts
        frequency = counts.corpus[:, 0]
        terms = counts.terms.take(np.flatnonzero((frequency >= least) & (frequency <= most))).to_arrow()
        return terms.take(pc.sort_indices(terms))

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
    corpus = np.zeros((len(vocabulary), 2), np.int64)

    def cells_of(part: Part) -> Array:
        counts = part.counts
        places = vocabulary.places(counts.terms)
        known = places < len(vocabulary)
        corpus[places[known]] = counts.corpus[known]
        kept = np.flatnonzero(known[counts.cells[:, 0]] if with_cells else [])
        cells = counts.cells[kept].astype(np.int64)
        return np.column_stack([places[cells[:, 0]], counts.cell_classes[kept], cells[:, 1:]])

    return corpus, np.concatenate(engine.map_parts("looking up terms", table, cells_of))


def spellings_of(engine: PartRunner, table: Table, vocabulary: Vocabulary) -> pa.Array:
    """The commonest spelling of each stem."""
    terms = vocabulary.texts.to_arrow()

    def own(part: Part) -> pa.Table | None:
        counts = part.counts
        return counts.spellings and counts.spellings.filter(pc.is_in(counts.spellings["term"], terms))

    return commonest(join_spellings(engine.map_parts("finding spellings", table, own)), terms)
