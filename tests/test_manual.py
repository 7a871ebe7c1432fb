"""The examples of the README and the manual run, those that need a cluster or public data apart."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from termsift.flags import COMMANDS, GROUPS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    shutil.copytree(ROOT / "examples", "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    text = page.read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if "examples/" not in code or "spark" in code:
            continue
        if language == "console":
            command, _, shown = code.removeprefix("$ ").partition("\n")
            finished = subprocess.run(
                command, shell=True, env=environment, capture_output=True, text=True, check=False
            )
            assert " ".join(shown.removesuffix("...\n").split()) in " ".join(
                (finished.stderr + finished.stdout).split()
            )
        else:
            subprocess.run(
                [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code],
                env=environment,
                check=True,
            )
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists()


def test_every_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    flags = [
        flag
        for flags in (*GROUPS.values(), *(command.own for command in COMMANDS.values()))
        for flag in flags
    ]
    assert [
        flag.names
        for flag in flags
        if flag.names[0][0] == "-" and not any(name in manual for name in flag.names)
    ] == []
