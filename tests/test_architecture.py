"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support import ROOT

# The entry points inside an engine's folder belong to the front door.
ENTRY_POINTS = {"spark_jobs.submit.run_termsift"}


def imports():
    """Each module's imports within termsift, even those inside functions."""
    folders = {ROOT / "src/termsift": ROOT / "src/termsift"}
    folders |= {ROOT / name: ROOT for name in ("jobs", "spark_jobs", "local_sim", "conf")}
    for folder, base in folders.items():
        for path in folder.rglob("*.py"):
            name = ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__")
            statements = [
                node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)
            ]
            yield (
                name,
                {
                    node.module.removeprefix("termsift").lstrip(".") or node.names[0].name
                    for node in statements
                    if node.module.startswith("termsift")
                },
            )


def test_a_part_imports_only_those_above_it_in_the_manual():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    order = [name for row in rows for name in re.findall(r"`(\w+)`", row)]
    upward = [
        (module, imported)
        for module, own in imports()
        if module not in ENTRY_POINTS and not module.startswith("__")
        for imported in own
        if order.index(imported.partition(".")[0]) > order.index(module.partition(".")[0])
    ]
    assert upward == []


def test_no_modules_import_each_other():
    others = {module: own - {module} for module, own in imports()}
    assert len(list(TopologicalSorter(others).static_order())) > 100


def test_a_plain_score_or_report_loads_no_extra(pets):
    calls = f"termsift.score('{pets}'); termsift.report('{pets}', 'page.html')"
    source = f"import sys, termsift; {calls}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"scipy", "sklearn", "pandas", "matplotlib", "pyspark", "mrjob", "lxml"} & set(loaded)
