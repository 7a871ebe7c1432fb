"""The `hadoop` command, or the same program from Spark's jars where there is none."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

from termsift.errors import TermsiftError, TransientError
from termsift.storage.file_system import Entry
from termsift.storage.site import (
    core_site,
    hadoop_homes,
    hadoop_user,
    in_container,
    shell_from_jars,
    write_site,
)
from termsift.storage.uris import literal

MISSING = "No such file|is not a directory"
PASSING = re.compile(
    r"ConnectException|Connection (refused|reset)|timed out|safe ?mode|standby", re.IGNORECASE
)
LISTED = re.compile(r"([-d]\S+) +\S+ +(\S*) +.*?(\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.*)")
# A site may have every JVM log on standard output, where it would pass for a file's content.
NO_LOGS = "-XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -XX:-PrintGC -XX:-PrintGCDetails -XX:+DisplayVMOutputToStderr"
# YARN kills a container whose processes reserve too much memory, even if they never use it.
SMALL = "-Xms32m -Xmx256m -XX:CompressedClassSpaceSize=48m -XX:ReservedCodeCacheSize=48m -XX:ActiveProcessorCount=1"


class Hadoop:
    """Each call starts a JVM, so callers make few. `settings` gives those that go beyond the site's files."""

    def __init__(
        self, command: Sequence[str] | None = None, settings: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        self._preferred, self._settings, self.user = list(command or []), settings, hadoop_user()

    def __getstate__(self) -> dict[str, Any]:
        """Tasks get the settings only if the driver has needed them too."""
        return {**vars(self), "_settings": dict}

    @cached_property
    def settings(self) -> dict[str, str]:
        return dict(self._settings())

    @property
    def command(self) -> list[str]:
        if command := self._installed():
            return command
        raise TermsiftError(
            "no `hadoop` command was found; set HADOOP_HOME, or try the job without a cluster by --engine sim"
        )

    @property
    def is_installed(self) -> bool:
        """Or whether Spark has settings for file systems, and the jars that they name."""
        return bool(self._installed() or (self.settings and shell_from_jars("")))

    @cached_property
    def default_root(self) -> str:
        """The URI of the file system that a path without a scheme is on."""
        named = self.settings.get("fs.defaultFS") or core_site().get("fs.defaultFS") or self.root_of("")
        return "hdfs://" if named.startswith("hdfs:") else re.sub(r"^(\w+://[^/]*).*", r"\1", named)

    def root_of(self, root: str) -> str:
        """As Hadoop spells it in full."""
        return self.run("-df", f"{root}/").decode().splitlines()[-1].split()[0]

    def class_path(self) -> str:
        listed = subprocess.run([*self.command, "classpath", "--glob"], capture_output=True, check=False)
        return listed.stdout.decode().strip().rpartition("\n")[2]

    def environment(self) -> dict[str, str]:
        options = " ".join([os.environ.get("_JAVA_OPTIONS", ""), NO_LOGS, SMALL if in_container() else ""])
        # Without a UTF-8 locale, Java turns other letters in names into question marks.
        return os.environ | {"LC_ALL": "C.UTF-8", "_JAVA_OPTIONS": options, "HADOOP_USER_NAME": self.user}

    @contextmanager
    def stream(self, *arguments: str, harmless: str | None = None) -> Iterator[IO[bytes]]:
        """The output of `hadoop fs`. Leaving before its end stops the command.

        It may fail if each complaint matches the pattern `harmless`.
        """
        with tempfile.TemporaryFile() as errors, self._shell() as shell:
            with subprocess.Popen(
                [*shell, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=self.environment(),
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
                _raise_unless(harmless, arguments[0], errors.read().decode(errors="replace"))

    def run(self, *arguments: str, harmless: str | None = None) -> bytes:
        with self.stream(*arguments, harmless=harmless) as output:
            return output.read()

    def remove_quietly(self, uri: str) -> None:
        with suppress(TermsiftError):  # it must not hide the error that ended the run
            self.run("-rm", "-r", "-f", "-skipTrash", literal(uri))

    def lines(self, pattern: str) -> Iterator[bytes]:
        """Of the files that match a glob, if any do. They are copied first, so no log can come among them."""
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            self.run("-get", pattern, Path(folder).as_uri(), harmless=MISSING)
            yield from lines_in(sorted(Path(folder).glob("[!.]*")))

    def entries(self, *arguments: str) -> list[Entry]:
        lines = self.run("-ls", *arguments, harmless=MISSING).decode().split("\n")
        listed = filter(None, map(LISTED.fullmatch, lines))
        return [Entry(row[4], row[1][0] == "d", int(row[3]), None, row[2], row[1]) for row in listed]

    def _installed(self) -> list[str]:
        """Looked up at each use, since a node may keep Hadoop elsewhere than the driver does."""
        if self._preferred and shutil.which(self._preferred[0]):
            return self._preferred
        found = map(shutil.which, [*(f"{home}/bin/hadoop" for home in hadoop_homes()), "hadoop"])
        return list(filter(None, found))[:1]

    @contextmanager
    def _shell(self) -> Iterator[list[str]]:
        with tempfile.TemporaryDirectory(prefix="termsift-") as folder:
            # In a private file, because every user can see a command line.
            write_site(settings := Path(folder, "settings.xml"), self.settings)
            own = ["-conf", str(settings)] if self.settings else []
            if self._installed() or not (shell := shell_from_jars(folder)):
                yield [*self.command, "fs", *own]
            else:
                write_site(Path(folder, "core-site.xml"), {})  # the shell will not start without one
                yield [*shell, *own]


def lines_in(files: Iterable[Path]) -> Iterator[bytes]:
    for path in files:
        with open(path, "rb") as file:
            yield from (line.removesuffix(b"\n") for line in file)


def _raise_unless(harmless: str | None, verb: str, log: str) -> None:
    lines = [line for line in log.splitlines() if not line.startswith(("Picked up", "\t"))] or ["no message"]
    causes = [line for line in lines if line.lstrip("-").startswith(verb[1:])] or lines[-1:]
    if not (harmless and all(re.search(harmless, cause) for cause in causes)):
        raise (TransientError if PASSING.search(causes[0]) else TermsiftError)(
            f"hadoop fs failed: {causes[0]}"
        )
