"""What a Python file defines, read from its text. It is never imported here."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from promptls.language.files import BadFile, File

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)
ANY_NAME = "*"  # `from x import *` may bring any


class Defined(NamedTuple):
    """A name at the top of the file. Only of a `def` is more known than its place."""

    line: int  # from 0
    signature: str = ""
    docstring: str = ""
    takes_two_arguments: bool = True  # false only if it surely does not


def names_defined(file: File) -> Mapping[str, Defined]:
    """Raises BadFile if it is no valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(_definitions(ast.parse(file.content).body))
    except SyntaxError as error:
        raise BadFile(f"line {error.lineno or 1} is no valid Python: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise BadFile("it is no valid Python, or is nested too deeply") from None


def _definitions(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, Defined]]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name, _function(node)
        elif isinstance(node, ast.ClassDef):
            yield node.name, Defined(node.lineno - 1)
        elif isinstance(node, ast.alias):
            yield node.asname or node.name, Defined(node.lineno - 1)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, Defined(node.lineno - 1)
        elif not isinstance(node, _SCOPES):
            yield from _definitions(ast.iter_child_nodes(node))


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Defined:
    parameters = node.args
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    most = len(parameters.posonlyargs) + len(parameters.args)
    fits = most - len(parameters.defaults) <= 2 and (most >= 2 or parameters.vararg is not None)
    # A decorator may give it other parameters.
    takes_two = bool(node.decorator_list) or (fits and all(parameters.kw_defaults))
    signature = f"def {node.name}({ast.unparse(parameters)}){returns}"
    return Defined(node.lineno - 1, signature, ast.get_docstring(node) or "", takes_two)
