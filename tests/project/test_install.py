"""termsift works outside its checkout, however it was installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import reference
from tests.support import PETS, ROOT, lacking, parse_scores

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own."""
    if not (ROOT / ".git").exists():
        lacking("a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in names.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=copy, check=True)
    return copy


def install(source, **options):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "fresh"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", "fresh"]
    subprocess.run([*pip, "install", "-q", "--no-compile", source], check=True, **options)


def test_the_wheel_installs_where_there_is_no_compiler(repository, pets, quick_builds):
    """It is built from the source archive, so this tests that too."""
    if sys.platform != "linux":
        lacking("Linux")
    tools = Path(sys.executable).parent
    subprocess.run(["make", "wheel", f"BIN={tools}", "INSTALLED="], cwd=repository, check=True)
    [wheel] = (repository / "dist").iterdir()
    assert "manylinux" in wheel.name
    install(wheel, env=os.environ | {"PATH": "", "CC": "none", "CXX": "none"})
    require_working(pets)


def test_an_install_from_git(repository, pets, quick_builds):
    install(f"git+{repository.as_uri()}")
    require_working(pets)


def require_working(pets):
    assert parse_scores(subprocess.check_output(["fresh/bin/termsift", "score", pets])) == reference.score(
        PETS
    )
    subprocess.run(["fresh/bin/termsift", "report", pets, "-o", "pets.html"], check=True)
    assert (ROOT / "src/termsift/reporting/assets/main.js").read_bytes() in Path("pets.html").read_bytes()
