"""Where a job's tasks find what is on the driver's disk: a private folder, gone afterwards."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from termsift.errors import TermsiftError
from termsift.storage.file_system import Entry, FileSystem
from termsift.storage.names import PARTS
from termsift.storage.storage import Storage
from termsift.storage.task_files import Delivery
from termsift.storage.uris import absolute, is_remote, local_only


class Workspace(ExitStack):
    """For tasks that see this machine's files."""

    def __init__(self, storage: Storage, temp_dir: str | None) -> None:
        super().__init__()
        self.storage = storage
        scratch = tempfile.TemporaryDirectory(prefix="termsift-", dir=local_only(temp_dir))
        self.local = Path(self.enter_context(scratch)).resolve()
        self.staged = self.local / f"run-{os.urandom(6).hex()}"
        self.staged.mkdir()
        self.root = str(self.staged)  # as tasks see it
        self._numbers = count()

    def new_path(self) -> Path:
        return self.local / f"file-{next(self._numbers)}"

    def sends(self, path: str) -> bool:
        """Whether tasks get a copy of the file."""
        return False

    def system_for_tasks(self, path: str) -> FileSystem:
        return self.storage.at(self.root if self.sends(path) else path)

    def share(self, path: str) -> str:
        """The path by which tasks reach a file or folder. Its name is plain, whatever the user's was."""
        if is_remote(path):
            return path
        name = f"shared-{next(self._numbers)}"
        (self.staged / name).symlink_to(os.path.abspath(path))
        return f"{self.root}/{name}"

    def share_as_one(self, paths: Sequence[str]) -> str:
        with open(bundle := self.new_path(), "wb") as file:
            for path in paths:
                with open(path, "rb") as member:
                    shutil.copyfileobj(member, file)
        return self.share(str(bundle))

    def upload(self, archive: Path | None = None) -> str | None:
        """Brings what is shared within the tasks' reach, once. Gives the URI of `archive`, if that was sent."""
        return None

    def remove(self, folder: str) -> None:
        self.storage.at(folder).remove(folder)

    @contextmanager
    def job_output(self, output: str | None, overwrite: bool) -> Iterator[tuple[str, Delivery | None]]:
        """A place for a Hadoop job's output, which the job makes. If all goes well, its tasks' files become `output`.

        They are in the `PARTS` of that place, unless there is another way to deliver them.
        """
        place = f"{self.root}/output-{next(self._numbers)}"
        if output is None:
            yield place, None
            return
        with self.storage.publish(output, overwrite) as draft:
            if self.storage.at(output).is_local:
                yield place, None
                self._download(f"{place}/{PARTS}", draft.folder())
            elif is_remote(self.root) and (direct := draft.job_place()):
                yield direct, None
            else:
                yield place, Delivery(draft.task_place(), self.storage)

    def _download(self, parts: str, folder: Path) -> None:
        for file in Path(parts).iterdir():
            shutil.move(file, folder)


class SharedDisk(Workspace):
    """A local path is the same on every node."""

    def share(self, path: str) -> str:
        return absolute(path)


class StoreWorkspace(Workspace):
    """What is shared is uploaded to a folder in `temp_dir`, on an object store."""

    def __init__(self, storage: Storage, temp_dir: str) -> None:
        super().__init__(storage, temp_dir)
        self.root = f"{temp_dir.rstrip('/')}/termsift-{self.staged.name}"

    def sends(self, path: str) -> bool:
        return not is_remote(path)

    def upload(self, archive: Path | None = None) -> None:
        self.callback(self.remove, self.root)
        self.storage.at(self.root).deliver(self.staged, self.root)


class HadoopWorkspace(Workspace):
    """What is shared goes to a private folder: in `temp_dir` if that is a URI, in `parent`, or in the user's home."""

    def __init__(self, storage: Storage, temp_dir: str | None, parent: str | None = None) -> None:
        super().__init__(storage, temp_dir)
        self._hadoop = hadoop = storage.hadoop
        self._parent = parent = temp_dir if temp_dir and is_remote(temp_dir) else parent
        if parent:
            self._home = f"{parent.rstrip('/')}/termsift-{hadoop.user}"
        elif hadoop.default_root.startswith("file:"):
            self._home = f"{Path.home().as_uri()}/.termsift"
        else:
            self._home = f"{hadoop.default_root}/user/{hadoop.user}/.termsift"
        self.root = f"{self._home}/{self.staged.name}"
        self._uploaded = False
        self._archive: str | None = None

    def sends(self, path: str) -> bool:
        return not is_remote(path)

    def upload(self, archive: Path | None = None) -> str | None:
        """It keeps the archive for later runs."""
        if not self._uploaded:
            self._archive, self._uploaded = self._upload(archive), True
        return self._archive

    def remove(self, folder: str) -> None:
        self._hadoop.remove_quietly(folder)

    def _download(self, parts: str, folder: Path) -> None:
        self._hadoop.run("-get", f"{parts}/*", folder.as_uri())

    def _claim(self, found: list[Entry]) -> None:
        """Comes before anything is written below `root`, so that it is private and is removed."""
        hadoop = self._hadoop
        home = next((entry for entry in found if entry.is_folder), None)
        if home is None:
            hadoop.run("-mkdir", "-p", self._home)
        elif self._parent and home.owner not in (hadoop.user, ""):
            raise TermsiftError(f"{self._home} belongs to {home.owner}; choose another --temp-dir")
        if home is None or home.permissions[4:10] != "------":
            hadoop.run("-chmod", "700", self._home)
        self.callback(hadoop.remove_quietly, self.root)

    def _upload(self, archive: Path | None) -> str | None:
        hadoop = self._hadoop
        cached = f"{self._home}/{archive.name}" if archive else None
        self._claim(found := hadoop.entries("-d", self._home, *filter(None, [cached])))
        missing = archive if archive and all(entry.is_folder for entry in found) else None
        if missing:
            (self.staged / missing.name).symlink_to(missing)
        hadoop.run("-put", str(self.staged), self._home)
        if missing and cached:
            try:
                hadoop.run("-mv", f"{self.root}/{missing.name}", cached)
            except TermsiftError:  # another run cached it first
                return f"{self.root}/{missing.name}"
        return cached


def remote_workspace(storage: Storage, temp_dir: str | None, on_yarn: bool) -> Workspace | None:
    """For Spark, if it has a file system at hand that all nodes reach."""
    if temp_dir and is_remote(temp_dir) and not storage.at(temp_dir).is_hadoops:
        return StoreWorkspace(storage, temp_dir)
    return HadoopWorkspace(storage, temp_dir) if on_yarn or is_remote(temp_dir or "") else None
