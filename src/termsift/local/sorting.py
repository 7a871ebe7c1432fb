"""Puts more pairs in order than memory holds: sorted runs wait on disk in pieces, and are merged."""

from collections.abc import Callable, Iterator

from termsift.mapreduce.spilling import Spill
from termsift.scoring.pairs import Key, ScoredPairs

Piece = tuple[Key, Callable[[], ScoredPairs]]

BYTES_PER_PAIR = 300  # while pairs are being joined and sorted


class SortedRuns:
    def __init__(self, runs: int, memory: int, temp_dir: str | None) -> None:
        self._rows = max(1, memory // BYTES_PER_PAIR // 2)
        self._piece = max(64, self._rows // runs)
        self._spill = Spill(temp_dir)

    def spill(self, pairs: ScoredPairs) -> list[Piece]:
        run = pairs.best(None)
        starts = range(0, len(run.rows), self._piece)
        return [
            (run.key(start), self._spill.put(run.subset(slice(start, start + self._piece))))
            for start in starts
        ]

    def merge(self, pieces: list[Piece]) -> Iterator[ScoredPairs]:
        """Loads pieces by their first rows. What comes before the next piece's first row is final."""
        pieces = sorted(pieces, key=lambda piece: piece[0])
        step = max(1, self._rows // self._piece)
        waiting: list[ScoredPairs] = []
        for start in range(0, len(pieces), step):
            pool = ScoredPairs.join(waiting + [load() for _, load in pieces[start : start + step]]).best(None)
            final = len(pool.rows)
            if start + step < len(pieces):
                final = pool.place_of(pieces[start + step][0])
            waiting = [pool.subset(slice(final, None))]
            yield pool.subset(slice(final))
