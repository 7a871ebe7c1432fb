"""Files on local disk, and on whatever the `hadoop fs` command reaches."""

import glob
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple

from termsift.errors import TermsiftError
from termsift.swapping import recover

TABLE_MARKER = "_termsift.json"
INPUTS_FILE = "_inputs.json"
RESULTS_MARKER = "_termsift-results"
# Tasks put the files of a table or of results in this subfolder of a job's output.
PARTS = "parts"
LITTER = {"_success", "_temporary", "_logs", "__macosx", "thumbs.db", "desktop.ini"}
MARKERS = re.compile(
    r"""_(started|committed)_.* | _(spark_|common_)?metadata | _symlink_format_manifest | .*_\$folder\$
    | counted-[0-9a-f]{16}\.json  # what `count --parts` writes beside each table""",
    re.VERBOSE,
)
MISSING = "No such file"
SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://[^/]*")
LISTED = re.compile(r"([-d]\S+) +\S+ +(\S*) +.*?(\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.*)")


class Entry(NamedTuple):
    path: str
    is_folder: bool
    size: int | None  # unknown for a pipe
    owner: str = ""
    permissions: str = ""


def is_remote(path: str) -> bool:
    return SCHEME.match(path) is not None


def without_scheme(uri: str) -> str:
    """The path alone, which is the same however the file system is spelled."""
    return os.path.normpath(re.sub(r"^[a-z][a-z0-9+.-]+:(//[^/]*)?", "", uri) or "/")


def plain_path(path: str | os.PathLike[str]) -> str:
    return os.fspath(path).removeprefix("file://")


def local_uri(path: str) -> str:
    return f"file://{os.path.abspath(path)}"


def is_litter(path: str) -> bool:
    """What systems and tools leave in folders."""
    name = os.path.basename(path)
    return name.startswith(".") or name.lower() in LITTER or MARKERS.fullmatch(name) is not None


def literal(uri: str) -> str:
    """Hadoop takes every path that it reads as a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


class Hadoop:
    """The `hadoop` command. Each call starts a JVM, so callers make few."""

    def __init__(self, command: Sequence[str] | None = None) -> None:
        self._preferred = list(command or [])

    @property
    def command(self) -> list[str]:
        """Looked up at each use, since a node may keep Hadoop elsewhere than the driver does."""
        if self._preferred and shutil.which(self._preferred[0]):
            return self._preferred
        homes = (os.environ.get(name) for name in ("HADOOP_HOME", "HADOOP_PREFIX", "HADOOP_COMMON_HOME"))
        for candidate in [*(f"{home}/bin/hadoop" for home in homes if home), "hadoop"]:
            if found := shutil.which(candidate):
                return [found]
        raise TermsiftError(
            "no `hadoop` command was found; set HADOOP_HOME, or try the job without a cluster by --engine sim"
        )

    @contextmanager
    def stream(self, *arguments: str, harmless: str | None = None) -> Iterator[IO[bytes]]:
        """The output of `hadoop fs`. Leaving before its end stops the command.

        It may fail if each complaint has the words `harmless`.
        """
        # Without a UTF-8 locale, Java turns other letters in names into question marks.
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        with tempfile.TemporaryFile() as errors:
            command = [*self.command, "fs", *arguments]
            with subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, env=environment
            ) as process:
                assert process.stdout
                abandoned = True
                try:
                    yield process.stdout
                    abandoned = bool(process.stdout.read(1))
                finally:
                    if abandoned:
                        process.kill()
            if process.returncode and not abandoned:
                errors.seek(0)
                lines = errors.read().decode(errors="replace").splitlines() or ["no message"]
                causes = [line for line in lines if line.lstrip("-").startswith(arguments[0][1:])] or lines[
                    -1:
                ]
                if not (harmless and all(harmless in cause for cause in causes)):
                    raise TermsiftError(f"hadoop fs failed: {causes[0]}")

    def run(self, *arguments: str, harmless: str | None = None) -> bytes:
        with self.stream(*arguments, harmless=harmless) as output:
            return output.read()

    def list(self, *arguments: str) -> list[Entry]:
        lines = self.run("-ls", *arguments, harmless=MISSING).decode().split("\n")
        listed = filter(None, map(LISTED.fullmatch, lines))
        return [Entry(row[4], row[1][0] == "d", int(row[3]), row[2], row[1]) for row in listed]


class Files:
    """Looks at local paths and at URIs alike."""

    def __init__(self, hadoop: Hadoop | None = None) -> None:
        self.hadoop = hadoop or Hadoop()

    def matching(self, pattern: str) -> list[Entry]:
        if is_remote(pattern):
            return self.hadoop.list("-d", pattern) or self.hadoop.list("-d", literal(pattern))
        paths = (
            [pattern]
            if os.path.exists(pattern)
            else sorted(glob.glob(os.path.expanduser(pattern), recursive=True))
        )
        # `**` matches a folder and also all that is in it.
        return [
            entry for entry in map(_local_entry, paths) if not (entry.is_folder and pattern.endswith("**"))
        ]

    def matching_any(self, patterns: Sequence[str]) -> list[str]:
        """The paths that match some globs, all local or all not, in one look."""
        if patterns and is_remote(patterns[0]):
            return [entry.path for entry in self.hadoop.list("-d", *patterns)]
        return [path for pattern in patterns for path in glob.glob(pattern)]

    def is_table(self, folder: str) -> bool:
        marker = f"{folder}/{TABLE_MARKER}"
        if is_remote(folder):
            return bool(self.hadoop.list(literal(marker)))
        recover(folder)
        return os.path.isfile(marker)

    def identity(self, path: str) -> str:
        return path if is_remote(path) else os.path.realpath(path)

    def walk(self, folder: str) -> Iterator[tuple[Entry, list[str]]]:
        """Each file below a folder with the names that lead to it, leaving out litter and count tables."""
        if not is_remote(folder):
            yield from _walk_local(folder, [], ())
            return
        entries = self.hadoop.list("-R", literal(folder))
        tables = tuple(
            entry.path.removesuffix(TABLE_MARKER)
            for entry in entries
            if entry.path.endswith(f"/{TABLE_MARKER}")
        )
        for entry in entries:
            steps = os.path.relpath(without_scheme(entry.path), without_scheme(folder)).split("/")
            if not (entry.is_folder or any(map(is_litter, steps)) or entry.path.startswith(tables)):
                yield entry, steps

    @contextmanager
    def reading(self, path: str) -> Iterator[IO[bytes]]:
        with self.hadoop.stream("-cat", literal(path)) if is_remote(path) else open(path, "rb") as stream:
            yield stream

    @contextmanager
    def fetched(self, path: str) -> Iterator[str]:
        """The path of the file itself if it is local, or else of a temporary copy."""
        if not is_remote(path):
            yield path
            return
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            with self.reading(path) as stream, open(f"{folder}/copy", "wb") as copy:
                shutil.copyfileobj(stream, copy)
            yield copy.name


def _local_entry(path: str) -> Entry:
    status = os.stat(path)
    return Entry(path, stat.S_ISDIR(status.st_mode), status.st_size if stat.S_ISREG(status.st_mode) else None)


def _walk_local(
    folder: str, steps: list[str], ancestors: tuple[str, ...]
) -> Iterator[tuple[Entry, list[str]]]:
    real = os.path.realpath(folder)
    names = sorted(os.listdir(folder))
    if real in ancestors or TABLE_MARKER in names:
        return
    for name in names:
        if is_litter(name):
            continue
        entry = _local_entry(os.path.join(folder, name))
        if entry.is_folder:
            yield from _walk_local(entry.path, [*steps, name], (*ancestors, real))
        elif entry.size is not None:
            yield entry, [*steps, name]
