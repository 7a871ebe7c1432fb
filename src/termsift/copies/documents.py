"""--dedupe documents: records with the same labels and the same words count once.

mapper    a record                       ->  the hash of its labels and words, the record
reducer   a hash, the records with it    ->  the first of them by group and text
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from termsift.analysis import hashing
from termsift.analysis.hashing import WordHasher
from termsift.analysis.ids import Ids
from termsift.arrays import Array, to_arrow, to_numpy
from termsift.copies.rows import as_batches, as_rows, sorted_order
from termsift.mapreduce.pieces import Piece, Space, hashes_of, in_order, joined, rows_at, size_of
from termsift.mapreduce.shuffling import CorpusJob, Output
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.fingerprints import document_hashes

# A second hash. With 128 bits, no two of a trillion different documents are taken for copies.
CHECK = "check"
WORDS = "words"


def without_copies(hasher: WordHasher, text_fields: int, is_awaited: bool) -> CorpusJob:
    """Its audit has the number of `WORDS` that are left."""
    return CorpusJob(
        "finding copies", partial(_by_words, hasher, text_fields), [_distinct], is_awaited=is_awaited
    )


def hashes_by_words(batch: Batch, words: Ids) -> Array:
    hashes: Array = (
        hashing.of_documents(words) ^ document_hashes([], batch.labels, batch.label_codes)[:, None]
    )
    return hashes


def _by_words(hasher: WordHasher, text_fields: int, batch: Batch) -> Iterator[pa.Table]:
    words = hasher(batch.fields[:text_fields])
    hashes, lengths = hashes_by_words(batch, words), words.ngram_counts((1, 1))
    rows = as_rows(batch, hashes[:, 0])
    yield rows.append_column(CHECK, to_arrow(hashes[:, 1])).append_column(WORDS, to_arrow(lengths))


def _distinct(pieces: list[Piece], space: Space) -> Iterator[Output]:
    for some in in_order(pieces, space):
        # The copies of one document may not fit in memory together.
        steps = [some] if size_of(some) <= space.room else [[piece] for piece in some]
        kept: list[pa.Table] = []
        records = 0
        for rows in map(joined, steps):
            records += len(rows)
            kept = [_first_of_each(pa.concat_tables([*kept, rows]))]
        words = int(to_numpy(kept[0][WORDS]).sum())
        yield Audit(tallies=Counter({"copies": records - len(kept[0]), WORDS: words}))
        yield from as_batches(kept[0])


def _first_of_each(rows: pa.Table) -> pa.Table:
    order = sorted_order(rows, [CHECK])
    hashes, checks = hashes_of(rows)[order], to_numpy(rows[CHECK])[order]
    return rows_at(rows, order[np.append(True, (hashes[1:] != hashes[:-1]) | (checks[1:] != checks[:-1]))])
