"""Finds the calls in a reply: native ones, and those written as code, as JSON or in a model's markup."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.requests import ToolCall
from promptls.language.types.fitting import misfit_of
from promptls.language.types.phrases import complaint, path_text
from promptls.language.types.shapes import ANY
from promptls.replies.base import ReplyError, Span
from promptls.replies.brackets import json_in, strict_json
from promptls.replies.call_code import arguments_of, read_code
from promptls.replies.call_markup import MarkedCall, marked_calls, parameter_value
from promptls.replies.reasoning import without_reasoning
from promptls.syntax import grammar
from promptls.syntax.problem import quote
from promptls.syntax.sigils import Sigil

MAX_CALLS = 500
_TOO_MANY = f"the reply has more than the limit of {MAX_CALLS} calls"
_OPENER = re.compile(rf"(?P<sigil>{Sigil.EXECUTE})?(?<![\w.-])(?P<name>{grammar.pattern('TOOL_NAME')})\(")
_ARGUMENT_KEYS = ("arguments", "parameters", "input", "args")
_TAGGED = re.compile(r"<tool_call>\s*+((?:\[\s*+)?\{.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
_NAME_IN_JSON = re.compile(rf"""\bname["']?\s*+:\s*+["']({grammar.pattern("TOOL_NAME")})["']""")
# What follows the `(` of a remark, as in `search(online)` or `file(s)`.
_ONLY_WORDS = re.compile(r"(?!(?i:true|false|null|none)\b)[^\W\d][\w ,.'’-]{0,200}+\)")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"\w `?\Z"), re.compile(r"`? \w")


class FoundCall(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    flaw: str = ""  # why its arguments cannot be read
    span: Span | None = None

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "arguments": dict(self.arguments)}


def span_of(calls: Sequence[FoundCall]) -> Span | None:
    """From the first to the last. Native calls have none."""
    first, last = (calls[0].span, calls[-1].span) if calls else (None, None)
    return (first[0], last[1]) if first and last else None


class CallReader:
    """A tool answers to its own name, and to the one that it was sent under."""

    def __init__(self, settings: Settings) -> None:
        self.functions = settings.declared
        self._names = {sent: name for name, sent in settings.sent_names.items()} | {
            name: name for name in self.functions
        }

    def in_reply(self, text: str, native: Iterable[ToolCall] = ()) -> list[FoundCall]:
        """Raises ReplyError."""
        return [self._from_json(*each) for each in native] or self.written_in(without_reasoning(text))

    def written_in(self, text: str) -> list[FoundCall]:
        """Beside JSON or a `##`, a bare `name(…)` is talk about a call. Raises ReplyError."""
        if tagged := self._in_markup(text):
            return tagged
        code = self._in_code(text, is_answer=False)
        marked = [each for each in code if each.span and text.startswith(Sigil.EXECUTE, each.span[0])]
        as_json = self._in_json(text, takes_any_name=False)
        if found := marked or _outside(as_json, code):
            return found
        bare = [each for each in code if not _is_a_remark(each, text)]
        return [each for each in bare if not self._is_a_mention(each, text)] or bare

    def in_answer(self, text: str) -> list[FoundCall]:
        """An author's `answer` has no talk, so all that looks like a call is one. Raises ReplyError."""
        if tagged := self._in_markup(text):
            return tagged
        code, as_json = self._in_code(text, is_answer=True), self._in_json(text, takes_any_name=True)
        return [*_outside(code, as_json), *_outside(as_json, code)]

    def invalidity(self, call: FoundCall) -> str | None:
        """For a call to a declared function, or one whose name cannot be read."""
        if not call.name:
            return call.flaw
        function = self.functions[call.name]
        if call.flaw:
            return f"in the call to `{call.name}`, {call.flaw}"
        if unknown := [name for name in call.arguments if name not in function.parameter_named]:
            return f"`{call.name}` has no parameter {quote(unknown[0])}"
        for name, wanted, is_required in function.parameters:
            if name not in call.arguments and is_required:
                return f"`{call.name}` needs {quote(name)}"
            if name in call.arguments and (misfit := misfit_of(call.arguments[name], wanted)):
                return (
                    f"{quote(path_text((name, *misfit.path)), 80)} of `{call.name}` {complaint(misfit, 'it')}"
                )
        misfit = misfit_of(dict(call.arguments), function.arguments_type)
        if misfit is None:
            return None
        place = f"{quote(path_text(misfit.path), 80)} of" if misfit.path else "the call to"
        return f"{place} `{call.name}` {complaint(misfit, 'it')}"

    def _is_a_mention(self, call: FoundCall, text: str) -> bool:
        """In `I will use search() for this`, where `search` needs arguments."""
        is_empty = not (call.arguments or call.flaw)
        return is_empty and _is_in_a_sentence(call, text) and self.invalidity(call) is not None

    def _declared_name(self, written: str) -> str | None:
        # A server that shows a model its tools as a namespace gets `functions.name` back.
        return self._names.get(written) or self._names.get(written.removeprefix("functions."))

    def _from_json(self, name: str, arguments: object) -> FoundCall:
        name = self._declared_name(name) or name
        try:
            arguments = strict_json(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
        except (ValueError, RecursionError):
            return FoundCall(name, {}, "the arguments are not valid JSON")
        if not isinstance(arguments, dict | None):
            return FoundCall(name, {}, "the arguments are no JSON object")
        return FoundCall(name, arguments or {})

    def _in_markup(self, text: str) -> list[FoundCall]:
        marked = [self._from_markup(each) for each in islice(marked_calls(text), MAX_CALLS + 1)]
        if len(marked) > MAX_CALLS:
            raise ReplyError(_TOO_MANY)
        tagged = _outside(self._in_tags(text), marked)
        return sorted([*tagged, *_outside(marked, tagged)], key=lambda call: call.span or (0, 0))

    def _from_markup(self, marked: MarkedCall) -> FoundCall:
        name = self._declared_name(marked.name) or marked.name
        if marked.flaw:
            return FoundCall(name, {}, marked.flaw, marked.span)
        if isinstance(marked.arguments, str):
            return self._from_json(name, marked.arguments)._replace(span=marked.span)
        parameters = self.functions[name].parameter_named if name in self.functions else {}
        arguments = {
            key: parameter_value(text, parameters[key].type if key in parameters else ANY)
            for key, text in marked.arguments.items()
        }
        return FoundCall(name, arguments, span=marked.span)

    def _in_tags(self, text: str) -> list[FoundCall]:
        """JSON in `<tool_call>` is meant as a call, even if it is broken."""
        calls = []
        for tag in _TAGGED.finditer(text):
            values = json_in(tag[1])
            found = [call for each in values for call in self._in_value(each.value, takes_any_name=True)]
            is_broken = not values or any(each.flaw for each in values)
            if is_broken or tag[1][values[-1].end :].lstrip().startswith(("}", "]")):
                named = _NAME_IN_JSON.search(tag[1])
                name = (self._declared_name(named[1]) or named[1]) if named else ""
                found = [FoundCall(name, {}, "the `<tool_call>` is not valid JSON")]
            found = found or [FoundCall("", {}, "the `<tool_call>` names no tool")]
            span = tag.start(1), tag.start(1) + len(tag[1].rstrip())
            calls += [each._replace(span=span) for each in found]
        return calls

    def _in_json(self, text: str, takes_any_name: bool) -> list[FoundCall]:
        return [
            call._replace(span=(found.start, found.end))
            for found in json_in(text)
            if not found.flaw
            for call in self._in_value(found.value, takes_any_name)
        ]

    def _in_value(self, value: object, takes_any_name: bool) -> Iterator[FoundCall]:
        items = value.get("tool_calls", [value]) if isinstance(value, dict) else value
        for item in items if isinstance(items, list) else ():
            if not isinstance(item, dict):
                continue
            if isinstance(item.get("function"), dict):
                item = item["function"]
            name = item.get("name", item.get("function", item.get("tool")))
            arguments = next((item[key] for key in _ARGUMENT_KEYS if key in item), None)
            # Any record may have a `name`, so an undeclared one needs an object of arguments too.
            has_object = isinstance(arguments, dict) or (
                isinstance(arguments, str) and arguments.lstrip().startswith("{")
            )
            if isinstance(name, str) and (takes_any_name or has_object or self._declared_name(name)):
                yield self._from_json(name, arguments)

    def _in_code(self, text: str, is_answer: bool) -> list[FoundCall]:
        calls: list[FoundCall] = []
        offset = 0
        while match := _OPENER.search(text, offset):
            name, offset = self._declared_name(match["name"]), match.end()
            if name or match["sigil"] or is_answer:
                if len(calls) == MAX_CALLS:
                    raise ReplyError(_TOO_MANY)
                code = read_code(text, offset)
                offset = code.end
                call = FoundCall(name or match["name"], {}, span=(match.start(), offset))
                try:
                    arguments = arguments_of(code, self.functions.get(call.name), is_answer)
                    calls.append(call._replace(arguments=arguments))
                except ValueError as reason:
                    calls.append(call._replace(flaw=str(reason)))
        return calls


def _outside(calls: Sequence[FoundCall], others: Sequence[FoundCall]) -> list[FoundCall]:
    """Those that are not part of the arguments of the others."""
    spans = {each.span for each in others if each.span}
    return [
        call for call in calls if call.span and not any(start < call.span[0] < end for start, end in spans)
    ]


def _is_in_a_sentence(call: FoundCall, text: str) -> bool:
    start, end = call.span or (0, 0)
    return bool(_WORD_BEFORE.search(text, max(start - 3, 0), start) or _WORD_AFTER.match(text, end))


def _is_a_remark(call: FoundCall, text: str) -> bool:
    """In `You could search(online) for it`, the name is a plain word and so is all that follows it."""
    start, _ = call.span or (0, 0)
    opening = text.index("(", start)
    words = _ONLY_WORDS.match(text, opening + 1)
    if not words or not text[start:opening].isalpha() or text.endswith("`", 0, start):
        return False
    return _is_in_a_sentence(call._replace(span=(start, words.end())), text)
