"""A field such as the label, for a whole batch. Python looks at each distinct value once, or not at all."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termsift.arrays import Array, Texts, numbered, to_numpy
from termsift.reading.labels import Labels, key_of, labels_of

# Past so many distinct values, it pays to judge them together with Arrow.
MANY_VALUES = 100
# Values that are their own labels but for their quotes, by the quotes that they may have.
PLAIN_VALUES = {"": r"^\w([ -~]*[!-~])?$", '"': r'^(\d+|"\w([ !#-\[\]-~]*[!#-\[\]-~])?")$'}


class Column(NamedTuple):
    """Record i has the value `codes[i]`, whose labels `read` gives."""

    codes: Array
    values: Texts | Sequence[object]
    read: Callable[[Any], Labels] = labels_of
    # Set if a value that looks like a number, a date or a URL is just that, perhaps between these quotes.
    quotes: str | None = None

    @classmethod
    def of_texts(cls, texts: Texts, read: Callable[[str], Labels] = labels_of) -> "Column":
        return cls(*numbered(texts), read, "")

    @classmethod
    def of_objects(cls, values: Sequence[Any]) -> "Column":
        if set(map(type, values)) <= {str, int}:
            return cls.of_texts(Texts.of(map(str, values)))
        return cls(np.arange(len(values)), values)

    @classmethod
    def constant(cls, value: object, records: int) -> "Column":
        return cls(np.zeros(records, np.uint32), [value])

    @property
    def size(self) -> int:
        return self.values.size if isinstance(self.values, Texts) else len(self.values)

    def used(self, kept: Array) -> Array:
        """A mask of the values that the records of a mask have."""
        used = np.zeros(self.size, bool)
        used[self.codes[kept]] = True
        return used

    def labels(self, used: Array | None = None) -> list[Labels]:
        """Of all values, or of those that a mask marks."""
        values = self.values
        if isinstance(values, Texts):
            values = (values if used is None else values.take(np.flatnonzero(used))).strings()
        elif used is not None:
            values = [values[place] for place in np.flatnonzero(used).tolist()]
        return list(map(self.read, values))

    def keys(self) -> Texts:
        """Of each record."""
        if (texts := self.many_texts()) is None:
            return Texts.of(map(key_of, self.labels())).take(self.codes)
        is_odd = ~to_numpy(pc.match_substring_regex(self._many_written(), PLAIN_VALUES[self.quotes or ""]))
        spelled = Texts.of(map(key_of, self.labels(is_odd)))
        return Texts.from_arrow(texts).replaced(np.flatnonzero(is_odd), spelled).take(self.codes)

    def many_texts(self) -> pa.Array | None:
        """The values without their quotes, if they are many and are texts."""
        texts = self._many_written()
        return pc.ascii_trim(texts, self.quotes) if texts is not None and self.quotes else texts

    def rewritten(self, pattern: str, replacement: str) -> "Column":
        """Where the values are many texts, RE2 may make them fewer."""
        if (texts := self._many_written()) is None:
            return self
        codes, values = numbered(Texts.from_arrow(pc.replace_substring_regex(texts, pattern, replacement)))
        return self._replace(codes=codes[self.codes], values=values)

    def _many_written(self) -> pa.Array | None:
        if isinstance(self.values, Texts) and self.quotes is not None and self.size >= MANY_VALUES:
            return self.values.to_arrow()
        return None
