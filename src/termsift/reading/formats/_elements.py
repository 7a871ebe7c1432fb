"""The fields of XML elements. Some tags stand within a word, as in CO<sub>2</sub>, and others part words."""

import re
from collections.abc import Callable
from typing import Any

from lxml import etree

# XML has no fixed tags. These are from HTML, TEI, JATS and DocBook, and any other parts words.
TYPESETTING = set("b bold em emph emphasis hi i italic sc strong sub sup wbr".split())
WITHIN_WORDS = set(
    "a abbr add c choice corr damage del ex expan font g ins orig reg seg sic span supplied u unclear".split()
)
# A raised number after a word cites something. After a short unit, as in km2, it is a power.
CITED_WORD = re.compile(r"[a-z]{3}$")
NO_BREAK = "\0"  # XML cannot hold it


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def names_in(element: Any) -> list[str]:
    attributes = [f"@{local_name(key)}" for key in element.attrib]
    return attributes + [local_name(child.tag) for child in element.iterchildren(etree.Element)]


def finder_of(path: str) -> Callable[[Any], list[str]]:
    """Steps are parted by / or by dots, and // goes to any depth. `.` is the element itself, and @name an attribute."""
    written = re.findall(r"(/*)([^/]+)", path if "/" in path else path.replace(".", "/"))
    steps = [(step, step.lstrip("@").rpartition(":")[2], len(slashes) > 1) for slashes, step in written]

    def find(element: Any) -> list[str]:
        found = [element]
        for step, name, at_any_depth in steps:
            if at_any_depth:
                found = list(dict.fromkeys(below for each in found for below in each.iter(etree.Element)))
            if step[0] == "@":
                return [value for each in found for key, value in each.items() if local_name(key) == name]
            if step != ".":
                found = [child for each in found for child in each.iterchildren("{*}" + name)]
            if at_any_depth:
                found = _outermost(found, element)
        return list(map(text_of_element, found))

    return find


def _outermost(found: list[Any], root: Any) -> list[Any]:
    """In order, and without those whose text is part of another's."""
    chosen = set(found)
    return [each for each in root.iter() if each in chosen and chosen.isdisjoint(each.iterancestors())]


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
    return local_name(node.tag).lower() if node is not None and isinstance(node.tag, str) else ""
