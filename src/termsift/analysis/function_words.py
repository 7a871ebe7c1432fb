"""The words that a phrase neither starts nor ends with."""

from collections.abc import Sequence

# The package's list of English stop words lacks these.
MORE_ENGLISH = "also can just may might must shall since unless upon us whether whose will within yet"
# A negation turns a phrase around, so it may stand at either end.
NEGATIONS = {
    "bulgarian": "не без никога",
    "catalan": "no ni sense mai",
    "czech": "ne bez není nikdy",
    "danish": "ikke ingen aldrig uden",
    "dutch": "niet geen niets nooit zonder",
    "english": "no not nor cannot",
    "finnish": "ei en et emme ette eivät ilman",
    "french": "ne pas non sans aucun jamais",
    "german": "nicht nichts kein keine keinem keinen keiner keines nie ohne",
    "hindi": "न नहीं",
    "hungarian": "ne nem nincs nélkül",
    "indonesian": "tidak tak bukan belum tanpa",
    "italian": "non senza mai",
    "norwegian": "ikke ikkje ingen uten",
    "polish": "nie bez nigdy",
    "portuguese": "não nem sem nunca",
    "romanian": "nu nici fără",
    "russian": "не нет ни без никогда",
    "slovak": "nie bez",
    "spanish": "no ni sin nunca nada",
    "swedish": "inte ej icke ingen inget utan",
    "turkish": "değil yok hiç",
    "ukrainian": "не ні без",
    "arabic": "لا لم لن ليس",
    "vietnamese": "không chưa",
}


def function_words_of(languages: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """And the negations that have an apostrophe. English stands in where no language has a list."""
    from stop_words import AVAILABLE_LANGUAGES, get_stop_words

    words: set[str] = set()
    for language in [each for each in languages if each in AVAILABLE_LANGUAGES] or ["english"]:
        more = MORE_ENGLISH.split() if language == "english" else []
        words |= {*get_stop_words(language), *more} - set(NEGATIONS.get(language, "").split())
    negations = {word for word in words if word.endswith("n't")}
    return tuple(sorted(words - negations)), tuple(sorted(negations))
