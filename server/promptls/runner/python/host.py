"""The program that imports one Python file of a project, and calls its functions.

It imports nothing of promptls. Each message is one line of JSON. A request has `seconds`, and either `source`
to import or `name` to call. Its answer is `value` with `reason`, or `error`. Before that may come `imported`.
"""

import faulthandler
import json
import os
import reprlib
import sys
import traceback
from collections.abc import Coroutine
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = Path(os.__file__).resolve().parent
_LONGEST_TEXT = 2000


class Host:
    """`root` is the project's folder. Both paths are real."""

    def __init__(self, path: Path, root: Path) -> None:
        self._path, self._root = path, root
        self._module = ModuleType(path.stem)
        # The pipes get copies of their own, since a function may print or read.
        self._requests, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def serve(self) -> None:
        """On a hang or a crash, faulthandler answers with the stack, even from inside C code."""
        faulthandler.enable(self._answers, all_threads=False)
        for line in self._requests:
            request = json.loads(line)
            faulthandler.dump_traceback_later(request["seconds"], exit=True, file=self._answers)
            try:
                answer = self._import(request["source"]) if "source" in request else self._call(request)
            except BaseException as error:
                answer = {"error": self._described(error)}
            faulthandler.cancel_dump_traceback_later()
            sys.stdout.flush()
            self._tell(answer)
        os._exit(0)  # no thread that a function left behind is waited for

    def _import(self, source: str) -> dict[str, object]:
        self._watch_imports()
        folder = str(self._path.parent)
        sys.path[:] = [folder, *sys.path, str(self._root)]
        name = self._path.stem.replace(".", "_")
        name = f"{name}_" if name in sys.modules else name
        # As a package, it can import a neighbour with `from .` too.
        loader = SourceFileLoader(name, str(self._path))
        spec = spec_from_file_location(name, self._path, loader=loader, submodule_search_locations=[folder])
        assert spec is not None
        self._module = sys.modules[name] = module_from_spec(spec)
        exec(compile(source.encode("latin-1"), self._path, "exec"), vars(self._module))
        return {"value": [name for name, found in vars(self._module).items() if callable(found)]}

    def _watch_imports(self) -> None:
        """Tells the very source that runs. Cached bytecode would miss a second edit within a second."""
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if not self._is_of_the_project(loader.path):
                return usual(loader, name)
            source = loader.get_data(loader.path)
            self._tell({"imported": os.path.abspath(loader.path), "source": source.decode("latin-1")})
            return compile(source, os.path.abspath(loader.path), "exec")

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def _is_of_the_project(self, file_name: str) -> bool:
        path = Path(os.path.abspath(file_name))
        if file_name.startswith("<") or not path.is_relative_to(self._root):
            return False
        is_installed = not _INSTALLED.isdisjoint(path.relative_to(self._root).parts)
        return not (is_installed or path.resolve().is_relative_to(_STANDARD_LIBRARY))

    def _call(self, request: dict[str, Any]) -> dict[str, object]:
        value = getattr(self._module, request["name"])(request["reply"], request["case"])
        if isinstance(value, Coroutine):
            import asyncio

            value = asyncio.run(value)
        has_reason = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str | None)
        value, reason = value if has_reason else (value, "")
        plain = _plain(value)
        shown = reprlib.repr(value) if plain is None else ""
        return {"value": plain, "reason": (reason or "")[:_LONGEST_TEXT], "shown": shown}

    def _described(self, error: BaseException) -> str:
        """With the last line of its traceback that is the project's own."""
        frames = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
        message = traceback.format_exception_only(error)[0].strip()
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "<string>", error.lineno))
            message = f"{type(error).__name__}: {error.msg}"
        own = [(name, line) for name, line in frames if name != __file__ and self._is_of_the_project(name)]
        places = (f" at {Path(os.path.relpath(name, self._path.parent)).as_posix()}:{at}" for name, at in own)
        return "".join(["it raised ", message[:_LONGEST_TEXT], *list(places)[-1:]])

    def _tell(self, message: dict[str, object]) -> None:
        self._answers.write(json.dumps(message) + "\n")
        self._answers.flush()


def _plain(value: Any) -> bool | float | None:
    """None unless it is a truth or a number, such as numpy's."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool):
        return value
    return float(value) if hasattr(value, "__float__") and not isinstance(value, str) else None


if __name__ == "__main__":
    Host(Path(sys.argv[1]), Path(sys.argv[2])).serve()
