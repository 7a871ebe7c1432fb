"""`matrix` on Spark: each partition makes its rows, and the driver stacks them in order.

spark-submit spark_jobs/matrix.py corpus.jsonl --vocabulary terms.parquet -o matrix.npz
"""

from collections.abc import Iterable
from functools import partial

from termsift.analysis.encoder import WordCounter
from termsift.analysis.vocabulary import RowCounter, Vocabulary
from termsift.learning.matrix import Matrix, rows_of, stacked
from termsift.mapreduce.stages import Keyed
from termsift.reading.audit import Audit
from termsift.reading.batch import Batch
from termsift.reading.corpus import Corpus
from termsift.reading.options import Reading
from termsift.reading.scan import Scan
from termsift.spark_jobs.runtime.corpora import scanned
from termsift.spark_jobs.runtime.run import SparkRun
from termsift.spark_jobs.runtime.submitting import run_command


def build_matrix(run: SparkRun, corpus: Corpus, vocabulary: Vocabulary) -> tuple[Matrix, Audit]:
    audit, blocks = scanned(run, corpus, partial(_task, corpus.reading, vocabulary), in_order=True)
    return stacked(blocks, vocabulary, audit), audit


def _task(reading: Reading, vocabulary: Vocabulary, batches: Iterable[Batch]) -> Keyed:
    scan, counter = Scan(reading, WordCounter(vocabulary.analyser)), RowCounter(vocabulary)
    yield from ((0, rows_of(counter, batch)) for batch in scan.documents(batches))
    yield 0, scan.audit


if __name__ == "__main__":
    run_command("matrix")
