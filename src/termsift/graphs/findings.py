"""What the readers of a graph notice beside its links. Findings add up in any order."""

from dataclasses import dataclass

from termsift.errors import TermsiftError, counted


@dataclass(frozen=True)
class Findings:
    """Where several inputs qualify, a field names one of them."""

    comments: int = 0
    weighted: str = ""
    unweighted: str = ""
    undirected: str = ""
    unused: str = ""  # a column that might hold weights
    look_alikes: str = ""  # two ids
    malformed: int = 0  # URLs in a crawl
    undecodable: int = 0  # its pages

    def __add__(self, other: "Findings") -> "Findings":
        total = Findings(
            self.comments + other.comments,
            max(self.weighted, other.weighted),
            max(self.unweighted, other.unweighted),
            max(self.undirected, other.undirected),
            max(self.unused, other.unused),
            max(self.look_alikes, other.look_alikes),
            self.malformed + other.malformed,
            self.undecodable + other.undecodable,
        )
        if total.weighted and total.unweighted:
            raise TermsiftError(
                f"{total.weighted} has weights and {total.unweighted} has none; "
                "name their column with --weight-field, or give --weight-field none"
            )
        return total

    def notes(self) -> list[str]:
        notes = []
        if self.undirected:
            notes.append(f"each undirected link of {self.undirected} counts as two links, one each way")
        if self.unused:
            notes.append(f"{self.unused} is not used; if it holds weights, name it with --weight-field")
        if self.look_alikes:
            notes.append(f"the ids {self.look_alikes} look alike, but are two nodes")
        if self.malformed:
            notes.append(f"skipped {counted(self.malformed, 'malformed URL')}")
        if self.undecodable:
            notes.append(f"skipped {counted(self.undecodable, 'page')} that could not be decoded")
        return notes
