"""Packs termsift and its libraries for nodes that have only a bare Python."""

import hashlib
import importlib.metadata
import importlib.util
import json
import os
import py_compile
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from termsift.cluster import node
from termsift.output.atomic import new_file

PACKAGES = ("termsift", "termsift.jobs", "termsift.spark_jobs", "termsift.conf")
# Those that are not installed here are not needed there.
LIBRARIES = (
    "numpy",
    "pyarrow",
    "mrjob",
    "backports.zstd",
    "isal",
    "python-dateutil",
    "regex",
    "PyStemmer",
    "lxml",
    "w3lib",
    "frostwork",
    "typing-extensions",
    "warcio",
    "six",
    "standard-distutils",
    "standard-pipes",
)
# In cluster mode the driver is on a node too, and Spark asks it for pandas. Models need SciPy.
SPARK_LIBRARIES = ("pandas", "pytz", "tzdata", "scipy")
UNUSED = re.compile(
    r"(^|/)(tests|include|__pycache__|examples)/|^\.\.|^pyarrow/src/|flight|\.(pyi|pyx|pxd|pxi|pyc)$"
)
FOLDER_ON_NODES = "termsift_env"


def packed(for_spark: bool = False) -> Path:
    """The archive, named by its content and built only once."""
    own = dict(_own_files())
    libraries = list(_installed(LIBRARIES + (SPARK_LIBRARIES if for_spark else ())))
    digest = hashlib.sha256(json.dumps(node.this_python()).encode())
    for name, path in sorted(own.items()):
        digest.update(name.encode() + path.read_bytes())
    for library in libraries:
        digest.update(f"{library.name} {library.version} {library.read_text('RECORD')}".encode())

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "termsift")
    archive = cache / f"termsift-{digest.hexdigest()[:20]}.zip"
    if not archive.exists():
        cache.mkdir(parents=True, exist_ok=True)
        files = {
            file.as_posix(): Path(str(file.locate())) for library in libraries for file in library.files or ()
        }
        with new_file(str(archive)) as draft:
            _write(draft, files | own | {"node.py": Path(node.__file__)})
        for old in sorted(cache.glob("termsift-*.zip"), key=os.path.getmtime)[:-4]:
            old.unlink(missing_ok=True)
    return archive


def _own_files() -> Iterator[tuple[str, Path]]:
    for package in PACKAGES:
        spec = importlib.util.find_spec(package)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in folder.rglob("*"):
            name = f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}"
            if path.is_file() and not UNUSED.search(name):
                yield name, path


def _installed(names: Iterable[str]) -> Iterator[importlib.metadata.Distribution]:
    for name in names:
        with suppress(importlib.metadata.PackageNotFoundError):
            yield importlib.metadata.distribution(name)


def _write(destination: Path, files: dict[str, Path]) -> None:
    with (
        zipfile.ZipFile(
            destination, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        archive.writestr(node.PYTHON_FILE, json.dumps(node.this_python()))
        for name, path in files.items():
            if UNUSED.search(name) or not path.is_file():
                continue
            archive.write(path, name)
            # Nodes cannot write bytecode into their cache, and every task would compile it all again.
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            if name.endswith(".py") and py_compile.compile(
                str(path), f"{scratch}/pyc", name, invalidation_mode=mode, quiet=2
            ):
                folder, _, file = name.rpartition("/")
                archive.write(
                    f"{scratch}/pyc",
                    Path(folder, "__pycache__", Path(importlib.util.cache_from_source(file)).name),
                )
