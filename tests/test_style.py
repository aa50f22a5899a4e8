"""Rules of style that no linter holds."""

import ast
import importlib
import inspect
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import promptls

PACKAGE = Path(promptls.__file__).parent


def test_no_two_classes_share_a_name():
    files_by_name = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                files_by_name[node.name.lstrip("_")].append(path.relative_to(PACKAGE).as_posix())
    assert "Prompt" in files_by_name
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}


def test_imports_make_no_circle():
    graph = grimp.build_graph("promptls", cache_dir=None)
    # Settings imports these inside two of its methods, which only a file with `input` calls.
    for helper in "input_keys", "input_linking":
        graph.remove_import(
            importer="promptls.language.config.settings", imported=f"promptls.language.config.{helper}"
        )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "promptls.replies.verifiers" in TopologicalSorter(imports).static_order()


@pytest.mark.parametrize("package", ["promptls", "promptls.replies", "promptls.guide"])
def test_all_that_is_public_has_a_docstring(package):
    module = importlib.import_module(package)
    docstrings = {}
    for name in set(module.__all__) - {"__version__"}:
        value = getattr(module, name)
        # A dataclass or a named tuple that has none is given its signature.
        docstrings[name] = None if (value.__doc__ or "").startswith(f"{name}(") else value.__doc__
        for member_name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            is_code = inspect.isroutine(member) or isinstance(member, property)
            if is_code and not member_name.startswith("_"):
                docstrings[f"{name}.{member_name}"] = inspect.getdoc(member)
    assert docstrings
    assert [name for name, docstring in docstrings.items() if not docstring] == []
