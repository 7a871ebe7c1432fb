"""Sorts scored pairs in many tasks. Cuts part their order into ranges, and one task ranks each range."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from termsift.mapreduce import stages
from termsift.mapreduce.plan import Plan
from termsift.mapreduce.stages import Keyed, Part
from termsift.output.formats import write_part
from termsift.scoring.options import Scoring
from termsift.scoring.pairs import Key, ScoredPairs
from termsift.scoring.results import Results
from termsift.table.totals import CorpusStats

PAIRS_AT_ONCE = 1 << 21  # that a mapper gathers before it sends them on
MOST_RANGES = 4096


@dataclass(frozen=True)
class PairRange:
    """Pairs in order. `before` is how many of its first class are in earlier ranges, so that ranks go on."""

    pairs: ScoredPairs
    before: Counter[int]

    def write(self, results: Results, folder: Path, index: int, suffix: str) -> None:
        write_part(results.reader([self.pairs], self.before), folder, index, suffix)


def class_cuts(ranges: int, classes: int) -> list[Key]:
    return [(-(-index * classes // ranges), -math.inf, "") for index in range(1, ranges)]


def sampled_cuts(scoring: Scoring, pairs_per_range: int, least_ranges: int, part: Part) -> list[Key]:
    """Terms go to parts by a hash, so any part's pairs are a fair sample of the table's."""
    sample = stages.score(part, scoring).best(None)
    size = len(sample.rows)
    ranges = min(size, MOST_RANGES, max(least_ranges, -(-size * part.layout.parts // pairs_per_range)))
    return [sample.key(index * size // ranges) for index in range(1, ranges)]


def by_range(pairs: ScoredPairs, cuts: Sequence[Key]) -> Iterator[tuple[int, PairRange]]:
    """`pairs` are in order."""
    places = [0, *map(pairs.place_of, cuts), len(pairs.rows)]
    labels = [0, *(label for label, _, _ in cuts)]
    class_starts = np.searchsorted(pairs.rows["class"], labels).tolist()
    for index, (start, end) in enumerate(pairwise(places)):
        before = +Counter({labels[index]: start - class_starts[index]})
        yield index, PairRange(pairs.subset(slice(start, end)), before)


def rank_range(scoring: Scoring, ranges: Sequence[PairRange]) -> PairRange:
    pairs = stages.rank([each.pairs for each in ranges], scoring).subset()
    return PairRange(pairs, sum((each.before for each in ranges), Counter()))


def score_to_ranges(scoring: Scoring, cuts: Sequence[Key], parts: Iterator[Part], _: Path) -> Keyed:
    """The mapper that sorts a table's pairs."""
    groups: list[ScoredPairs] = []
    for part in parts:
        groups.append(stages.score(part, scoring))
        if sum(len(pairs.rows) for pairs in groups) > PAIRS_AT_ONCE:
            yield from by_range(stages.rank(groups, scoring), cuts)
            groups = []
    yield from by_range(stages.rank(groups, scoring), cuts)


def finish_range(
    scoring: Scoring,
    results: Results,
    suffix: str | None,
    index: int,
    ranges: Iterable[PairRange],
    folder: Path,
) -> Keyed:
    """Its reducer, which writes the range if there is a `suffix`, or else hands it on."""
    ranked = rank_range(scoring, list(ranges))
    if suffix:
        ranked.write(results, folder, index, suffix)
    else:
        yield index, ranked


def by_class_range(plan: Plan, best: ScoredPairs, corpus_stats: CorpusStats, is_first: bool) -> Keyed:
    """For a job that counts and scores at once. Its first reducer sends each range the statistics too."""
    yield from by_range(best, class_cuts(plan.class_ranges, len(corpus_stats.totals.class_documents)))
    if is_first:
        yield from ((index, corpus_stats) for index in range(plan.class_ranges))


def finish_class_range(
    plan: Plan, scoring: Scoring, index: int, messages: Iterable[Any], folder: Path
) -> Keyed:
    received = list(messages)
    [corpus_stats] = [message for message in received if isinstance(message, CorpusStats)]
    results = Results(corpus_stats.totals, scoring, plan.analyser)
    ranges = (message for message in received if message is not corpus_stats)
    yield from finish_range(scoring, results, plan.result_format, index, ranges, folder)
    if index == 0:
        yield index, corpus_stats
