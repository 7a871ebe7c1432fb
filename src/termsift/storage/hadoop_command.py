"""The `hadoop` command."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, cast

from termsift.errors import TermsiftError
from termsift.storage.file_system import Entry
from termsift.storage.uris import literal

MISSING = "No such file"
LISTED = re.compile(r"([-d]\S+) +\S+ +(\S*) +.*?(\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.*)")


class Hadoop:
    """Each call starts a JVM, so callers make few."""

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
                output, abandoned = cast(IO[bytes], process.stdout), True
                try:
                    yield output
                    abandoned = bool(output.read(1))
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

    def remove_quietly(self, uri: str) -> None:
        with suppress(TermsiftError):  # it must not hide the error that ended the run
            self.run("-rm", "-r", "-f", "-skipTrash", literal(uri))

    def lines(self, pattern: str) -> list[bytes]:
        """Of the files that match a glob, if any do."""
        return self.run("-cat", pattern, harmless=MISSING).splitlines()

    def entries(self, *arguments: str) -> list[Entry]:
        lines = self.run("-ls", *arguments, harmless=MISSING).decode().split("\n")
        listed = filter(None, map(LISTED.fullmatch, lines))
        return [Entry(row[4], row[1][0] == "d", int(row[3]), row[2], row[1]) for row in listed]
