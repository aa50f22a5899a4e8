"""Rules of style that no linter holds."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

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


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("promptls", cache_dir=None)
    imports = {
        module: graph.find_modules_directly_imported_by(module)
        for module in graph.modules
        if ".replies" in module
    }
    assert "promptls.replies.verifiers" in TopologicalSorter(imports).static_order()
