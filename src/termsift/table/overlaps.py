"""Finds two tables that hold the same documents.

Real corpora are full of copies, so one text in two tables proves nothing. There are two kinds of proof: files that
open with the same records, and more shared documents than the copies within each table would explain.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, product

from termsift.reading.conditions import Condition
from termsift.reading.fingerprints import Sample
from termsift.table.inputs import CountedFile, Filters, Inputs, net_inputs

# Of the documents in the samples, so many must be shared, unless all of one table's are.
LEAST_SHARED = 10
LEAST_SHARED_RECORDS = 3
TIMES_CHANCE = 3
# Much-repeated texts can all be in a larger table by chance. So many rare ones cannot.
LEAST_RARE, MOST_COPIES = 50, 4
SHARE_WORTH_SAYING = 0.25


def find_overlap(tables: list[Inputs], minus: list[Inputs]) -> tuple[int, int, str] | None:
    """Two of the tables, and what shows that they overlap beyond what `minus` takes out again."""
    net, removed = net_inputs(tables, minus), set().union(*(_Side(each).documents for each in minus))
    sides = [_Side(each) for each in tables]
    for (one, own), (other, theirs) in _related_files(tables):
        left, right = sides[one], sides[other]
        if left.is_other_shard(right) or _exclude(own.filters, theirs.filters):
            continue
        if not _are_both_kept(net.files, own, theirs, left, right) or left.is_a_rest or right.is_a_rest:
            continue
        if not (own.filters.where and theirs.filters.where):
            return one, other, "a file in each opens with the same records"
        if not left.surely_shares_nothing(right):
            return (
                one,
                other,
                "a file in each opens with the same records, and a record can meet both --where",
            )
    for one, other in _sharing_documents(sides):
        if not sides[one].is_known_apart(sides[other]) and (
            share := sides[one].shared_with(sides[other], removed)
        ):
            return one, other, f"about {share:.0%} of the smaller one's documents are in both"
    return None


def doubtful_overlap(tables: list[Inputs]) -> tuple[int, int, float] | None:
    """Two tables that share many documents, and the share of the smaller. Copies in the corpus may explain it."""
    sides = [_Side(each) for each in tables]
    for one, other in _sharing_documents(sides):
        few, many, _ = sides[one].beside(sides[other])
        shared = len(few.keys() & many.keys())
        if shared >= max(LEAST_SHARED, SHARE_WORTH_SAYING * len(few)) and not sides[one].is_known_apart(
            sides[other]
        ):
            return one, other, shared / len(few)
    return None


class _Side:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.sample = inputs, inputs.sample or Sample(ceiling=0)

    @cached_property
    def documents(self) -> set[int]:
        return set(self.sample.hashes.tolist())

    @cached_property
    def filters(self) -> set[Filters]:
        return {file.filters for file, times in self.inputs.files.items() if times > 0}

    @cached_property
    def is_a_rest(self) -> bool:
        """What was subtracted may be the very records with which a file opens, so only the sample can tell."""
        return self.inputs.sample is not None and any(times < 0 for times in self.inputs.files.values())

    def is_other_shard(self, other: "_Side") -> bool:
        return self.inputs.shard is not None and self.inputs.shard.is_apart_from(other.inputs.shard)

    def is_known_apart(self, other: "_Side") -> bool:
        pairs = list(product(self.filters, other.filters))
        return self.is_other_shard(other) or (bool(pairs) and all(_exclude(*pair) for pair in pairs))

    def surely_shares_nothing(self, other: "_Side") -> bool:
        return (
            self.sample.is_complete
            and other.sample.is_complete
            and self.documents.isdisjoint(other.documents)
        )

    def beside(self, other: "_Side") -> tuple[dict[int, int], dict[int, int], "_Side"]:
        """The smaller sample and the larger, over the same range of hashes, and the side of the smaller."""
        ceiling = min(self.sample.ceiling, other.sample.ceiling)
        own, theirs = self.sample.up_to(ceiling), other.sample.up_to(ceiling)
        return (own, theirs, self) if len(own) <= len(theirs) else (theirs, own, other)

    def shared_with(self, other: "_Side", removed: set[int]) -> float:
        """The share of the smaller table that is in both, or 0 if copies can explain it."""
        few, many, smaller = self.beside(other)
        shared = (few.keys() & many.keys()) - removed
        pairs = Counter(
            (few.get(document, 0), many.get(document, 0)) for document in few.keys() | many.keys()
        )
        # If two copies fall in either table by chance, those in one, in both and in the other are as p², 2pq and q².
        by_chance = 2 * math.sqrt((pairs[2, 0] + 1) * (pairs[0, 2] + 1))
        once_each = sum(few[document] == many[document] == 1 for document in shared)
        # Records may differ in a field that was not read. Documents and pairs have none.
        least = 1 if all(file.opening.is_document for file in smaller.inputs.files) else LEAST_SHARED_RECORDS
        wholly = len(shared) == len(few) and 2 * once_each > len(few) and once_each >= least
        within = len(shared) == len(few) and all(few[document] <= many[document] for document in few)
        rare = sum(many[document] <= MOST_COPIES for document in shared)
        if (
            wholly
            or (within and rare >= LEAST_RARE)
            or once_each >= max(LEAST_SHARED, TIMES_CHANCE * by_chance)
        ):
            return len(shared) / len(few)
        return 0


def _sharing_documents(sides: list[_Side]) -> list[tuple[int, int]]:
    """The pairs of tables that hold some document equally often."""
    holders: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, side in enumerate(sides):
        for document, copies in side.sample.up_to(side.sample.ceiling).items():
            if copies <= MOST_COPIES:
                holders[document, copies].append(index)
    return sorted({pair for group in set(map(tuple, holders.values())) for pair in combinations(group, 2)})


Place = tuple[int, CountedFile]


def _related_files(tables: Sequence[Inputs]) -> Iterator[tuple[Place, Place]]:
    """Files of two tables of which one opens as the other does, as far as it goes."""
    by_last_mark: defaultdict[str, list[Place]] = defaultdict(list)
    places = [
        (index, file)
        for index, table in enumerate(tables)
        for file, times in table.files.items()
        if times > 0
    ]
    for place in places:
        by_last_mark[place[1].opening.marks[-1]].append(place)
    for place in places:
        for mark in place[1].opening.marks:
            yield from (
                (min(place, other), max(place, other))
                for other in by_last_mark.get(mark, ())
                if other[0] != place[0]
            )


def _are_both_kept(
    net: Counter[CountedFile], own: CountedFile, theirs: CountedFile, one: _Side, other: _Side
) -> bool:
    """Not if a subtraction takes one of them out again."""
    if own == theirs:
        return net[own] > max(one.inputs.files[own], other.inputs.files[theirs])
    return net[own] > 0 and net[theirs] > 0


@cache
def _exclude(one: Filters, other: Filters) -> bool:
    """Whether no record can pass both."""
    return any(
        Condition(own).excludes(Condition(theirs), own in one.met_lists or theirs in other.met_lists)
        for own, theirs in product(one.where, other.where)
    )
