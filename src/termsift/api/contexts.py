"""`context`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack, overload

import pyarrow as pa

from termsift.analysis import Analyser, read_query
from termsift.analysis.options import LONGEST_NGRAM
from termsift.analysis.queries import phrases_in
from termsift.api.session import Session
from termsift.errors import TermsiftError, counted, listing
from termsift.options.declaring import PathLike
from termsift.options.functions import command
from termsift.options.own import ContextOptions
from termsift.output.summary import reading_notes
from termsift.reading.corpus import Corpus
from termsift.reading.labels import labels_of, naturally_sorted
from termsift.reporting.context import SCHEMA, ContextFinder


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

    Terms match as they do in `score` under the same options. The id is `id_field`, or the `group`, or the name of a
    file that is one document, or the record's number from 1. A document in several classes has rows for each.
    """
    if "terms" not in options:
        raise TermsiftError("give --terms, the words or phrases to find")
    with Session("context", inputs, output, options) as session:
        session.refuse_clusters("context")
        corpus = session.corpus(session.with_listed(inputs))
        # A file that is one document gives its name for any field.
        are_files = bool(corpus.sources) and all(source.format == "text" for source in corpus.sources)
        named_by = session["id_field"] or session["group"] or ("name" if are_files else None)
        carried = () if named_by is None else (str(named_by),)
        corpus = replace(corpus, reading=replace(corpus.reading, carried=carried, keeps_order=True))
        session.check_results(corpus)
        analyser = (
            session.analyser if "ngrams" in options else _for_phrases(session["terms"], session.analyser)
        )
        query = read_query(session["terms"], analyser)
        # Without n-grams of their own, a Chinese word's pairs of characters are no more than how it is found.
        session.notes += [note for note in query.notes if analyser.stem or " is read as " not in note]
        finder = ContextFinder(
            corpus.reading, analyser, query.terms, session["window"], labels_of(session["classes"])
        )
        rows = _rows(session, finder, session.prepared(corpus))
        return session.deliver(pa.RecordBatchReader.from_batches(SCHEMA, rows))


def _for_phrases(terms: str, analyser: Analyser) -> Analyser:
    """With n-grams as long as the longest phrase, so that it is sought whole and not word by word."""
    longest = max((len(phrase.words) for phrase in phrases_in(terms, analyser).values()), default=1)
    return replace(analyser, ngrams=(1, min(LONGEST_NGRAM, max(longest, analyser.ngrams[1]))))


def _rows(session: Session, finder: ContextFinder, corpus: Corpus) -> Iterator[pa.RecordBatch]:
    yield from finder.stream(corpus, session.local.workers)
    if unknown := set(finder.classes or ()) - finder.classes_seen:
        raise TermsiftError(
            f"there is no class {min(unknown)!r}; the classes are {listing(naturally_sorted(finder.classes_seen))}"
        )
    session.record.figures["documents"] = finder.documents
    found = f"{counted(finder.occurrences, 'occurrence')} in {finder.documents_with:,}"
    session.tell(*reading_notes(finder.scan.audit), f"{found} of {counted(finder.documents, 'document')}")
