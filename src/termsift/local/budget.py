"""What a run on this machine may use."""

from dataclasses import dataclass

from termsift.limits import usable_cores, usable_memory
from termsift.settings import Execution

INTERPRETER = 100 << 20  # Python and its libraries
LEAST_PER_WORKER = 150 << 20
# A worker holds a block of the input, its texts and the ids of its words.
BATCH_BYTES = 24 << 20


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
        return cls(memory, workers, execution.temp_dir)

    @property
    def for_counting(self) -> float:
        """Less than there is, because a flush copies some of what it takes out."""
        return 0.7 * max(self.memory - self.workers * BATCH_BYTES, self.memory // 4)
