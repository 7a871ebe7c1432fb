"""The mapper and combiner of every engine: batches go in, partial tables come out."""

import math
import threading
from functools import partial

from termsift.analysis import Analyser
from termsift.analysis.characters import LONGEST_TOKEN
from termsift.analysis.encoder import WordFinder, new_lexicon
from termsift.arrays import Texts, keep_freed_memory
from termsift.mapreduce.tally import Buckets, LabelledWords, Tally
from termsift.reading.batch import Batch
from termsift.reading.options import Reading
from termsift.table.totals import Totals
from termsift.threads import PerThread

# Among fewer documents than this, a corpus of many real classes may not have repeated any yet.
SURE_OF_LABELS = 50_000


class WordReader:
    """Turns batches into the ids of their words, and keeps the totals. All threads share one lexicon."""

    def __init__(self, analyser: Analyser, reading: Reading) -> None:
        keep_freed_memory()
        self.totals = Totals()
        self._analyser, self._reading, self._lock = analyser, reading, threading.Lock()
        self._start()

    def _start(self) -> None:
        self._lexicon = new_lexicon(self._analyser)
        self._finders = PerThread(partial(WordFinder, self._analyser, self._lexicon))

    @property
    def bytes(self) -> int:
        return self._lexicon.bytes()

    def read(self, batch: Batch) -> LabelledWords:
        """`batch` comes from a scan."""
        words = self._finders.own().words(batch.fields, self._analyser.stem is not None, batch.layout)
        lengths = words.ngram_counts(self._analyser.ngrams)
        with self._lock:
            self.totals.add_batch(batch, lengths)
            self.totals.require_classes(self._reading, SURE_OF_LABELS)
        word_size = min(
            LONGEST_TOKEN, sum(len(texts.data) for texts in batch.fields) / max(1, len(words.terms))
        )
        return LabelledWords(words, len(self._lexicon), batch.labels, batch.label_codes, word_size)

    def release(self) -> Texts:
        """The text of each id so far, while no thread reads. A new numbering starts, and the totals stay."""
        words = Texts(*self._lexicon.release())
        self._start()
        return words


class TermCounter:
    """Threads may add side by side. Flush it whenever it is `full`, while none does."""

    def __init__(self, analyser: Analyser, reading: Reading, memory: float = math.inf) -> None:
        self._reader, self._tally, self._memory = WordReader(analyser, reading), Tally(analyser), memory
        self.totals = self._reader.totals

    @property
    def bytes(self) -> int:
        return self._reader.bytes + self._tally.bytes

    @property
    def full(self) -> bool:
        return self._tally.is_over(self._memory - self._reader.bytes)

    def add(self, batch: Batch) -> None:
        self._tally.add(self._reader.read(batch))

    def flush(self, buckets: int, workers: int = 1) -> Buckets:
        """Takes out the counts so far, split by `bucket_of`."""
        return self._tally.flush(self._reader.release(), buckets, workers)
