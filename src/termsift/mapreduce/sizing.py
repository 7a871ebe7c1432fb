"""How large a cluster's tasks are, and how many reducers and buckets a job has. docs/scale.md gives the reasons."""

import math
from dataclasses import dataclass

MB = 1 << 20
USUAL_TASK, SMALLEST_TASK = 512 * MB, 16 * MB
INPUT_PER_REDUCER = 512 * MB
# Every task sends every reducer one message, with the totals of each class. So much input pays for that.
INPUT_PER_MESSAGE = 32 * MB
FEW_REDUCERS = 16
TABLE_RATIO = 8  # a byte of a stored table takes as long as so many of a corpus
TABLE_PER_BUCKET, MOST_BUCKETS = 16 * MB, 1 << 15


@dataclass(frozen=True)
class Sizing:
    """Of a job that counts. The last two are powers of two, so that the parts of any two tables line up."""

    task_size: int
    reducers: int
    buckets: int

    @classmethod
    def of(
        cls, size: int, longest_ngram: int, task_size: int, cores: int = 1, reducers: int | None = None
    ) -> "Sizing":
        """`size` is the input's, unpacked. `reducers` is the least number that the user wants."""
        most = max(FEW_REDUCERS, _power_of_two(task_size / INPUT_PER_MESSAGE + 1) // 2)
        reducers = _power_of_two(reducers or min(most, max(cores, round(size / INPUT_PER_REDUCER))))
        return cls(task_size, reducers, max(reducers, buckets_for(size, longest_ngram)))


def task_size_for(size: int, cores: int = 1) -> int:
    """Past 256 GB, the size of the tasks and their number both grow as the root of the input's size."""
    grown = max(USUAL_TASK, math.isqrt(size * MB))
    return grown if cores == 1 else min(grown, max(SMALLEST_TASK, -(-size // cores)))


def buckets_for(size: int, longest_ngram: int) -> int:
    """By Heaps' law, a table grows more slowly than its corpus."""
    table = 150 * MB * (size / (1024 * MB)) ** 0.75 * _ngram_factor(longest_ngram)
    return min(MOST_BUCKETS, _power_of_two(table / TABLE_PER_BUCKET))


def expected_shuffle(size: int, tasks: int, longest_ngram: int) -> int:
    """For text like the benchmark's, in 20 classes."""
    return round(tasks * 36 * MB * math.pow(size / tasks / (512 * MB), 0.55) * _ngram_factor(longest_ngram))


def _ngram_factor(longest: int) -> int:
    return 1 + 10 * (longest - 1)


def _power_of_two(least: float) -> int:
    return 1 << (max(1, math.ceil(least)) - 1).bit_length()
