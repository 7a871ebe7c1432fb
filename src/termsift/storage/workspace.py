"""Where a job's tasks find their input and leave their output: a private folder, gone afterwards."""

import getpass
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.storage.file_system import Entry
from termsift.storage.names import PARTS
from termsift.storage.storage import Storage
from termsift.storage.uris import absolute, is_remote


class Workspace(ExitStack):
    """For tasks that see this machine's files."""

    def __init__(self, storage: Storage, temp_dir: str | None) -> None:
        super().__init__()
        self.storage = storage
        scratch = tempfile.TemporaryDirectory(
            prefix="termsift-", dir=None if is_remote(temp_dir or "") else temp_dir
        )
        self.local = Path(self.enter_context(scratch)).resolve()
        self._staged = self.local / f"run-{os.urandom(6).hex()}"
        self._staged.mkdir()
        self.root = str(self._staged)
        self._numbers = count()

    def new_path(self) -> Path:
        return self.local / f"file-{next(self._numbers)}"

    def share(self, path: str) -> str:
        """The path by which tasks reach a file or folder. Its name is plain, whatever the user's was."""
        if is_remote(path):
            return path
        name = f"shared-{next(self._numbers)}"
        (self._staged / name).symlink_to(os.path.abspath(path))
        return f"{self.root}/{name}"

    def share_all(self, paths: Sequence[str]) -> list[str]:
        """What a task gives `fetch_all` for some files of one file system."""
        return list(map(absolute, paths))

    def upload(self, archive: Path | None = None) -> str | None:
        """Brings what is shared within the tasks' reach. Gives the URI of `archive`, if that was sent."""
        return None

    def remove(self, folder: str) -> None:
        shutil.rmtree(folder)

    @contextmanager
    def job_output(self, output: str | None, overwrite: bool) -> Iterator[str]:
        """A place for a Hadoop job's output, which the job makes. If all goes well, its `PARTS` become `output`."""
        place = f"{self.root}/output-{next(self._numbers)}"
        if output is None:
            yield place
            return
        with self.storage.publish(output, overwrite) as draft:
            if direct := draft.job_place():
                yield direct
            else:
                yield place
                self._download(f"{place}/{PARTS}", draft.folder())

    @contextmanager
    def tasks_output(self, output: str | None, overwrite: bool) -> Iterator[str]:
        """The same for tasks that each deliver their own files."""
        with self.job_output(output, overwrite) as place:
            if output is not None and place.startswith(self.root):
                self._prepare(place)
            yield place

    def _prepare(self, place: str) -> None:
        os.makedirs(f"{place}/{PARTS}")

    def _download(self, parts: str, folder: Path) -> None:
        for file in Path(parts).iterdir():
            shutil.move(file, folder)


class SharedDisk(Workspace):
    """A local path must be the same on every node, as for Spark's own readers."""

    def share(self, path: str) -> str:
        return absolute(path)


class HdfsWorkspace(Workspace):
    """What is shared is uploaded to a private folder: within `temp_dir` if that is a URI, or else `parent`."""

    def __init__(self, storage: Storage, temp_dir: str | None, parent: str | None = None) -> None:
        super().__init__(storage, temp_dir)
        self._user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()
        parent = temp_dir if temp_dir and is_remote(temp_dir) else parent
        self._home = (
            f"{parent.rstrip('/')}/termsift-{self._user}"
            if parent
            else f"hdfs:///user/{self._user}/.termsift"
        )
        self.root = f"{self._home}/{self._staged.name}"
        self._claimed = self._uploaded = False
        self._archive: str | None = None

    def share_all(self, paths: Sequence[str]) -> list[str]:
        """Local files go up as one, since each copy starts a JVM."""
        if is_remote(paths[0]) or len(paths) == 1:
            return list(map(self.share, paths))
        with open(bundle := self.new_path(), "wb") as file:
            for path in paths:
                with open(path, "rb") as member:
                    shutil.copyfileobj(member, file)
        return [self.share(str(bundle))]

    def upload(self, archive: Path | None = None) -> str | None:
        """It copies once, and keeps the archive for later runs."""
        if not self._uploaded:
            self._archive, self._uploaded = self._upload(archive), True
        return self._archive

    def remove(self, folder: str) -> None:
        self.storage.hadoop.run("-rm", "-r", "-skipTrash", folder)

    def _prepare(self, place: str) -> None:
        if not self._claimed:
            self._claim(self.storage.hadoop.entries("-d", self._home))

    def _download(self, parts: str, folder: Path) -> None:
        self.storage.hadoop.run("-get", f"{parts}/*", folder.as_uri())

    def _claim(self, found: list[Entry]) -> None:
        """Comes before anything is written below `root`, so that it is private and is removed."""
        hadoop = self.storage.hadoop
        home = next((entry for entry in found if entry.is_folder), None)
        if home is None:
            hadoop.run("-mkdir", "-p", self._home)
        elif home.owner not in (self._user, "") and not self._home.startswith("hdfs:///user/"):
            raise TermsiftError(f"{self._home} belongs to {home.owner}; choose another --temp-dir")
        if home is None or home.permissions[4:10] != "------":
            hadoop.run("-chmod", "700", self._home)
        self.callback(hadoop.remove_quietly, self.root)
        self._claimed = True

    def _upload(self, archive: Path | None) -> str | None:
        hadoop = self.storage.hadoop
        cached = f"{self._home}/{archive.name}" if archive else None
        found = hadoop.entries("-d", self._home, *filter(None, [cached]))
        if not self._claimed:
            self._claim(found)
        missing = archive if archive and all(entry.is_folder for entry in found) else None
        if missing:
            (self._staged / missing.name).symlink_to(missing)
        hadoop.run("-put", str(self._staged), self._home)
        if missing and cached:
            try:
                hadoop.run("-mv", f"{self.root}/{missing.name}", cached)
            except TermsiftError:  # another run cached it first
                return f"{self.root}/{missing.name}"
        return cached


def spark_workspace(storage: Storage, temp_dir: str | None, on_yarn: bool) -> Workspace:
    on_hdfs = on_yarn or is_remote(temp_dir or "")
    return HdfsWorkspace(storage, temp_dir) if on_hdfs else SharedDisk(storage, temp_dir)
