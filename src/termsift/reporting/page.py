"""Puts a report's contents, style and script in one file that loads nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = "elements tables charts model search rates address explorer overview results trends main".split()
_encoded = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def page_of(contents: dict[str, Any]) -> bytes:
    assets = files("termsift.reporting") / "assets"
    style = (assets / "style.css").read_text("utf-8")
    script = "\n".join((assets / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    page = Template((assets / "page.html").read_text("utf-8")).substitute(
        style=style,
        style_hash=_digest(style),
        script=script,
        script_hash=_digest(script),
        data=_as_data(contents),
    )
    return page.encode(errors="backslashreplace")


def size_in_page(value: Any) -> int:
    return len(_as_data(value).encode(errors="backslashreplace"))


def _as_data(value: Any) -> str:
    """Without a "<", no text can end the element that holds it."""
    return _encoded(value).replace("<", "\\u003c")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
