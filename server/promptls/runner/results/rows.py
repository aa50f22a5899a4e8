"""The results file: one JSON object a line, only ever appended to."""

import json
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from promptls.language.protocols.botched import blamed
from promptls.language.reply import NO_SETTINGS, Reply, Status
from promptls.language.requests import ToolCall
from promptls.runner.models.model import RunError
from promptls.runner.results import batch
from promptls.runner.results.format_1 import OldName, parse_old_name
from promptls.runner.results.names import RequestName, Setup
from promptls.workspace.disk import naming_failures

FORMAT_VERSION, SUFFIX = 2, ".results.jsonl"
_STATUSES = get_args(Status)
_REPLY, _VERDICT, _SEARCH_END, _IMAGE = "reply", "judgement", "search", "image"


class Result(NamedTuple):
    name: RequestName | OldName  # an old one needs its prompt file to tell what it sent
    model: str
    reply: Reply
    is_verdict: bool = False  # a judge's reply
    search: str = ""  # the id of the search that asked for it
    source: Literal["run", "earlier release", "batch"] = "run"


class SearchEnd(NamedTuple):
    """It has a row of its own, since the replies that measure a winner may be those of an earlier run."""

    setup: Setup
    # The winner's outcomes. With none, it says that a plain run has followed.
    held_back: Mapping[RequestName, str]


# For each setup, the `held_back` of the search that its results end with. Reading a file keeps it up to date.
LastSearches = dict[Setup, Mapping[RequestName, str]]


def _name_in(text: object, row: Mapping[str, Any]) -> RequestName | OldName:
    old = parse_old_name(text)
    return (old.upgraded_by_row(row) or old) if old else RequestName.parse(text)


def _tool_calls_in(row: Mapping[str, Any]) -> tuple[ToolCall, ...]:
    try:
        return tuple(
            ToolCall(str(each["name"]), str(each["arguments"])) for each in row.get("tool_calls", ())
        )
    except (LookupError, TypeError):
        raise ValueError("its `tool_calls` are no list of `name` and `arguments`") from None


def _mapping_in(row: Mapping[str, Any], field: str) -> Mapping[str, Any]:
    value = row.get(field)
    return value if isinstance(value, dict) else NO_SETTINGS


def _search_end_in(row: Mapping[str, Any]) -> SearchEnd:
    try:
        held_back = {RequestName.parse(name): str(outcome) for name, outcome in row["held_back"].items()}
        return SearchEnd(Setup(*map(str, row["setup"])), held_back)
    except (AttributeError, LookupError, TypeError):
        raise ValueError("the end of a search needs `setup` and `held_back`") from None


def _content_of(row: Any) -> Result | SearchEnd | None:
    """Kinds of row, and fields, that are not known here are left alone."""
    if isinstance(row, dict) and "custom_id" in row:
        return Result(_name_in(row["custom_id"], {}), *batch.read_output_row(row), source="batch")
    version = row.get("version") if isinstance(row, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"this result has format version {version}, which needs a newer promptls")
    if version == FORMAT_VERSION and row.get("kind", _REPLY) not in (_REPLY, _VERDICT):
        return _search_end_in(row) if row["kind"] == _SEARCH_END else None
    if version in (1, FORMAT_VERSION) and row.get("status") in _STATUSES:
        model, text, detail = texts = [row.get(each) for each in ("model", "reply", "detail")]
        if all(isinstance(each, str) for each in texts):
            usage = row.get("usage") if isinstance(row.get("usage"), dict) else None
            measures = usage, row.get("latency"), str(row.get("served_model") or "")
            left_out = tuple(map(str, row["left_out"])) if isinstance(row.get("left_out"), list) else ()
            changes = _mapping_in(row, "renamed"), _mapping_in(row, "extra_body")
            reply = Reply(row["status"], text, detail, _tool_calls_in(row), *measures, left_out, *changes)
            purpose = row.get("kind") == _VERDICT, str(row.get("search", ""))
            result = Result(_name_in(row.get("request"), row), model, blamed(reply), *purpose)
            is_earlier = "outcome" in row and "guided" not in row
            return result._replace(source="earlier release") if is_earlier else result
    raise ValueError("this is neither a result of promptls nor a batch's output")


def read_results(
    path: Path, torn_lines: list[str], searches: LastSearches, images: set[str] | None = None
) -> Iterator[Result]:
    return (result for result, _ in read_rows(path, torn_lines, searches, images))


def read_rows(
    path: Path, torn_lines: list[str], searches: LastSearches, images: set[str] | None = None
) -> Iterator[tuple[Result, dict[str, Any]]]:
    """A line that was cut off as it was written is passed over, and its place added to `torn_lines`.

    `images` gains the reference of each stored image.
    """
    with path.open("rb") as lines:
        for number, written in enumerate(lines, 1):
            line = written.strip(b"\0")  # after a power cut, these stand for what was never written
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
                is_torn = line.startswith(b"{") or written.startswith(b"\0\0\0")
                if is_torn:
                    torn_lines.append(f"{path}:{number}")
                if is_torn or line.isspace():
                    continue
            try:
                content = _content_of(row)
            except ValueError as error:
                raise RunError(f"{path}:{number}: {error}") from None
            if isinstance(content, SearchEnd):
                searches[content.setup] = content.held_back
            elif content:
                if searches and not content.is_verdict:
                    searches.pop(content.name.key.setup, None)
                yield content, row
            elif images is not None and row["kind"] == _IMAGE:
                images.add(str(row.get("image")))


def latest(results: Iterable[Result]) -> dict[Hashable, Result]:
    """Oldest first. An error never replaces a reply."""
    found: dict[Hashable, Result] = {}
    for result in results:
        key = result.name.key
        if result.reply.status != "error" or key not in found or found[key].reply.status == "error":
            found.pop(key, None)
            found[key] = result
    return found


class ResultsWriter:
    """Each row is one write at the file's end, so a kill can harm no other row."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b")
        with suppress(OSError):  # an empty file has no last byte
            self._file.seek(-1, os.SEEK_END)
            if self._file.read(1) not in b"\n":
                self._file.write(b"\n")

    def append(self, result: Result, details: Mapping[str, object]) -> None:
        reply, kind = result.reply, _VERDICT if result.is_verdict else _REPLY
        row = {"version": FORMAT_VERSION, "kind": kind, "request": str(result.name), "model": result.model}
        row |= {"status": reply.status, "reply": reply.text, "detail": reply.detail}
        optional = {
            "tool_calls": [each._asdict() for each in reply.tool_calls] or None,
            "usage": reply.usage,
            "latency": reply.latency,
            "served_model": reply.served_model or None,
            "left_out": list(reply.left_out) or None,
            "renamed": dict(reply.renamed) or None,
            "extra_body": dict(reply.extra_body) or None,
            "search": result.search or None,
        }
        row |= {name: value for name, value in optional.items() if value is not None}
        self._write({**row, **details})

    def append_search_end(self, end: SearchEnd) -> None:
        row = {"version": FORMAT_VERSION, "kind": _SEARCH_END, "setup": end.setup}
        self._write({**row, "held_back": {str(name): each for name, each in end.held_back.items()}})

    def append_image(self, reference: str, url: str) -> None:
        self._write({"version": FORMAT_VERSION, "kind": _IMAGE, "image": reference, "url": url})

    def _write(self, row: Mapping[str, object]) -> None:
        with naming_failures(self._file.name):
            self._file.write(json.dumps(row).encode() + b"\n")
            self._file.flush()

    def close(self) -> None:
        with naming_failures(self._file.name):
            self._file.close()
