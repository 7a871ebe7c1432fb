"""What a count table knows of the corpus as a whole."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass
class Totals:
    documents: int = 0
    tokens: int = 0
    no_class: int = 0
    several_classes: int = 0
    no_text: int = 0
    no_label: int = 0  # these and the bad records are not among the documents
    bad: int = 0
    class_documents: Counter[str] = field(default_factory=Counter)
    class_tokens: Counter[str] = field(default_factory=Counter)

    @property
    def classes(self) -> list[str]:
        return sorted(self.class_documents)

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)

    def to_json(self) -> dict[str, Any]:
        return {
            name: dict(sorted(value.items())) if isinstance(value, Counter) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Totals":
        totals = cls()
        for name in (column.name for column in fields(cls)):
            setattr(totals, name, type(getattr(totals, name))(stored[name]))
        return totals
