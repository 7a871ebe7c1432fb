"""Readings of a list of nodes that only the graph's links can confirm."""

from collections.abc import Set
from dataclasses import dataclass, field

from termsift.errors import TermsiftError


@dataclass
class Doubts:
    """Each comes with the message that refuses the list."""

    unless_linked: dict[str, str] = field(default_factory=dict)
    unless_unlinked: dict[str, str] = field(default_factory=dict)
    # An id that must have a link if any of the others has.
    outsiders: list[tuple[str, set[str], str]] = field(default_factory=list)
    # The ids as they were read, and as they might have been.
    rivals: list[tuple[set[str], set[str], str]] = field(default_factory=list)

    @property
    def ids(self) -> set[str]:
        """What must be looked for in the graph."""
        return {*self.unless_linked, *self.unless_unlinked}.union(
            *(own | rival for own, rival, _ in self.rivals)
        )

    def settle(self, linked: Set[str]) -> None:
        messages = [
            *(message for node, message in self.unless_unlinked.items() if node in linked),
            *(message for own, rival, message in self.rivals if len(rival & linked) > len(own & linked)),
            *(message for node, message in self.unless_linked.items() if node not in linked),
            *(message for node, others, message in self.outsiders if node not in linked and others & linked),
        ]
        if messages:
            raise TermsiftError(messages[0])
