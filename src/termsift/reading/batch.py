"""What every reader yields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from termsift.arrays import Array, Texts, positions_within, starts_of
from termsift.reading.audit import Audit
from termsift.reading.labels import Labels
from termsift.reading.options import LARGE_BLOCK_SIZE


def numbered_labels(labels: Iterable[Labels]) -> tuple[list[Labels], Array]:
    """The distinct ones as they first come, and the place of each given one among those."""
    numbering: dict[Labels, int] = {}
    codes = [numbering.setdefault(each, len(numbering)) for each in labels]
    return list(numbering), np.array(codes, np.uint32)


class Layout(NamedTuple):
    """How the strings of a batch count, once --group and --dedupe have done their work."""

    starts: Array | None = None  # document i is the strings from starts[i] up to starts[i + 1]
    hidden: Texts | None = None  # for each string, a byte for each token in all fields: 1 if it is left out


@dataclass(frozen=True)
class Batch:
    """Documents in columns. Document i has `labels[label_codes[i]]`, and string i of each field and key.

    Only under --group does a document have several strings, as its `layout` says.
    """

    fields: list[Texts]
    labels: list[Labels]
    label_codes: Array
    audit: Audit = field(default_factory=Audit)
    # Where some records of the batch are not among its documents: each document's place, and how many there were.
    kept_places: tuple[Array, int] | None = None
    keys: dict[str, Texts] = field(default_factory=dict)  # an id, a group or a stratum
    layout: Layout | None = None  # set if an earlier job has scanned the records

    @classmethod
    def of(
        cls,
        documents: Sequence[tuple[Labels, Sequence[str]]],
        audit: Audit,
        gaps: Sequence[int] = (),
        keys: Sequence[str] = (),
    ) -> "Batch":
        """`gaps` has, for each record that was skipped, how many documents came before it.

        A document's last texts are its `keys`.
        """
        labels, codes = numbered_labels([own for own, _ in documents])
        fields = [Texts.of(column) for column in zip(*(texts for _, texts in documents), strict=True)]
        numbers = np.arange(len(codes))
        places = (numbers + np.searchsorted(gaps, numbers, "right"), len(codes) + len(gaps)) if gaps else None
        split = len(fields) - len(keys)
        own_keys = dict(zip(keys, fields[split:], strict=False))
        return cls(fields[:split], labels, codes, audit, places, own_keys)

    @property
    def documents(self) -> int:
        return len(self.label_codes)

    @property
    def records(self) -> int:
        return self.kept_places[1] if self.kept_places else self.documents

    @property
    def places(self) -> Array:
        """Each document's place among the records that were read for the batch."""
        return self.kept_places[0] if self.kept_places else np.arange(self.documents)

    @property
    def nbytes(self) -> int:
        columns = (*self.fields, *self.keys.values(), self.layout and self.layout.hidden)
        return sum(array.nbytes for texts in columns for array in texts or ())

    @property
    def starts(self) -> Array:
        """Each document's first string, and the end of the last."""
        starts = self.layout.starts if self.layout else None
        return np.arange(self.documents + 1) if starts is None else starts

    @property
    def sizes(self) -> Array:
        """Of each document's texts, in bytes."""
        return np.diff(sum(texts.offsets[self.starts] for texts in self.fields))

    def labels_by_document(self) -> list[Labels]:
        return [self.labels[code] for code in self.label_codes.tolist()]

    def by_class(self, strings: Array) -> tuple[Array, list[str], Array]:
        """Pairs each of some strings with every class of its document, or with "" if that has none.

        It gives each pair's place among the strings, the names of the classes, and each pair's among those.
        """
        own = [labels or ("",) for labels in self.labels]
        codes = self.label_codes[np.searchsorted(self.starts, strings, "right") - 1]
        starts = starts_of(list(map(len, own)))
        lengths = np.diff(starts)[codes]
        places = np.repeat(np.arange(len(strings)), lengths)
        return (
            places,
            [name for labels in own for name in labels],
            starts[codes][places] + positions_within(lengths),
        )

    def only(self, kept: Array) -> "Batch":
        """The documents that a mask marks."""
        rows = np.flatnonzero(kept)
        if len(rows) == len(kept):
            return self
        used, codes = np.unique(self.label_codes[rows], return_inverse=True)
        strings, layout = rows, self.layout
        if layout and layout.starts is not None:
            lengths = np.diff(layout.starts)
            strings = np.flatnonzero(np.repeat(kept, lengths))
            layout = layout._replace(starts=starts_of(lengths[rows]))
        if layout and layout.hidden:
            layout = layout._replace(hidden=layout.hidden.take(strings))
        return Batch(
            [texts.take(strings) for texts in self.fields],
            [self.labels[code] for code in used],
            codes.astype(np.uint32),
            self.audit,
            (self.places[rows], self.records),
            {name: texts.take(strings) for name, texts in self.keys.items()},
            layout,
        )

    def relabelled(self, labels: Sequence[Labels], codes: Array) -> "Batch":
        """Document i gets `labels[codes[i]]`, among which some may be equal or unused."""
        used, places = np.unique(codes, return_inverse=True)
        distinct, numbers = numbered_labels([labels[code] for code in used.tolist()])
        return replace(self, labels=distinct, label_codes=numbers[places])

    def in_pieces(self) -> Iterator["Batch"]:
        """A document is counted once for each of its classes, so a batch with many to each is cut up."""
        widths = [len(labels or ()) for labels in self.labels]
        if max(widths, default=0) <= 2:
            yield self
            return
        work = self.sizes * np.array(widths)[self.label_codes]
        piece_of = np.cumsum(work) // (2 * LARGE_BLOCK_SIZE)
        yield from (self.only(piece_of == piece) for piece in np.unique(piece_of))

    def marks(self, labels: Labels) -> Array:
        """Which documents have just these labels."""
        marked: Array = np.array([each == labels for each in self.labels], bool)[self.label_codes]
        return marked
