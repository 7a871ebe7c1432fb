"""The header of a sum of tables, and the reasons to refuse that sum."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from termsift.errors import TermsiftError, flag, listing
from termsift.reading.options import DOCUMENT_OPTIONS
from termsift.table.arithmetic import NOT_PART
from termsift.table.inputs import Inputs, net_inputs
from termsift.table.overlaps import doubtful_overlap, find_overlap
from termsift.table.table import Header, Table
from termsift.table.totals import Totals

Tables = Sequence[Table]

LEFT_OUT = ("no_label", "filtered", "bad", "undecodable")
JOINING_OPTIONS = ("dedupe", "group")  # by which a table's documents depend on all its input
APART = ", within each merged table"


def merged_header(plus: Tables, minus: Tables, allow_overlap: bool) -> Header:
    headers = [table.header for table in (*plus, *minus)]
    for table, header in zip((*plus, *minus), headers, strict=True):
        if difference := headers[0].analyser.difference(header.analyser):
            raise TermsiftError(
                f"{plus[0].name} and {table.name} have different terms, by their {difference}; count one again"
            )
    added, removed = ([table.inputs() for table in tables] for tables in (plus, minus))
    totals, inputs = _net_totals(plus, minus), net_inputs(added, removed)
    if not allow_overlap:
        if minus and (option := _joining_option(headers)):
            raise TermsiftError(
                f"under {option} a table's documents are not those of its parts, so --minus would miscount; "
                "count what is left again, or give --allow-overlap"
            )
        _refuse_overlap(plus, added, removed)
        _refuse_overlap(minus, removed, [])
        if inputs.sample and (inputs.sample.counts < 0).any():
            raise TermsiftError(
                f"the count of a document would fall below zero; {NOT_PART}, unless you give --allow-overlap"
            )
    unicode_version = max(header.analyser.unicode_version for header in headers)
    analyser = replace(headers[0].analyser, unicode_version=unicode_version)
    copies = inputs.sample.copies_among(totals.documents) if inputs.sample else 0
    return Header(analyser, _common_options([header.counted for header in headers]), totals, inputs, copies)


def merge_notes(tables: Tables) -> list[str]:
    """What may be meant, and may be a slip."""
    headers, notes = [table.header for table in tables], []
    for name in (*DOCUMENT_OPTIONS, "labels"):
        if len(values := dict.fromkeys(str(header.counted.get(name)) for header in headers)) > 1:
            notes.append(f"the tables were counted with different {flag(name)}: {listing(values, 4)}")
    if len(tables) > 1 and (option := _joining_option(headers)):
        notes.append(
            f"{option} held only within each table, so what they share counts once for each; "
            "count their inputs together to mend that"
        )
    if len(versions := sorted({header.analyser.unicode_version for header in headers})) > 1:
        notes.append(
            f"the tables were counted under Unicode {' and '.join(versions)}; only the later knows new letters"
        )
    inputs = [table.inputs() for table in tables]
    if overlap := doubtful_overlap(inputs):
        one, other, share = overlap
        notes.append(
            f"{tables[one].name} and {tables[other].name} share about {share:.0%} of the smaller one's documents; "
            "unless those are copies in the corpus, they now count twice"
        )
    present: dict[tuple[str, int], set[int]] = {}
    for shard in filter(None, (each.shard for each in inputs)):
        present.setdefault((shard.listing, shard.total), set()).update(shard.numbers)
    for (_, total), numbers in present.items():
        if missing := [f"{number}/{total}" for number in range(1, total + 1) if number not in numbers]:
            notes.append(f"missing shards: {listing(missing, 10)}")
    return notes


def _joining_option(headers: list[Header]) -> str | None:
    """The first of the `JOINING_OPTIONS` that any table was counted with."""
    return next((flag(name) for each in headers for name in JOINING_OPTIONS if each.counted.get(name)), None)


def _refuse_overlap(tables: Tables, inputs: list[Inputs], removed: list[Inputs]) -> None:
    identities = [table.identity for table in tables]
    twice = (
        (identities.index(each), index, "they are one table")
        for index, each in enumerate(identities)
        if each in identities[:index]
    )
    if overlap := next(twice, None) or find_overlap(inputs, removed):
        one, other, sign = overlap
        raise TermsiftError(
            f"{tables[one].name} and {tables[other].name} count the same input: {sign}; "
            "count each document once, or give --allow-overlap to `termsift merge`"
        )


def _common_options(counted: list[dict[str, Any]]) -> dict[str, Any]:
    common = {
        name: value if all(each.get(name) == value for each in counted) else "mixed"
        for name, value in counted[0].items()
    }
    for name in JOINING_OPTIONS:
        if len(counted) > 1 and (values := sorted({each[name] for each in counted if each.get(name)})):
            common[name] = "mixed" if common.get(name) != values[0] else values[0].removesuffix(APART) + APART
    return common | {"suffixes": sorted({suffix for each in counted for suffix in each.get("suffixes", ())})}


def _net_totals(plus: Tables, minus: Tables) -> Totals:
    totals, less = Totals(), Totals()
    for sums, tables in ((totals, plus), (less, minus)):
        for table in tables:
            sums.add(table.header.totals)
    for name, amount in vars(less).items():
        own = getattr(totals, name)
        if isinstance(own, Counter) and (short := amount - own):
            raise TermsiftError(f"the class {next(iter(short))!r} would fall below zero; {NOT_PART}")
        if name in LEFT_OUT:  # a part that was counted with --where leaves out more than the whole
            amount = min(amount, own)
        if isinstance(own, int) and amount > own and name != "checksum":
            raise TermsiftError(f"the total of {name.replace('_', ' ')} would fall below zero; {NOT_PART}")
        setattr(totals, name, own - amount)
    if totals.class_tokens.keys() - totals.class_documents.keys():
        raise TermsiftError(f"a class would keep terms but no documents; {NOT_PART}")
    totals.class_tokens = Counter({name: totals.class_tokens[name] for name in totals.class_documents})
    return totals
