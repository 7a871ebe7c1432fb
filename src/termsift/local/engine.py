"""Counts a corpus, and scores or saves a table, on all cores."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from termsift.analysis import Analyser
from termsift.counting.counter import TermCounter
from termsift.counting.counts import Counts, add_counts
from termsift.counting.storage import marker_text, part_name, write_part
from termsift.counting.table import Header, Table
from termsift.counting.totals import Totals
from termsift.local.workers import SharedStreams, map_together, run_together, usable_cores
from termsift.output.atomic import new_folder
from termsift.output.messages import progress
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus
from termsift.reading.sources import TABLE_MARKER
from termsift.scoring.pairs import Pairs
from termsift.scoring.question import Question
from termsift.scoring.scorer import Scorer

Result = TypeVar("Result")

BUCKETS = 64
TOKENS_PER_PART = 2_000_000


class LocalEngine:
    def __init__(self, workers: int | None, quiet: bool) -> None:
        self._workers = workers or usable_cores()
        self._quiet = quiet

    def count(self, corpus: Corpus, analyser: Analyser) -> tuple[Table, Audit]:
        chunks = SharedStreams(corpus.streams())
        audit = Audit()
        flushed: list[list[Counts]] = []
        lock = threading.Lock()

        def work(stop: threading.Event) -> Totals:
            counter = TermCounter(analyser)
            for chunk in chunks:
                batches = chunk.parse()
                with lock:
                    advance(chunk.size)
                    for batch in batches:
                        audit.add(batch.audit)
                if audit.bad > corpus.reading.skip_bad:
                    stop.set()
                if stop.is_set():
                    return counter.totals
                for batch in batches:
                    counter.add(batch)
                    if counter.full:
                        flushed.append(counter.flush(BUCKETS))
            if counter.totals.tokens:
                flushed.append(counter.flush(BUCKETS))
            return counter.totals

        totals = Totals()
        with progress("counting", corpus.size, self._quiet) as advance:
            shares = (
                [work(threading.Event())] if corpus.bound_to_thread else run_together(work, self._workers)
            )
        for share in shares:
            totals.add(share)
        audit.check(corpus.reading)
        return Table(Header.of(analyser, corpus.reading, totals), _parts(flushed, totals)), audit

    def score(self, table: Table, question: Question) -> Pairs:
        scorer = Scorer(table.header.totals, question)
        return Pairs.join(
            self._each_part("scoring", table, lambda _, counts: scorer.best_pairs(counts))
        ).best(question.most)

    def save(self, table: Table, output: str, overwrite: bool) -> None:
        with new_folder(output, overwrite) as folder:
            rows = self._each_part(
                "writing", table, lambda index, counts: write_part(counts, str(folder / part_name(index)))
            )
            (folder / TABLE_MARKER).write_text(marker_text(table.header, rows), "utf-8")

    def _each_part(self, title: str, table: Table, function: Callable[[int, Counts], Result]) -> list[Result]:
        lock = threading.Lock()

        def work(index: int) -> Result:
            result = function(index, table.parts[index]())
            with lock:
                advance(1)
            return result

        with progress(title, len(table.parts), self._quiet) as advance:
            return map_together(work, range(len(table.parts)), self._workers)


def _parts(flushed: Sequence[list[Counts]], totals: Totals) -> list[Callable[[], Counts]]:
    """Joins neighbouring buckets for a small corpus. The number of workers has no say in it."""
    step = BUCKETS
    while step > 1 and totals.tokens * step > TOKENS_PER_PART * BUCKETS:
        step //= 2
    classes = totals.classes
    return [
        partial(
            add_counts, [counts for buckets in flushed for counts in buckets[start : start + step]], classes
        )
        for start in range(0, BUCKETS, step)
    ]
