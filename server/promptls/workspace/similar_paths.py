"""Finds the file that a missing path may mean: one with a name like it, or one that has moved."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from promptls.language.spelling import nearest

_MOST_FOLDERS, _MOST_PATHS, _CUTOFF = 100, 3, 0.6
NamesIn = Callable[[Path], Sequence[str]]


def similar_paths(missing: Path, start: Path, root: Path, names_in: NamesIn) -> list[Path]:
    """The likeliest first. Only the folders under `root` that are nearest to `start` are searched."""
    folders = list(_folders_around(missing.parent if missing.parent.is_dir() else start, root, names_in))
    wanted = missing.name.lower()
    moved = [folder / name for folder, names in folders for name in names if name.lower() == wanted]
    misspelt: list[Path] = []
    for folder, names in folders[:1]:
        files = [Path(name) for name in names if not name.endswith("/")]
        # Every table ends alike, so only the stems tell how close two names are.
        by_stem = {file.stem: file for file in files if file.suffix.lower() == missing.suffix.lower()}
        misspelt += [folder / by_stem[stem] for stem in nearest(missing.stem, by_stem, _CUTOFF)]
        misspelt += [folder / file for file in files if file.stem == missing.stem]
    return list(dict.fromkeys(moved or misspelt))[:_MOST_PATHS]


def _folders_around(first: Path, root: Path, names_in: NamesIn) -> Iterator[tuple[Path, Sequence[str]]]:
    pending, seen = deque([first]), {first}
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return
        folder = pending.popleft()
        yield folder, (names := names_in(folder))
        inner = (folder / name for name in names if name.endswith("/"))
        for near in (*inner, folder.parent):
            if near not in seen and near.is_relative_to(root) and not os.path.islink(near):
                seen.add(near)
                pending.append(near)
