"""What a command's options mean for a table that is already counted."""

from termsift.analysis import Analysing
from termsift.errors import TermsiftError, flag
from termsift.reading.options import Reading
from termsift.settings import Settings
from termsift.table.regrouped import RegroupedTable
from termsift.table.table import Table


def as_counted(settings: Settings, table: Table) -> Table:
    """Options that say how to count must agree with how the table was counted. Only --regroup can still apply."""
    if settings.is_given("within"):
        raise TermsiftError(f"--within needs the documents, and {table.name} holds only their counts")
    header, asked = table.header, settings.reading.counted
    given = [*settings.given(Reading), *filter(settings.is_given, ["labels"])]
    conflicts = [name for name in given if name != "regroup" and asked.get(name) != header.counted.get(name)]
    analyser = settings.analysing.analyser(settings.reading.text_field, header.analyser.version)
    for name in settings.given(Analysing):
        stored = "fields" if name == "by_field" else name
        if getattr(analyser, stored) != getattr(header.analyser, stored):
            conflicts.append(name)
    if conflicts:
        raise TermsiftError(
            f"{table.name} is already counted, so {flag(conflicts[0])} has no effect; give it to `termsift count`"
        )
    return regrouped(settings, table)


def regrouped(settings: Settings, table: Table) -> Table:
    rules = settings.reading.counted["regroup"]
    if rules in (None, table.header.counted.get("regroup")):
        return table
    return RegroupedTable.by_rules(table, rules)
