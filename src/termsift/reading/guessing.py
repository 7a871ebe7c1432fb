"""Which fields hold the text and the label, by the look of a corpus's first records."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from termsift.arrays import Texts
from termsift.errors import TermsiftError
from termsift.reading.audit import Audit
from termsift.reading.corpus import Corpus
from termsift.reading.options import MOST_FIELDS, MissingField, Reading, undecodable
from termsift.reading.values import moments_in

SAMPLED_RECORDS = 2000
# From the likeliest.
LABEL_NAMES = "label class categor topic sentiment tag rating star overall target genre type party".split()
# Text without spaces has about a word for every two characters.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{2}")
WORD = re.compile(rf"{UNSPACED.pattern}|(?<!\S)[^\W\d_]+(?![\w/])")


class Look(NamedTuple):
    name: str
    values: list[str]  # that are not empty

    @property
    def words(self) -> int:
        return sum(len(WORD.findall(value[:2000])) for value in set(self.values))

    @property
    def fit_as_label(self) -> tuple[bool, bool, int, int]:
        distinct, name = len(set(self.values)), self.name.casefold()
        likely = next((place for place, word in enumerate(LABEL_NAMES) if word in name), len(LABEL_NAMES))
        # In a file that is sorted by label, the first records may all have the same.
        repeats, is_named = 0 < distinct <= max(2, len(self.values) // 2), likely < len(LABEL_NAMES)
        return repeats or is_named, distinct > 1 or is_named, -likely, -distinct

    @property
    def fit_as_time(self) -> tuple[bool, bool]:
        times = sum(
            bool(moments_in(value) or re.fullmatch(r"[12]\d{3}", value)) for value in self.values[:20]
        )
        return 2 * times > len(self.values[:20]), len(set(self.values)) > 1


def likely_options(corpus: Corpus, present: Sequence[str], by_time: bool) -> dict[str, Any]:
    """The reading options that would probably work, where a wanted field is not among those that are `present`."""
    reading, options = corpus.reading, dict[str, Any]()
    if not reading.no_header and any(map(_is_prose, present)):
        options["no_header"], present = True, [str(number + 1) for number in range(len(present))]
    try:
        looks, problems = _looks(corpus, replace(reading, **options), list(filter(None, present)))
    except TermsiftError:
        return {}
    if reading.encoding == "utf-8" and undecodable("utf-8") in problems:
        options["encoding"] = "cp1252"
    known = {look.name.strip().casefold() for look in looks}
    lacks_text = not known.issuperset(map(str.casefold, reading.text_field))
    lacks_label = reading.label_field.casefold() not in known and not (
        reading.ignores_own_labels
        or reading.label_from != "field"
        or any(each.labels for each in corpus.sources)
    )
    fields = {}
    if lacks_text:
        fields["text_field"] = _best({look.name: (look.words > 0, look.words) for look in looks})
    if lacks_label and not by_time and any(source.format == "warc" for source in corpus.sources):
        fields["label_from"] = "host"
    elif lacks_label:
        others = [look for look in looks if look.name not in (*reading.text_field, *fields.values())]
        fields["label_field"] = _best(
            {look.name: look.fit_as_time if by_time else look.fit_as_label for look in others}
        )
    return options | fields if fields and all(fields.values()) else {}


def first_fields(corpus: Corpus) -> list[str] | None:
    """Those of the first records, if they have fields and can be read without being used up."""
    if not corpus.can_be_read_twice:
        return None
    # The error for a field that no record has lists those that they do have.
    reading = replace(
        corpus.reading, text_field=("termsift_asks",), limit=10, every_record=True, side_labels=None
    )
    first, audit = Corpus(reading, corpus.sources[:1], corpus.records, storage=corpus.storage), Audit()
    try:
        for batch in first.batches():
            audit.add(batch.audit)
        audit.check(reading)
    except MissingField as error:
        return error.present
    except TermsiftError:
        pass  # the run itself reports it
    return None


def _best(fits: Mapping[str, tuple[Any, ...]]) -> str | None:
    """The first item of a fit says whether the field will do at all."""
    return max((name for name in fits if fits[name][0]), key=fits.__getitem__, default=None)


def _is_prose(cell: str) -> bool:
    """Whether a cell of a first row is data, and no column's name. A survey names its columns by questions."""
    has_many_words = len(cell.split()) > 4 or (len(cell) > 7 and len(UNSPACED.findall(cell)) > 3)
    return has_many_words and not cell.rstrip().endswith(("?", ":", "？"))


def _looks(corpus: Corpus, reading: Reading, names: list[str]) -> tuple[list[Look], set[str]]:
    """Also gives what is wrong with any of the records."""
    if not (names and corpus.can_be_read_twice):
        return [], set()
    reading = replace(
        reading,
        text_field=tuple(names[:MOST_FIELDS]),
        limit=SAMPLED_RECORDS,
        unlabelled=True,
        side_labels=None,
        where=(),
        group=None,
        within=None,
        carried=(),
    )
    batches = list(Corpus(reading, corpus.sources[:1], corpus.records, storage=corpus.storage).batches())
    filled = [batch.fields for batch in batches if batch.documents]
    columns = (Texts.join(fields[place] for fields in filled) for place in range(len(reading.text_field)))
    looks = [
        Look(name, list(filter(str.strip, texts.strings())))
        for name, texts in zip(reading.text_field, columns, strict=True)
    ]
    return looks, {problem.cause for batch in batches for problem in batch.audit.problems}
