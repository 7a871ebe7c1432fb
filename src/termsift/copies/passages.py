"""--dedupe passages: leaves out each word that lies in a run of words that several documents have.

mapper    a document                     ->  the document; and the hash of each run, where that is
reducer   a run, the places that it has  ->  a document, a place in it; if enough documents have the run
reducer   a document, its places         ->  the document, with those runs hidden
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.analysis import hashing
from termsift.analysis.hashing import WordHasher
from termsift.arrays import Array, Texts, starts_of, to_arrow, to_numpy
from termsift.copies.documents import hashes_by_words
from termsift.copies.rows import HIDDEN, as_batches, as_rows, sorted_order
from termsift.mapreduce.pieces import HASH, Piece, Space, hashes_of, in_order, joined, rows_at, size_of
from termsift.mapreduce.shuffling import CorpusJob, Output
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch

LEAST_DOCUMENTS = 3
SHORTEST_RUN = 6
DOCUMENT, PLACE, TOKENS = "document", "place", "tokens"
BYTES_PER_BYTE = 4  # of the rows, for the text


def run_length(words: int) -> int:
    """Six words up to ten million, and two more for each further digit, since short runs then recur by chance."""
    return SHORTEST_RUN + 2 * max(0, len(str(words)) - 7)


def without_passages(hasher: WordHasher, text_fields: int, length: int) -> CorpusJob:
    """For a corpus that has no copies."""
    mapper = partial(_runs, hasher, text_fields, length)
    return CorpusJob("finding passages", mapper, [_recurring, partial(_hiding, length)], BYTES_PER_BYTE)


def _runs(hasher: WordHasher, text_fields: int, length: int, batch: Batch) -> Iterator[pa.Table]:
    words = hasher(batch.fields[:text_fields])
    documents, (hashes, places, starts) = hashes_by_words(batch, words)[:, 0], hashing.of_runs(words, length)
    yield as_rows(batch, documents).append_column(TOKENS, to_arrow(words.ngram_counts((1, 1))))
    columns = (hashes, np.repeat(documents, np.diff(starts)), places)
    yield pa.Table.from_arrays(list(map(to_arrow, columns)), [HASH, DOCUMENT, PLACE])


def _recurring(pieces: list[Piece], space: Space) -> Iterator[Output]:
    documents, runs = _parted(pieces)
    yield from documents
    for some in in_order(runs, space):
        if size_of(some) <= space.room:
            rows = joined(some)
            hashes = np.sort(_once_a_document(rows))
            later = hashes[LEAST_DOCUMENTS - 1 :]
            recurring = np.unique(later[later == hashes[: len(later)]])
            if len(recurring):
                yield _places(rows.filter(pc.is_in(rows[HASH], to_arrow(recurring))))
        elif sum(len(_once_a_document(piece.load())) for piece in some) >= LEAST_DOCUMENTS:
            yield from (_places(piece.load()) for piece in some)


def _once_a_document(runs: pa.Table) -> Array:
    hashes: Array = hashes_of(runs)[to_numpy(runs[PLACE]) & 1 == 0]
    return hashes


def _places(runs: pa.Table) -> pa.Table:
    return runs.select([DOCUMENT, PLACE]).rename_columns([HASH, PLACE])


def _hiding(length: int, pieces: list[Piece], space: Space) -> Iterator[Output]:
    for some in in_order(pieces, space):
        documents, places = _parted(some)
        rows = joined(documents)
        rows = rows_at(rows, sorted_order(rows, []))
        starts = starts_of(to_numpy(rows[TOKENS]))
        opens_run = np.zeros(starts[-1], bool)
        if places:
            found = joined(places)
            document = np.searchsorted(hashes_of(rows), hashes_of(found))
            first_words = starts[document] + (to_numpy(found[PLACE]) >> 1)
            # A run lies outside its document only if another document has the same hash.
            opens_run[first_words[first_words + length <= starts[document + 1]]] = True
        hidden = opens_run.copy()
        for step in range(1, length):
            hidden[step:] |= opens_run[:-step]
        yield Audit(tallies=Counter(repeated_words=int(np.count_nonzero(hidden))))
        yield from as_batches(rows.append_column(HIDDEN, Texts(hidden.view(np.uint8), starts).to_arrow()))


def _parted(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Takes out the pieces of documents, and those of places."""
    documents, places = (
        [each for each in pieces if (PLACE in each.columns) == side] for side in (False, True)
    )
    pieces.clear()
    return documents, places
