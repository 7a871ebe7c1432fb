"""What Hadoop is free to vary from one run of a job to the next."""

import random
from dataclasses import dataclass

COMBINER_RUNS = {0: "never", 1: "once per mapper", 2: "on each spill and again on their merge"}


@dataclass(frozen=True)
class Conditions:
    seed: int = 0
    maps: int | None = None  # None leaves it to the job's settings
    combiner_runs: int = 1
    sorted_values: bool = False
    failure_rate: float = 0

    @classmethod
    def varied(cls, seed: int) -> "Conditions":
        """The first three seeds try each way to run a combiner, and every other seed has failures."""
        maps = 1 if seed == 1 else random.Random(seed).choice([2, 3, 5])
        return cls(seed, maps, seed % 3, failure_rate=0 if seed % 2 else 0.5)

    def random(self, *purpose: object) -> random.Random:
        """The same for the same purpose, in whatever order tasks run."""
        return random.Random(repr((self.seed, purpose)))

    def __str__(self) -> str:
        failures = ", some tasks failing once" if self.failure_rate else ""
        splits = "one split per file" if self.maps == 1 else f"about {self.maps} splits"
        return f"{splits}, combiners {COMBINER_RUNS[self.combiner_runs]}, shuffled values{failures}"


# What a job's author most likely had in mind.
PLAINEST = Conditions(maps=1, combiner_runs=0, sorted_values=True)
