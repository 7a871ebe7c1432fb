"""The text of HTML. Some tags stand within a word, as in CO<sub>2</sub>, and others part words.

Style sheets often set links and spans apart, as in menus. So their edges part words where a new one seems to start: at
a capital, or where a digit meets a letter. A raised number after a word cites something, but after a short unit, as in
km2, it is a power.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import Any

from termsift import _kernel
from termsift.arrays import Texts


class Role(IntEnum):
    RUNNING = 1  # a browser sets it in the running line
    LINK = 2
    STYLED = 3
    RAISED = 4
    CODE = 5  # unseen, and not HTML
    HIDDEN = 6
    RUBY = 7
    READING = 8  # how a ruby's word is pronounced
    LITERAL = 9  # seen, and not HTML


class Letter(IntEnum):
    NONE = 0
    LOWER = 1
    UPPER = 2
    CASELESS = 3
    DIGIT = 4


TAGS = {
    Role.RUNNING: "abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr s samp small strike "
    "strong sub time tt u var wbr",
    Role.LINK: "a",
    Role.STYLED: "span",
    Role.RAISED: "sup",
    Role.CODE: "script style",
    Role.HIDDEN: "template",
    Role.RUBY: "ruby rb",
    Role.READING: "rt rp",
    Role.LITERAL: "title textarea",
}
LETTERS = {"Ll": Letter.LOWER, "Lu": Letter.UPPER, "Lo": Letter.CASELESS, "Nd": Letter.DIGIT}
END_OF_ALPHABETS = 0x2000


def visible_texts(pages: Texts) -> Texts:
    return Texts(*_rules().visible_texts(pages))


def tags_in(pages: Texts, names: Sequence[str], attributes: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """For each opening tag of some names: its page's number, its name, and the values of some attributes, if any."""
    numbers, codes, values = _rules().tags(pages, names, attributes)
    columns = (Texts(*each).strings() for each in values)
    return zip(numbers.tolist(), map(names.__getitem__, codes.tolist()), *columns, strict=True)


@cache
def _rules() -> _kernel.HtmlRules:
    import html.entities

    return _kernel.HtmlRules(
        {tag: role for role, tags in TAGS.items() for tag in tags.split()},
        html.entities.html5 | {f"#{code}": html.unescape(f"&#{code};") for code in range(128, 160)},
        bytes(LETTERS.get(unicodedata.category(chr(code)), Letter.NONE) for code in range(END_OF_ALPHABETS)),
    )
