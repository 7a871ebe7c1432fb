"""Packs termsift and its libraries for nodes that have only a bare Python."""

import hashlib
import importlib.util
import json
import os
import py_compile
import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.metadata import Distribution
from pathlib import Path

from termsift.mapreduce import node
from termsift.mapreduce.libraries import ARRAY_LIBRARIES, least_versions, libraries_for_nodes
from termsift.storage.storage import Storage

PACKAGES = ("termsift", "termsift.jobs", "termsift.spark_jobs", "termsift.conf")
UNUSED = re.compile(
    r"(^|/)(tests|include|__pycache__|examples)/|^\.\.|^pyarrow/src/|flight|\.(pyi|pyx|pxd|pxi|pyc)$"
)
FOLDER_ON_NODES = "termsift_env"


def packed(for_spark: bool = False) -> Path:
    """The archive, named by its content and built only once."""
    own = dict(_own_files())
    libraries = libraries_for_nodes(for_spark)
    facts = {node.PYTHON_FILE: node.this_python(), node.LEAST_VERSIONS_FILE: least_versions()}
    digest = hashlib.sha256(json.dumps(facts).encode())
    for name, path in sorted(own.items()):
        digest.update(name.encode() + path.read_bytes())
    for library in libraries.values():
        digest.update(f"{library.name} {library.version} {library.read_text('RECORD')}".encode())

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "termsift")
    archive = cache / f"termsift-{digest.hexdigest()[:20]}.zip"
    if not archive.exists():
        cache.mkdir(parents=True, exist_ok=True)
        files = dict(_library_files(libraries)) | own | {"node.py": Path(node.__file__)}
        with Storage().publish(str(archive)) as draft:
            _write(draft.file(), files, facts)
        for old in sorted(cache.glob("termsift-*.zip"), key=os.path.getmtime)[:-4]:
            old.unlink(missing_ok=True)
    return archive


def _own_files() -> Iterator[tuple[str, Path]]:
    for package in PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for path in folder.rglob("*"):
            name = f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}"
            if path.is_file() and not UNUSED.search(name):
                yield name, path


def _library_files(libraries: dict[str, Distribution]) -> Iterator[tuple[str, Path]]:
    for name, library in libraries.items():
        folder = f"{node.ARRAYS}/" if name in ARRAY_LIBRARIES else ""
        for file in library.files or ():
            path = Path(str(file.locate()))
            if path.is_file() and not UNUSED.search(file.as_posix()):
                yield folder + file.as_posix(), path


def _write(destination: Path, files: dict[str, Path], facts: Mapping[str, object]) -> None:
    with (
        zipfile.ZipFile(
            destination, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for name, fact in facts.items():
            archive.writestr(name, json.dumps(fact))
        for name, path in files.items():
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
