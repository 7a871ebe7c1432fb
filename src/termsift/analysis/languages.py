"""Languages by name or code, and their stemmers."""

import ctypes
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from termsift import _kernel
from termsift.arrays import Texts
from termsift.errors import TermsiftError

# ISO 639-1, and the codes by which the stop-words package knows Czech and Norwegian.
CODES = {
    "ar": "arabic", "bg": "bulgarian", "ca": "catalan", "cs": "czech", "cz": "czech", "da": "danish",
    "de": "german", "el": "greek", "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian",
    "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "ne": "nepali", "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sk": "slovak", "sr": "serbian", "st": "sesotho",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "uk": "ukrainian", "vi": "vietnamese", "yi": "yiddish",
}  # fmt: skip


def language_of(flag: str, given: str, known: Collection[str]) -> str:
    name = CODES.get(given.lower(), given.lower())
    if name not in known:
        raise TermsiftError(f"{flag} {given!r} is unknown; the languages are {', '.join(sorted(known))}")
    return name


def stemmer_for(language: str, version: str | None) -> Any:
    """Snowball's releases change stems, so only the one that made some terms can find them again."""
    import Stemmer

    made, here = (str(each).split(".")[:2] for each in (version, Stemmer.version()))
    if made != here:
        wanted = "2" if made[0] == "2" else ".".join(made)  # PyStemmer 2.2 calls itself 2.0.1
        raise TermsiftError(
            f"the stems were made by PyStemmer {version}, and {Stemmer.version()} here would give others; "
            f"install 'PyStemmer=={wanted}.*', or count or train again"
        )
    return Stemmer.Stemmer(language, 0)


def bulk_stemmer(language: str, version: str | None) -> Callable[[Texts], tuple[Any, Any]]:
    """PyStemmer's own methods hold the interpreter lock, so the kernel calls the Snowball library within it."""
    import Stemmer

    stemmer, library = stemmer_for(language, version), ctypes.CDLL(Stemmer.__file__)
    if not hasattr(library, "sb_stemmer_new"):  # a module for Windows exports nothing
        return lambda words: Texts.of(stemmer.stemWords(words.strings()))
    functions = (library[f"sb_stemmer_{name}"] for name in ("new", "stem", "length", "delete"))
    return partial(
        _kernel.stems_of, [ctypes.cast(each, ctypes.c_void_p).value or 0 for each in functions], language
    )
