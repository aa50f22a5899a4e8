"""MkDocs hooks, so that pages that are written for reading in the repository also work as a site."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
_LINKED_PATH = re.compile(r"(?<=\]\()[\w./-]+(?=[)#])")
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
_CODE_SPAN = re.compile(r"(`+).+?\1")
_SOURCE_SUFFIXES = {".prompt", ".py", ".csv", ".json", ".jsonl", ".toml"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Adds a page for each file or folder outside docs/ that a link leads to."""
    for page in files.documentation_pages():
        _adapt(page, DOCS / page.src_uri, files, config)
    return files


def _adapt(page: File, source: Path, files: Files, config: MkDocsConfig) -> None:
    def link_in_site(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        if not target.exists():
            return link[0]  # MkDocs reports it
        address = _address_of(target)
        if not target.is_relative_to(DOCS) and files.get_file_from_path(address) is None:
            content, inclusion = _as_markdown(target), InclusionLevel.NOT_IN_NAV
            files.append(added := File.generated(config, address, content=content, inclusion=inclusion))
            if target.suffix == ".md":
                _adapt(added, target, files, config)
        return posixpath.relpath(address, posixpath.dirname(page.src_uri) or ".")

    linked = _LINKED_PATH.sub(link_in_site, page.content_string)
    page.content_string = _TABLE_ROW.sub(_with_bare_bars, linked)


def _address_of(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return f"repository/{path.relative_to(ROOT).as_posix().removesuffix('.md')}.md"


def _as_markdown(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    shown = [path] if path.is_file() else filter(_is_source, sorted(path.iterdir()))
    listings = [
        f'`````{file.suffix[1:] or "text"} title="{file.name}"\n{file.read_text(encoding="utf-8")}`````'
        for file in shown
    ]
    return "\n\n".join([f"# {path.relative_to(ROOT).as_posix()}", *listings])


def _is_source(path: Path) -> bool:
    return path.suffix in _SOURCE_SUFFIXES and ".results" not in path.suffixes


def _with_bare_bars(row: re.Match[str]) -> str:
    """In a table, GitHub needs a backslash before a bar in code, and MkDocs would print it."""
    return _CODE_SPAN.sub(lambda code: code[0].replace("\\|", "|"), row[0])
