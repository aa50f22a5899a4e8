"""Files and folders that are about to move, and what must change with them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from promptls.syntax.text import Edit
from promptls.workspace.files import real_path


class Moves:
    """Made from each old path and its new one."""

    def __init__(self, new_paths: Mapping[Path, Path]) -> None:
        self.new_paths = {entry_path(old): entry_path(new) for old, new in new_paths.items()}

    def after(self, path: Path) -> Path:
        """Where it will be, be it moved itself, with a folder, or not at all."""
        path = entry_path(path)
        for moved in (path, *path.parents):
            if moved in self.new_paths:
                return self.new_paths[moved] / path.relative_to(moved)
        return path

    def path_from(self, holder: Path, target: Path) -> str:
        """How one file will name the other."""
        return Path(os.path.relpath(self.after(target), self.after(holder).parent)).as_posix()


@dataclass
class Updates:
    """The edits are for the files where they are now. The warnings say what they cannot keep working."""

    edits: dict[Path, set[Edit]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, path: Path, edit: Edit) -> None:
        self.edits.setdefault(real_path(path), set()).add(edit)


def entry_path(path: Path) -> Path:
    """As `real_path`, but a link stays a link, since that is what moves."""
    return real_path(path.parent) / path.name
