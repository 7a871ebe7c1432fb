"""Where a job's tasks find their input and leave their output: a private folder, gone afterwards."""

import getpass
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from termsift.cluster.commit import RemoteDraft
from termsift.errors import TermsiftError
from termsift.filesystems import PARTS, Entry, Files, is_remote, literal
from termsift.output.atomic import new_folder


def hadoop_user() -> str:
    return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()


def private_home(parent: str | None) -> str:
    return (
        f"{parent.rstrip('/')}/termsift-{hadoop_user()}"
        if parent
        else f"hdfs:///user/{hadoop_user()}/.termsift"
    )


class Workspace(ExitStack):
    """What is shared is uploaded to `home` on HDFS. Without a home, tasks see this machine's files."""

    def __init__(self, files: Files, home: str | None, temp_dir: str | None) -> None:
        super().__init__()
        self.files, self.home, self.remote = files, home, home is not None
        local_dir = None if is_remote(temp_dir or "") else temp_dir
        self.local = Path(
            self.enter_context(tempfile.TemporaryDirectory(prefix="termsift-", dir=local_dir))
        ).resolve()
        self._staged = self.local / f"run-{os.urandom(6).hex()}"
        self._staged.mkdir()
        self.root = f"{home}/{self._staged.name}" if home else str(self._staged)
        self._uploaded = False
        self._archive: str | None = None
        self._numbers = count()
        self._to_remove: list[str] = []
        self.callback(self._remove_remote)

    def new_path(self) -> Path:
        return self.local / f"file-{next(self._numbers)}"

    def share(self, path: str) -> str:
        """The path by which tasks reach a file or folder. Its name is plain, whatever the user's was."""
        if is_remote(path):
            return path
        name = f"shared-{next(self._numbers)}"
        (self._staged / name).symlink_to(os.path.abspath(path))
        return f"{self.root}/{name}"

    def upload(self, archive: Path | None = None) -> str | None:
        """Copies what is shared, once. Gives the URI of `archive`, which is kept for later runs."""
        if self.home and not self._uploaded:
            self._archive, self._uploaded = self._upload(self.home, archive), True
        return self._archive

    def claim(self) -> None:
        """Must come before tasks write below `root`, so that it is private and is removed. `upload` does it too."""
        if self.home and self.root not in self._to_remove:
            self._claim(self.home, self.files.hadoop.list("-d", self.home))

    def remove(self, folder: str) -> None:
        if self.remote:
            self.files.hadoop.run("-rm", "-r", "-skipTrash", folder)
        else:
            shutil.rmtree(folder)

    def _claim(self, home_uri: str, found: list[Entry]) -> None:
        hadoop = self.files.hadoop
        home = next((entry for entry in found if entry.is_folder), None)
        if home is None:
            hadoop.run("-mkdir", "-p", home_uri)
        elif home.owner not in (hadoop_user(), "") and not home_uri.startswith("hdfs:///user/"):
            raise TermsiftError(f"{home_uri} belongs to {home.owner}; choose another --temp-dir")
        if home is None or home.permissions[4:10] != "------":
            hadoop.run("-chmod", "700", home_uri)
        self._to_remove.append(self.root)

    def _upload(self, home_uri: str, archive: Path | None) -> str | None:
        hadoop = self.files.hadoop
        cached = f"{home_uri}/{archive.name}" if archive else None
        found = hadoop.list("-d", home_uri, *filter(None, [cached]))
        if self.root not in self._to_remove:
            self._claim(home_uri, found)
        missing = archive if archive and all(entry.is_folder for entry in found) else None
        if missing:
            (self._staged / missing.name).symlink_to(missing)
        hadoop.run("-put", str(self._staged), home_uri)
        if missing and cached:
            try:
                hadoop.run("-mv", f"{self.root}/{missing.name}", cached)
            except TermsiftError:  # another run cached it first
                return f"{self.root}/{missing.name}"
        return cached

    @contextmanager
    def job_output(self, output: str | None, overwrite: bool) -> Iterator[str]:
        """A place for a job's output. If all goes well, its `PARTS` then become `output`."""
        if output is None or not is_remote(output):
            place = f"{self.root}/output-{next(self._numbers)}"
            yield place
            if output is not None:
                with new_folder(output, overwrite) as draft:
                    self._download(f"{place}/{PARTS}", draft)
            return
        remote = RemoteDraft(self.files.hadoop, output)
        try:
            yield remote.place
            remote.commit(overwrite)
        finally:
            if not remote.holds_old_output:
                self._to_remove.append(remote.uri)

    def _download(self, folder: str, draft: Path) -> None:
        if is_remote(folder):
            self.files.hadoop.run("-get", f"{folder}/*", draft.as_uri())
        else:
            for file in Path(folder).iterdir():
                shutil.move(file, draft)

    def _remove_remote(self) -> None:
        if self._to_remove:
            with suppress(TermsiftError):  # it must not hide the error that ended the run
                self.files.hadoop.run("-rm", "-r", "-f", "-skipTrash", *map(literal, self._to_remove))
