"""What a run on this machine may use."""

from dataclasses import dataclass, replace

from termsift.errors import TermsiftError
from termsift.limits import usable_cores, usable_memory
from termsift.reading.corpus import Corpus
from termsift.reading.options import BLOCK_SIZE, LARGE_BLOCK_SIZE
from termsift.settings import Execution
from termsift.storage.uris import local_only

INTERPRETER = 100 << 20  # Python and its libraries
LEAST_PER_WORKER = 150 << 20
KEPT_BY_ALLOCATOR = 32 << 20  # of what a thread has freed
LARGEST_BLOCK = 16 << 20
BLOCKS_IN_HAND = 4  # a worker holds a block of the input, its texts and the ids of its words
# Of blocks or parts. With fewer, workers would wait for the last; each one more costs time under the interpreter lock.
TASKS_PER_WORKER = 8


@dataclass(frozen=True)
class Budget:
    memory: int  # beside the interpreter's own
    workers: int
    temp_dir: str | None

    @classmethod
    def of(cls, execution: Execution) -> "Budget":
        total = execution.memory or usable_memory() // 2
        memory = max(total - INTERPRETER, total // 4)
        workers = execution.workers or max(1, min(usable_cores(), memory // LEAST_PER_WORKER))
        return cls(memory, workers, local_only(execution.temp_dir))

    @property
    def largest_block(self) -> int:
        return min(LARGEST_BLOCK, max(BLOCK_SIZE, self.memory // self.workers // BLOCKS_IN_HAND // 8))

    @property
    def per_worker(self) -> int:
        return self.memory // self.workers

    @property
    def for_counting(self) -> float:
        """Less than there is, because a flush copies some of what it takes out."""
        per_worker = BLOCKS_IN_HAND * self.largest_block + KEPT_BY_ALLOCATOR
        return 0.7 * max(self.memory - self.workers * per_worker, self.memory // 4)

    def require(self, what: str, needed: int, advice: str) -> None:
        if needed > self.memory:
            raise TermsiftError(f"{what} would need about {(needed + INTERPRETER) >> 20:,} MB; {advice}")

    def for_concordance(self, corpus: Corpus) -> Corpus:
        """In smaller blocks, since the places of a block's tokens and terms take many times its size."""
        block = min(corpus.reading.block_size // 2, max(BLOCK_SIZE // 8, self.per_worker // 160))
        return replace(corpus, reading=replace(corpus.reading, block_size=block))

    def fitted(self, corpus: Corpus) -> Corpus:
        """Tells its readers how much they may hold."""
        block = min(
            self.largest_block, max(LARGE_BLOCK_SIZE, (corpus.size or 0) // self.workers // TASKS_PER_WORKER)
        )
        return replace(corpus, reading=replace(corpus.reading, room=self.memory / 2, block_size=block))
