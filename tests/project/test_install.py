"""termsift works outside its checkout, however it was installed."""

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


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_scores_and_reports(repository, pets, quick_builds, kind):
    source = f"git+{repository.as_uri()}"
    if kind != "git":
        subprocess.run(
            [sys.executable, "-m", "build", "-n", f"--{kind}", "-o", "dist", repository], check=True
        )
        [source] = Path("dist").iterdir()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "fresh"], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", "fresh", "install", "-q", "--no-compile", source],
        check=True,
    )
    assert parse_scores(subprocess.check_output(["fresh/bin/termsift", "score", pets])) == reference.score(
        PETS
    )
    subprocess.run(["fresh/bin/termsift", "report", pets, "-o", "pets.html"], check=True)
    assert (ROOT / "src/termsift/reporting/assets/main.js").read_bytes() in Path("pets.html").read_bytes()
