import os
import shutil
import subprocess
import sys
import sysconfig

import pybind11
import pytest

from tests.support import ROOT, lacking

pytestmark = pytest.mark.slow


def test_the_kernel_under_asan_and_ubsan(tmp_path):
    if sys.platform != "linux" or not shutil.which("g++"):
        lacking("g++ on Linux")
    package = shutil.copytree(
        ROOT / "src/termsift", tmp_path / "termsift", ignore=shutil.ignore_patterns("*.so")
    )
    flags = ["-std=c++17", "-O1", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    flags += ["-isystem", pybind11.get_include(), "-isystem", sysconfig.get_path("include")]
    subprocess.run(["g++", *flags, *ROOT.glob("native/*.cpp"), "-o", package / "_kernel.so"], check=True)

    # The C++ library is preloaded too, or ASan cannot follow exceptions.
    runtimes = [
        subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    environment = os.environ | {
        "LD_PRELOAD": " ".join(runtimes),
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONPATH": str(tmp_path),
    }
    where = [sys.executable, "-c", "from termsift import _kernel; print(_kernel.__file__)"]
    assert subprocess.check_output(where, env=environment, text=True).startswith(str(package))
    tests = [
        sys.executable,
        "-m",
        "pytest",
        "-qsx",
        "-p",
        "no:cacheprovider",
        *ROOT.glob("tests/kernel/test_kernel*.py"),
    ]
    finished = subprocess.run(tests, env=environment, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout[-3000:] + finished.stderr[:5000]
