"""The order of imports and the three rules that docs/architecture.md gives."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

from tests.support import ROOT

# The entry points inside an engine's folder belong to the front door.
ENTRY_POINTS = {"spark_jobs.submit.run_termsift", "spark_jobs.runtime.submitting"}
ENGINES = {"local", "jobs", "local_sim", "spark_jobs"}


def modules():
    folders = {ROOT / "src/termsift": ROOT / "src/termsift"}
    folders |= {ROOT / name: ROOT for name in ("jobs", "spark_jobs", "local_sim", "conf")}
    for folder, base in folders.items():
        for path in folder.rglob("*.py"):
            name = ".".join(path.relative_to(base).with_suffix("").parts).removesuffix(".__init__")
            yield name, list(ast.walk(ast.parse(path.read_text())))


def imports():
    """Each module's imports within termsift, even those inside functions."""
    for name, nodes in modules():
        own = [
            node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("termsift")
        ]
        yield name, {node.module.removeprefix("termsift").lstrip(".") or node.names[0].name for node in own}


def parts_with(is_sought):
    return {name for name, nodes in modules() if any(map(is_sought, nodes))}


def part_of(module):
    return module.partition(".")[0]


def test_only_storage_tells_local_from_remote():
    def tells(node):
        names = {getattr(node, key, None) for key in ("id", "attr", "name")}
        is_scheme = isinstance(node, ast.Constant) and re.fullmatch(r"\w+://", str(node.value))
        return is_scheme or names & {"is_remote", "SCHEME", "Disk", "HadoopFiles"}

    assert set(map(part_of, parts_with(tells))) == {"storage"}


def test_only_the_front_door_imports_an_engine():
    importers = {part_of(module) for module, own in imports() if ENGINES & set(map(part_of, own))}
    assert importers - ENGINES == {"api"}


def test_there_is_one_scan():
    """A corpus becomes documents only through its streams, and filters are applied by the marks of a batch."""

    def reads(node):
        return isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("streams", "marks")

    of_graphs = {"graphs.graph_input", "local.graph"}
    assert parts_with(reads) - of_graphs == {"reading.corpus", "reading.scan"}


def test_nothing_is_validated_by_assert():
    assert parts_with(lambda node: isinstance(node, ast.Assert)) == set()


def test_no_test_imports_another():
    assert [
        path.name
        for path in ROOT.glob("tests/**/*.py")
        if re.search(r"^from tests\S*\.test_", path.read_text(), re.M)
    ] == []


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
