"""Brings the driver's own files to executors that may share no disk with it."""

import os
import zipfile
from pathlib import Path

from termsift.spark_jobs.runtime.executors import Executors
from termsift.storage.storage import Storage
from termsift.storage.uris import absolute
from termsift.storage.workspace import SharedDisk, Workspace, remote_workspace


def workspace_for(executors: Executors, storage: Storage, temp_dir: str | None) -> Workspace:
    if remote := remote_workspace(storage, temp_dir, executors.master == "yarn"):
        return remote
    return (
        SharedDisk(storage, temp_dir) if executors.are_here else SentWorkspace(executors, storage, temp_dir)
    )


class SentWorkspace(Workspace):
    """What executors do not see is sent as one archive, which Spark unpacks in each one's working folder."""

    def __init__(self, executors: Executors, storage: Storage, temp_dir: str | None) -> None:
        super().__init__(storage, temp_dir)
        self.root, self._executors = self.staged.name, executors
        self._seen: dict[int, bool] = {}  # by device: the first file asked for speaks for its disk

    def sends(self, path: str) -> bool:
        if not self.storage.at(path).is_local:
            return False
        if Path(path).is_relative_to(self.local):
            return True
        if (device := os.stat(path).st_dev) not in self._seen:
            self._seen[device] = self._executors.see(absolute(path))
        return not self._seen[device]

    def share(self, path: str) -> str:
        return super().share(path) if self.sends(path) else absolute(path)

    def upload(self, archive: Path | None = None) -> None:
        # Spark serves it to new executors for as long as the session lasts.
        bundle = self._executors.kept_folder / f"{self.root}.zip"
        with zipfile.ZipFile(bundle, "w", strict_timestamps=False) as zipped:
            for top, _, names in os.walk(self.staged, followlinks=True):
                for path in (Path(top, name) for name in names):
                    zipped.write(path, path.relative_to(self.staged))
        self._executors.add_archive(bundle, self.root)
