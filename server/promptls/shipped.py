"""Files that live at the top of the repository and are copied into the package."""

from pathlib import Path


def shipped_file(relative_path: str) -> Path:
    package = Path(__file__).absolute().parent
    packaged = package / relative_path
    return packaged if packaged.is_file() else package.parent.parent / relative_path
