"""The progress of PageRank: the iteration, the bound so far, and the time left."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from termsift.graphs.ranking import Ranking
from termsift.output.messages import status


class Convergence:
    """The bound is taken to go on falling as fast as it has so far."""

    def __init__(self, ranking: Ranking, clock: Callable[[], float] = time.monotonic) -> None:
        self._ranking, self._clock = ranking, clock
        self._first: tuple[float, float] | None = None  # a time, and the work that was left then

    def describe(self, iterations: int, bound: float) -> str:
        ranking, now = self._ranking, self._clock()
        left = (
            math.log(bound / ranking.tolerance)
            if ranking.iterations is None
            else ranking.iterations - iterations
        )
        if self._first is None or left >= self._first[1]:
            self._first = now, left
        words, (start, left_then) = (
            f"iteration {iterations:,}, L1 error at most {min(2, bound):.2g}",
            self._first,
        )
        if left == left_then:
            return words
        return f"{words}, about {timedelta(seconds=round((now - start) * max(0, left) / (left_then - left)))} left"


@contextmanager
def watching(ranking: Ranking, quiet: bool) -> Iterator[Callable[[int, float], None]]:
    """Gives a function to call with the iterations so far and their bound."""
    convergence = Convergence(ranking)
    with status("ranking", quiet) as show:
        yield lambda iterations, bound: show(convergence.describe(iterations, bound))
