"""The results file: one JSON object a line, only ever appended to."""

import json
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from promptls.language.protocols.botched import blamed
from promptls.language.reply import NO_SETTINGS, Reply, Status
from promptls.language.requests import ToolCall
from promptls.runner.models.model import RunError
from promptls.runner.results import batch
from promptls.runner.results.computed import Computed
from promptls.runner.results.format_1 import OldName, parse_old_name
from promptls.runner.results.names import RequestKey, RequestName, Setup
from promptls.runner.results.record import Record
from promptls.workspace.disk import naming_failures

FORMAT_VERSION, SUFFIX = 2, ".results.jsonl"
_STATUSES = get_args(Status)
_REPLY, _VERDICT, _SEARCH_END, _IMAGE, _RECORD = "reply", "judgement", "search", "image", "record"
_PYTHON, _COVERAGE = "python", "coverage"
# What coverage asked for has kinds of its own, so that no report of any release takes it for a run's.
_PROBE, _PROBE_VERDICT = "probe", "probe judgement"


class Result(NamedTuple):
    name: RequestName | OldName  # an old one needs its prompt file to tell what it sent
    model: str
    reply: Reply
    is_verdict: bool = False  # a judge's reply
    search: str = ""  # the id of the search that asked for it
    source: Literal["run", "earlier release", "batch"] = "run"
    judged: str = ""  # of a judge's reply, the name of the request that it is about
    is_probe: bool = False  # only coverage has asked for it


class SearchEnd(NamedTuple):
    """It has a row of its own, since the replies that measure a winner may be those of an earlier run."""

    setup: Setup
    # The winner's outcomes. With none, it says that a plain run has followed.
    held_back: Mapping[RequestName, str]


@dataclass
class About:
    """What results hold beside replies. Reading a file keeps it up to date."""

    records: list[Record] = field(default_factory=list)
    has_later_replies: bool = False  # of another release or a batch, after the last record's run had ended
    # For each setup, the `held_back` of the search that its results end with.
    searches: dict[Setup, Mapping[RequestName, str]] = field(default_factory=dict)
    images: set[str] = field(default_factory=set)
    computed: dict[str, list[Computed]] = field(default_factory=dict)  # by their `call`, oldest first
    torn_lines: list[str] = field(default_factory=list)  # the places of those that were cut off
    probes: dict[Hashable, Result] = field(default_factory=dict)  # by their keys
    coverage_records: list[Mapping[str, Any]] = field(default_factory=list)  # which `coverage.outcome` reads

    def probed(self, key: RequestKey, results: Mapping[Hashable, Result]) -> Result | None:
        """What coverage goes by: a run's reply among `results`, or else its own."""
        of_a_run = results.get(key)
        return of_a_run if of_a_run and of_a_run.reply.status != "error" else self.probes.get(key, of_a_run)

    def note_probe(self, result: Result) -> None:
        _put_last(self.probes, result)

    def note_record(self, record: Record) -> None:
        self.records.append(record)
        self.has_later_replies = False

    def note_result(self, result: Result) -> None:
        if not result.is_verdict:
            self.searches.pop(result.name.key.setup, None)
            is_under_way = self.records and any(run.ended == "started" for run in self.records[-1].models)
            self.has_later_replies = not is_under_way or result.source != "run"


def read_rows(path: Path, about: About) -> Iterator[tuple[Result, dict[str, Any]]]:
    """A line that was cut off as it was written is passed over. Raises OSError or RunError."""
    with path.open("rb") as lines:
        for number, written in enumerate(lines, 1):
            line = written.strip(b"\0")  # after a power cut, these stand for what was never written
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
                is_torn = line.startswith(b"{") or written.startswith(b"\0\0\0")
                if is_torn:
                    about.torn_lines.append(f"{path}:{number}")
                if is_torn or line.isspace():
                    continue
            try:
                content = _content_of(row)
            except ValueError as error:
                raise RunError(f"{path}:{number}: {error}") from None
            if isinstance(content, Result) and content.is_probe:
                about.note_probe(content)
            elif isinstance(content, Result):
                about.note_result(content)
                yield content, row
            elif isinstance(content, SearchEnd):
                about.searches[content.setup] = content.held_back
            elif isinstance(content, Record):
                about.note_record(content)
            elif row["kind"] == _COVERAGE:
                about.coverage_records.append(row)
            elif row["kind"] == _IMAGE:
                about.images.add(str(row.get("image")))
            elif row["kind"] == _PYTHON and (computed := Computed.from_json(row)):
                about.computed.setdefault(computed.call, []).append(computed)


def latest(results: Iterable[Result]) -> dict[Hashable, Result]:
    """Oldest first. An error never replaces a reply."""
    found: dict[Hashable, Result] = {}
    for result in results:
        _put_last(found, result)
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
        if result.is_probe:
            kind = _PROBE_VERDICT if result.is_verdict else _PROBE
        row = {"version": FORMAT_VERSION, "kind": kind, "request": str(result.name), "model": result.model}
        row |= {"status": reply.status, "reply": reply.text, "detail": reply.detail}
        optional = {
            "tool_calls": [each._asdict() for each in reply.tool_calls] or None,
            "usage": reply.usage,
            "latency": reply.latency,
            "served_model": reply.served_model or None,
            "sent_model": reply.sent_model or None,
            "ignored_guidance": reply.ignored_guidance or None,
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

    def append_record(self, record: Record, time: str) -> None:
        self._write({"version": FORMAT_VERSION, "kind": _RECORD, "time": time, **record.as_json()})

    def append_coverage_record(self, fields: Mapping[str, object], time: str) -> None:
        self._write({"version": FORMAT_VERSION, "kind": _COVERAGE, "time": time, **fields})

    def append_image(self, reference: str, url: str) -> None:
        self._write({"version": FORMAT_VERSION, "kind": _IMAGE, "image": reference, "url": url})

    def append_computed(self, computed: Computed) -> None:
        self._write({"version": FORMAT_VERSION, "kind": _PYTHON, **computed._asdict()})

    def _write(self, row: Mapping[str, object]) -> None:
        with naming_failures(self._file.name):
            self._file.write(json.dumps(row).encode() + b"\n")
            self._file.flush()

    def close(self) -> None:
        with naming_failures(self._file.name):
            self._file.close()


def _name_in(text: object, row: Mapping[str, Any]) -> RequestName | OldName:
    old = parse_old_name(text)
    return (old.upgraded_by_row(row) or old) if old else RequestName.parse(text)


def _tool_calls_in(row: Mapping[str, Any]) -> tuple[ToolCall, ...]:
    try:
        return tuple(
            ToolCall(str(call["name"]), str(call["arguments"])) for call in row.get("tool_calls", ())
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


def _content_of(row: Any) -> Result | SearchEnd | Record | None:
    """Kinds of row, and fields, that are not known here are left alone."""
    if isinstance(row, dict) and "custom_id" in row:
        return Result(_name_in(row["custom_id"], {}), *batch.read_output_row(row), source="batch")
    version = row.get("version") if isinstance(row, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"this result has format version {version}, which needs a newer promptls")
    if version == FORMAT_VERSION and row.get("kind", _REPLY) not in (
        _REPLY,
        _VERDICT,
        _PROBE,
        _PROBE_VERDICT,
    ):
        if row["kind"] == _RECORD:
            return Record.from_json(row)
        return _search_end_in(row) if row["kind"] == _SEARCH_END else None
    if version in (1, FORMAT_VERSION) and row.get("status") in _STATUSES:
        model, text, detail = texts = [row.get(each) for each in ("model", "reply", "detail")]
        if all(isinstance(each, str) for each in texts):
            usage = row.get("usage") if isinstance(row.get("usage"), dict) else None
            measures = usage, row.get("latency"), str(row.get("served_model") or "")
            left_out = tuple(map(str, row["left_out"])) if isinstance(row.get("left_out"), list) else ()
            changes = _mapping_in(row, "renamed"), _mapping_in(row, "extra_body")
            reply = Reply(row["status"], text, detail, _tool_calls_in(row), *measures, left_out, *changes)
            reply = reply._replace(
                sent_model=str(row.get("sent_model") or ""),
                ignored_guidance=bool(row.get("ignored_guidance")),
            )
            purpose = row.get("kind") in (_VERDICT, _PROBE_VERDICT), str(row.get("search", ""))
            name, judged = _name_in(row.get("request"), row), str(row.get("judged", ""))
            result = Result(name, model, blamed(reply), *purpose, judged=judged)
            if row.get("kind") in (_PROBE, _PROBE_VERDICT):
                return result._replace(is_probe=True)
            is_earlier = "outcome" in row and "guided" not in row
            return result._replace(source="earlier release") if is_earlier else result
    raise ValueError("this is neither a result of promptls nor a batch's output")


def _put_last(found: dict[Hashable, Result], result: Result) -> None:
    key = result.name.key
    if result.reply.status != "error" or key not in found or found[key].reply.status == "error":
        found.pop(key, None)
        found[key] = result
