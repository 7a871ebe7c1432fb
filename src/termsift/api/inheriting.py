"""Reads documents for a model as its own corpus was read."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from termsift.analysis import Analysing
from termsift.api.session import Session
from termsift.errors import TermsiftError, flag, needing_extra
from termsift.filesystems import Files, is_remote, plain_path
from termsift.reading.batch import BLOCK_SIZE
from termsift.reading.files import Source, open_source
from termsift.reading.sources import SourceFinder, suffix_of
from termsift.settings import PathLike

if TYPE_CHECKING:
    from termsift.models.model import Model

# How a model's own corpus was read is the default for others. Its filters are not.
INHERITED = ("text_field", "label_field", "label_from", "label_separator", "label_pattern", "label_bins")


def session_for(
    model: "Model | PathLike", inputs: object, options: Mapping[str, Any], fields: Sequence[str]
) -> tuple["Model", Session]:
    """`fields` are the options whose defaults are those that the model was trained with."""
    with needing_extra("learn", "a model"):
        from termsift.models.model import Model
    loaded = model if isinstance(model, Model) else Model.load(os.fspath(model))
    given = {name: value for name, value in options.items() if value is not None}
    defaults = {name: loaded.reading[name] for name in fields if loaded.reading.get(name, "mixed") != "mixed"}
    saved = {name: value for name, value in _saved_alike(loaded, inputs, given).items() if name not in given}
    session = Session(inputs, defaults | saved | given)
    session.inherited = (defaults | saved).keys() - given.keys()
    if session.given(Analysing):
        raise TermsiftError("a model carries its own analyser; leave out the analysing options")
    if len(loaded.vocabulary.analyser.fields) not in (0, len(session.reading.text_field)):
        raise TermsiftError(
            f"the model tells {len(loaded.vocabulary.analyser.fields)} text fields apart; name as many"
        )
    if saved:
        listed = " ".join(
            flag(name) if value is True else f"{flag(name)} {value!r}" for name, value in saved.items()
        )
        session.notes.append(f"read as the model's own corpus was, with {listed}")
    return loaded, session


def _saved_alike(model: "Model", inputs: object, given: Mapping[str, Any]) -> dict[str, Any]:
    """How the model's corpus was saved, if the inputs are files with the same suffixes."""
    saved = model.reading.get("saved")
    named: Any = inputs if isinstance(inputs, list | tuple) else [inputs]
    if not (saved and isinstance(saved, dict) and named and isinstance(named[0], str | os.PathLike)):
        return {}
    format = given.get("format", saved.get("format"))
    sources = SourceFinder(format or "jsonl", Files()).find(list(map(plain_path, named)))
    if format != saved.get("format") or not {suffix_of(each.name) for each in sources} & set(
        model.reading["suffixes"]
    ):
        return {}
    if "encoding" in saved and _is_plainly_utf8(sources[0]):
        return {name: value for name, value in saved.items() if name != "encoding"}
    return saved


def _is_plainly_utf8(source: Source) -> bool:
    """An encoding such as Latin-1 decodes any bytes, and would make other words of these."""
    if source.size is None or is_remote(source.path):
        return False
    with open_source(source) as (stream, _):
        text = stream.read(BLOCK_SIZE).decode(errors="replace")[:-1]
    return not text.isascii() and "\ufffd" not in text
