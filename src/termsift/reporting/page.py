"""Puts a report's contents, style and script in one file that loads nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = ("elements.js", "charts.js", "model.js", "explorer.js", "overview.js", "results.js", "main.js")


def page_of(contents: dict[str, Any]) -> bytes:
    assets = files("termsift.reporting") / "assets"
    style = (assets / "style.css").read_text("utf-8")
    script = "\n".join((assets / name).read_text("utf-8") for name in SCRIPTS)
    # Without a "<", no text can end the element that holds it.
    data = json.dumps(contents, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = Template((assets / "page.html").read_text("utf-8")).substitute(
        style=style, style_hash=_digest(style), script=script, script_hash=_digest(script), data=data
    )
    return page.encode(errors="backslashreplace")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
