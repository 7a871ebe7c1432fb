"""Reads documents for a model as its own corpus was read."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from termsift.api.session import Session
from termsift.errors import TermsiftError, flag, needing_extra
from termsift.options.declaring import PathLike
from termsift.reading.files import Source, is_wide, open_source
from termsift.reading.options import BLOCK_SIZE, LABEL_OPTIONS, Reading
from termsift.reading.sources import SourceFinder
from termsift.reading.suffixes import ARCHIVE, suffix_of
from termsift.storage.storage import Storage
from termsift.storage.uris import plain_path

if TYPE_CHECKING:
    from termsift.learning.models.model import Model

# How a model's own corpus was read is the default for others. Its filters are not.
INHERITED = ("text_field", *LABEL_OPTIONS)


def loaded(model: "Model | PathLike") -> "Model":
    with needing_extra("learn", "a model"):
        from termsift.learning.models.model import Model
    return model if isinstance(model, Model) else Model.load(model)


def inherit(
    session: Session, model: "Model", inputs: object, given: Mapping[str, Any], fields: Sequence[str]
) -> None:
    """`fields` are the options whose defaults are those that the model was trained with."""
    defaults = {
        name: model.reading[name] for name in fields if model.reading.get(name) not in (None, "mixed")
    }
    saved = {name: value for name, value in _saved_alike(model, inputs, given).items() if name not in given}
    session.inherit(defaults | saved)
    if len(model.vocabulary.analyser.fields) not in (0, len(session.reading.text_field)):
        raise TermsiftError(
            f"the model tells {len(model.vocabulary.analyser.fields)} text fields apart; name as many"
        )
    if saved:
        listed = " ".join(
            flag(name) if value is True else f"{flag(name)} {value!r}" for name, value in saved.items()
        )
        session.notes.append(f"read as the model's own corpus was, with {listed}")


def _saved_alike(model: "Model", inputs: object, given: Mapping[str, Any]) -> dict[str, Any]:
    """How the model's corpus was saved, as far as the inputs seem to be saved the same way."""
    saved = model.reading.get("saved")
    named: Any = inputs if isinstance(inputs, list | tuple) else [inputs]
    if not (saved and isinstance(saved, dict) and named and isinstance(named[0], str | os.PathLike)):
        return {}
    storage, paths = Storage.current(), list(map(plain_path, named))
    format = given.get("format", saved.get("format"))
    sources = SourceFinder(format or "jsonl", storage).find(paths)
    if format != saved.get("format") or {suffix_of(each.name) for each in sources}.isdisjoint(
        model.reading["suffixes"]
    ):
        return {}
    contradicted = _contradicted(saved, given, sources[0], storage)
    if "format" not in given and len({os.path.dirname(each.path) for each in sources}) > 1:
        # In a folder for each class a file is one document, whatever its lines look like.
        contradicted.add("format")
    return {name: value for name, value in saved.items() if name not in contradicted}


def _contradicted(
    saved: Mapping[str, Any], given: Mapping[str, Any], source: Source, storage: Storage
) -> set[str]:
    """The options that cannot be meant for this file."""
    names = set()
    if not all(
        str(field).isdecimal() for field in Reading(text_field=given.get("text_field", "1")).text_field
    ):
        names.add("no_header")
    if source.size is None or source.format == ARCHIVE:
        return names
    with open_source(source, storage) as (stream, _):
        head = stream.read(BLOCK_SIZE)
    # An encoding such as Latin-1 decodes any bytes, and would make other words of UTF-8.
    text = head.decode(errors="replace")[:-1]
    wide = is_wide(saved.get("encoding", "utf-8"))
    if "\ufffd" not in text and "\0" not in text and (wide or not text.isascii()):
        names.add("encoding")
    if "delimiter" in saved and saved["delimiter"].encode() not in head.lstrip().partition(b"\n")[0]:
        names.add("delimiter")
    return names
