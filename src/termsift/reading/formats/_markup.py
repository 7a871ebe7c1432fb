"""The text of HTML and XML. Some tags stand within a word, as in CO<sub>2</sub>, and others part words."""

import re
from contextlib import suppress
from typing import Any

import lxml.html
import regex
from lxml import etree

UNSEEN = ("script", "style", "template", "rt", "rp")
# A browser sets these in the running line.
INLINE = (
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr rb ruby s samp small span "
    "strike strong sub sup time tt u var wbr"
).split()
# XML has no fixed tags. These are from HTML, TEI, JATS and DocBook, and any other parts words.
TYPESETTING = set("b bold em emph emphasis hi i italic sc strong sub sup wbr".split())
WITHIN_WORDS = set(
    "a abbr add c choice corr damage del ex expan font g ins orig reg seg sic span supplied u unclear".split()
)
# Style sheets often set links and spans apart, as in menus. So their edges are marked, and part words where a
# new one seems to start: at a capital, or where a digit meets a letter.
SEAM = "\ufdd0"
STYLED_TAG = re.compile(r"(?=</?(?:a|span)[\s>])", re.IGNORECASE)
TOUCHING_LINKS = re.compile(r"</a>(?=<a[\s>])", re.IGNORECASE)
PARTING_SEAM = regex.compile(
    rf"(?<=\p{{Ll}}){SEAM}+(?=[\p{{Lu}}\d])|(?<=\d){SEAM}+(?=\p{{L}})|(?<=\p{{Lu}}{{2}}){SEAM}+(?=\p{{Lu}}\p{{Ll}})"
)
# A raised number after a word cites something. After a short unit, as in km2, it is a power.
CITING = re.compile(r"(?<=[a-z]{3})(?=<sup[^>]*>\d)")
CITED_WORD = re.compile(r"[a-z]{3}$")
NO_BREAK = "\0"  # XML cannot hold it


def visible_text(html: str) -> str:
    html = STYLED_TAG.sub(SEAM, TOUCHING_LINKS.sub("</a> ", CITING.sub(" ", html)))
    with suppress(etree.ParserError):  # an empty page
        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        page = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
        etree.strip_elements(page, *UNSEEN, etree.Comment, with_tail=False)
        etree.strip_tags(page, *INLINE)
        return str(PARTING_SEAM.sub(" ", " ".join(page.itertext()))).replace(SEAM, "")
    return ""


def text_of_element(element: Any) -> str:
    if len(element) == 0:
        return str(element.text or "")
    text = "".join(_pieces(element))
    return re.sub(rf"\s*{NO_BREAK}\s*", "", text) if NO_BREAK in text else text


def _pieces(root: Any) -> list[str]:
    pieces: list[str] = []
    gaps: list[str] = []  # around each element that is open
    running: list[bool] = []  # whether each has text of its own, and not only fields
    for event, node in etree.iterwalk(root, ("start", "end", "comment", "pi")):
        if event == "start":
            gaps.append(_gap_around(node, running[-1]) if running else "")
            running.append(
                any(text and text.strip() for text in (node.text, *(child.tail for child in node)))
            )
            pieces += [gaps[-1], node.text or ""]
            continue
        if event == "end":
            running.pop()
            pieces.append(gaps.pop())
        if node is not root:
            pieces.append(node.tail or "")
    return pieces


def _gap_around(element: Any, in_running_text: bool) -> str:
    if element.get("break") == "no":
        return NO_BREAK
    name, previous, following = _name_of(element), element.getprevious(), element.getnext()
    touching = {
        _name_of(previous) if previous is not None and not previous.tail else "",
        "" if element.tail else _name_of(following),
    } - {""}
    if not in_running_text:
        # The children are fields, unless they make a formula such as <i>p</i><sub>1</sub>.
        together = {name, *touching}
        return "" if touching and together <= TYPESETTING and together & {"sub", "sup"} else " "
    before = (element.getparent().text if previous is None else previous.tail) or ""
    if name == "sup" and (element.text or "")[:1].isdigit() and CITED_WORD.search(before[-3:]):
        return " "
    is_empty = len(element) == 0 and not element.text
    return "" if name in TYPESETTING or (name in WITHIN_WORDS and not is_empty and not touching) else " "


def _name_of(node: Any) -> str:
    """Empty for what is no element."""
    return node.tag.rpartition("}")[2].lower() if node is not None and isinstance(node.tag, str) else ""
