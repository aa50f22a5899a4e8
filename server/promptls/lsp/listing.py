"""The prompt files in the workspace's folders."""

import time
from pathlib import Path

from promptls.workspace.disk import prompt_files
from promptls.workspace.files import real_path

# A walk that takes longer than this is reused for a while, since clients ask every few seconds.
_SLOW_WALK_SECONDS, _REUSE_FACTOR = 0.05, 50
# A lone file may lie in a home folder, which is too large to search whole.
MAX_FOLDERS_OUTSIDE_WORKSPACE = 2000


class FolderListing:
    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self._walks: dict[Path, tuple[float, list[Path]]] = {}

    def expire(self) -> None:
        self._walks = {}

    def paths(self, also_in: Path | None = None) -> list[Path]:
        found = [path for folder in self.folders for path in self._walk(folder, None)]
        if also_in and not any(real_path(also_in).is_relative_to(real_path(each)) for each in self.folders):
            found += self._walk(also_in, MAX_FOLDERS_OUTSIDE_WORKSPACE)
        return list(dict.fromkeys(found))

    def _walk(self, folder: Path, most_folders: int | None) -> list[Path]:
        started = time.monotonic()
        expires, paths = self._walks.get(folder, (0, []))
        if started >= expires:
            paths = list(prompt_files(folder, None, most_folders))
            took = time.monotonic() - started
            self._walks[folder] = started + took * _REUSE_FACTOR if took > _SLOW_WALK_SECONDS else 0, paths
        return paths
