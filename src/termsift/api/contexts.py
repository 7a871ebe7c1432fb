"""`context`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack, overload

import pyarrow as pa

from termsift.analysis import Analyser, read_query
from termsift.analysis.options import LONGEST_NGRAM
from termsift.analysis.queries import phrases_in
from termsift.api.session import Session
from termsift.errors import TermsiftError, counted
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import ContextOptions
from termsift.output.summary import idle_rules, reading_notes
from termsift.reading.corpus import Corpus
from termsift.reading.guessing import first_fields
from termsift.reading.labels import labels_of, require_known_classes
from termsift.reading.options import LABEL_OPTIONS, Reading
from termsift.reading.suffixes import ARCHIVE
from termsift.reporting.context import SCHEMA, ContextFinder

NO_TERMS = "give --terms, the words or phrases to find"


@overload
def context(inputs: object = None, *, output: None = None, **options: Unpack[ContextOptions]) -> pa.Table: ...
@overload
def context(
    inputs: object = None, *, output: PathLike, **options: Unpack[ContextOptions]
) -> pa.Table | None: ...
@command
def context(
    inputs: object = None, *, output: PathLike | None = None, **options: Unpack[ContextOptions]
) -> pa.Table | None:
    """Returns id, class, left, match, right: a row for each occurrence of `terms`, in the order of the corpus.

    >>> termsift.context([("cats", "It Purrs, and then naps")], terms="purr*", window=1, quiet=True).to_pylist()
    [{'id': '1', 'class': 'cats', 'left': 'It', 'match': 'Purrs', 'right': ', and'}]

    Terms match as they do in `score` under the same options. A document in several classes has rows for each.

    The id is `id_field`, the `group`, a field named id or url, the name of a file that is one document, or else
    the record's number from 1.
    """
    if "terms" not in options:
        raise TermsiftError(NO_TERMS)
    with Session("context", inputs, output, options) as session:
        session.refuse_clusters("context")
        corpus = _with_ids(session, session.corpus(session.with_listed(inputs)))
        session.check_results(corpus)
        analyser = _analyser_for(session["terms"], session.analyser, "ngrams" in options)
        query = read_query(session["terms"], analyser)
        session.notes += query.notes
        finder = ContextFinder(
            corpus.reading,
            analyser,
            query.terms,
            session["window"],
            labels_of(session["classes"]),
            session.local.budget,
        )
        rows = _rows(session, finder, session.prepared(corpus))
        return session.deliver(pa.RecordBatchReader.from_batches(SCHEMA, rows))


def _with_ids(session: Session, corpus: Corpus) -> Corpus:
    """It takes a field named id or url unasked, and does without labels if the records have none."""
    reading, fields = corpus.reading, first_fields(corpus)
    by_lower_case = {name.strip().casefold(): name.strip() for name in fields or ()}
    named_by = reading.id_field or reading.group or by_lower_case.get("id") or by_lower_case.get("url")
    if (
        fields is None
        and corpus.sources
        and all(source.format in ("text", ARCHIVE) for source in corpus.sources)
    ):
        named_by = named_by or "name"  # a file that is one document gives its name for any field
    if named_by is None and not reading.is_literal:
        session.notes.append("the records lose their numbers under --dedupe; name their ids with --id-field")
    lacks_labels = fields is not None and "label" not in by_lower_case
    asks_for_labels = session.given(Reading).keys() & set(LABEL_OPTIONS) or reading.side_labels
    reading = replace(
        reading,
        carried=() if named_by is None else (named_by,),
        keeps_order=True,
        every_record=lacks_labels and not asks_for_labels,
    )
    return replace(corpus, reading=reading)


def _analyser_for(terms: str, analyser: Analyser, has_ngrams: bool) -> Analyser:
    """By default its n-grams are as long as the longest phrase, so that each is sought whole."""
    if not (phrases := phrases_in(terms, analyser)):
        raise TermsiftError(NO_TERMS)
    if has_ngrams:
        return analyser
    typed, longest = max(
        ((typed, len(phrase.words)) for typed, phrase in phrases.items()), key=lambda each: each[1]
    )
    if longest > LONGEST_NGRAM:
        raise TermsiftError(f"--terms {typed!r} has more than {LONGEST_NGRAM} words; look for a part of it")
    return replace(analyser, ngrams=(1, max(longest, analyser.ngrams[1])))


def _rows(session: Session, finder: ContextFinder, corpus: Corpus) -> Iterator[pa.RecordBatch]:
    yield from finder.stream(corpus)
    require_known_classes(finder.classes or (), finder.classes_seen)
    session.notes += idle_rules(corpus.reading.regroup or (), finder.classes_seen)
    session.record.figures["documents"] = finder.documents
    found = f"{counted(finder.occurrences, 'occurrence')} in {finder.documents_with:,}"
    session.tell(*reading_notes(finder.scan.audit), f"{found} of {counted(finder.documents, 'document')}")
