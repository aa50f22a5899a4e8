"""Compiles the leaves of a template: variables, histories, helpers and calls."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from promptls.language.config.settings import Settings
from promptls.language.data import Data, DataError, from_json
from promptls.language.expansion.chat import NewMessage
from promptls.language.expansion.evaluation import Evaluator, Unfillable
from promptls.language.expansion.matrix import Picks
from promptls.language.files import BadFile
from promptls.language.messages import Image, Message, images_in, with_images
from promptls.language.protocols.openai_messages import checked_messages
from promptls.language.tables.table import aliased_row
from promptls.language.template.filling import (
    MAX_FILLED_IN,
    MAX_IMAGES_BYTES,
    MAX_LOOP_CALLS,
    Filling,
    NoValue,
    Step,
    TooLong,
)
from promptls.language.template.images import image_at
from promptls.language.template.pieces import FilledCall, Piece
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import CONSTANT, Source, is_local, reference_of
from promptls.language.template.values import (
    MISSING,
    as_json,
    constant_value,
    is_nothing,
    plain,
    printed,
    printed_by_schema,
    read_fields,
    with_enum_values,
)
from promptls.language.variables import history_in
from promptls.syntax.problem import quote
from promptls.syntax.tree import Call, Group, Helper, History, Node, Variable

_LONG_TEXT = 100  # a shorter one is quickly made again
_COST_OF_A_MESSAGE = 200  # in characters, so that a loop cannot make millions of empty ones

Read: TypeAlias = Callable[[Filling], object]
# Says why a call cannot take the values that these settings give it, if so. The checks provide it.
CallCheck: TypeAlias = Callable[[Call, Settings], str | None]


def reader_of(variable: Variable) -> Read:
    """It gives MISSING where there is no value."""
    name, fields = variable.name, variable.fields
    if name.startswith(CONSTANT):
        constant = read_fields(constant_value(name), fields)
        return lambda _: constant
    if not fields:
        return lambda values: values.get(name, MISSING)

    def read(values: Filling) -> object:
        holder = values.get(name, MISSING)
        found = read_fields(holder, fields)
        if found is MISSING and isinstance(holder, dict) and not is_local(name):
            return read_fields(aliased_row(holder), fields)  # it answers to the names that a table's row does
        return found

    return read


def image_folder(source: Source, settings: Settings, index: int | None) -> Path | None:
    """Where the path of an image starts: at the file that holds it. None for the prompt's own folder.

    `index` is that of the variable's value.
    """
    if source[:1] == (CONSTANT,):
        prompt = settings.reader.path
        return prompt.parent / str(source[1]) if prompt else None
    axis = settings.variables.get(str(source[0])) if source else None
    if axis and index is not None and axis.values.is_default(index):
        return settings.input_defaults[axis.name].folder
    return axis.folder if axis else None


class LeafCompiler:
    """For an application, a name without a value is an error. Else it stays as it is written."""

    def __init__(
        self, settings: Settings, picks: Picks, is_for_application: bool, check: CallCheck | None
    ) -> None:
        self._settings, self._picks, self._check = settings, picks, check
        self._is_for_application = is_for_application

    def variable(self, variable: Variable) -> Step:
        if isinstance(variable, History):
            return self._history(variable)
        if self._settings.is_spliced_history(variable):
            return self._dotprompts_history(variable)
        name, text = variable.name, self._text_of(variable)

        def print_name(values: Filling, out: list[Piece]) -> None:
            value = values.get(name)
            out.append(value if type(value) is str else str(value) if type(value) is int else text(values))

        def print_field(values: Filling, out: list[Piece]) -> None:
            holder = values.get(name)
            value = holder.get(field) if type(holder) is dict else None
            out.append(value if type(value) is str else text(values))

        if len(variable.fields) > 1:
            return lambda values, out: out.append(text(values))
        field = "".join(variable.fields)
        return print_field if variable.fields else print_name

    def helper(self, tag: Helper) -> Step | None:
        """None if it prints nothing."""
        if tag.name == "media":
            return self._media(_as_variable(tag.options["url"]))
        if tag.name != "json":
            return None
        variable, option = _as_variable(tag.operands[0]), tag.options.get("indent")
        read_indent = reader_of(_as_variable(option)) if option else lambda _: 0
        read = reader_of(variable)

        def print_json(values: Filling, out: list[Piece]) -> None:
            if (value := read(values)) is MISSING:
                out.append(self._in_place_of_missing(variable, tag, values))
            else:
                out.append(_made_text(variable, values, as_json, value, read_indent(values)))

        return print_json

    def call(self, call: Call, is_in_list: bool, is_in_block: bool) -> Step:
        settings, picks = self._settings, self._picks
        variables = self._variables_in(call)
        # `check` has tried the call with the file's own values, unless it is filled only with some of them.
        is_checked = not (is_in_block or any(map(self._is_optional, variables)))

        def fill_call(values: Filling, out: list[Piece]) -> None:
            if is_in_block and values.has_looped:
                values.calls_left -= 1
                if values.calls_left < 0:
                    raise TooLong(call, f"Loops make more than the limit of {MAX_LOOP_CALLS:,} calls")
            unchecked: dict[str, Data] = {}
            for variable in variables:
                name = variable.name
                value = constant_value(name) if name.startswith(CONSTANT) else values.get(name, MISSING)
                if value is MISSING and (
                    name in values or self._is_for_application or self._is_optional(variable)
                ):
                    raise _lacking(variable, values)
                if value is not MISSING and not (
                    is_checked and type(value) is Data and name in values.indexes
                ):
                    has_fields = any(other.fields for other in variables if other.name == name)
                    value = with_enum_values(value) if self._is_typed(variable) else value
                    unchecked[name] = _as_data(variable, value, has_fields)
            evaluator = Evaluator(settings, picks, values.indexes)
            if unchecked:
                indexes = {**values.indexes, **dict.fromkeys(unchecked, 0)}
                evaluator = Evaluator(settings.with_values(unchecked), picks, indexes)
            if evaluator.awaits_input(call):
                out.append(evaluator.as_written(call))
            elif unchecked and self._check and (complaint := self._check(call, evaluator.settings)):
                raise Unfillable(call, complaint)
            else:
                out.append(FilledCall(call, evaluator, is_in_list))

        return fill_call

    def _text_of(self, variable: Variable) -> Callable[[Filling], str]:
        read, is_optional = reader_of(variable), self._is_optional(variable)
        as_text = printed_by_schema if self._is_typed(variable) else printed

        def text(values: Filling) -> str:
            value = read(values)
            if value is MISSING:
                return self._in_place_of_missing(variable, variable, values)
            if is_optional and is_nothing(value):
                return ""
            if type(value) is Data and value.is_scalar:
                return value.text
            return _made_text(variable, values, as_text, value)

        return text

    def _in_place_of_missing(self, variable: Variable, written: Variable | Helper, values: Filling) -> str:
        if self._is_optional(variable):
            return ""
        name = variable.name
        is_declared = is_local(name) or name in self._settings.dialect.variables
        if name not in values and variable.is_code and not is_declared:
            return written.text
        raise _lacking(variable, values)

    def _is_typed(self, variable: Variable) -> bool:
        source = reference_of(variable).source
        return bool(source) and source[0] in self._settings.input_types

    def _is_optional(self, variable: Variable) -> bool:
        inputs = self._settings.input_type
        return inputs is not None and typed_at(inputs, reference_of(variable).source).is_optional

    def _history(self, variable: History) -> Step:
        read = reader_of(variable)
        is_text = self._settings.is_another_tools_history(variable)

        def splice(values: Filling, out: list[Piece]) -> None:
            value = read(values)
            if is_text and (variable.name not in values or isinstance(values[variable.name], Data)):
                out.append(variable.text)
            elif value is MISSING or (is_nothing(value) and self._is_optional(variable)):
                out.append(self._in_place_of_missing(variable, variable, values))
            else:
                out.append(self._messages(variable, value, values))

        return splice

    def _dotprompts_history(self, variable: Variable) -> Step:
        def splice(values: Filling, out: list[Piece]) -> None:
            value = values.get(variable.name)
            if isinstance(value, str) or (isinstance(value, Data) and value.is_scalar):
                out.append(printed(value))
                return
            messages = [] if value is None else self._messages(variable, value, values)
            out += messages, NewMessage("assistant", '\n{{role "assistant"}}' if messages else variable.text)

        return splice

    def _messages(self, variable: Variable, value: object, values: Filling) -> list[Message]:
        try:
            messages = history_in(value) if isinstance(value, Data) else checked_messages(value)
        except ValueError as reason:
            message = f"`{variable.written_path}` must be a list of messages, but {reason}"
            raise Unfillable(variable, message, "bad-message") from None
        messages = with_images(messages, lambda url: self._image(variable, url, value, values))
        _count_images(variable, images_in(messages), values)
        if values.has_looped:
            texts = (part for message in messages for part in message.parts if isinstance(part, str))
            _count_characters(variable, sum(map(len, texts)) + _COST_OF_A_MESSAGE * len(messages), values)
        return messages

    def _media(self, url: Variable) -> Step:
        read = reader_of(url)

        def add_image(values: Filling, out: list[Piece]) -> None:
            value = read(values)
            if self._is_optional(url) and (is_nothing(value) or plain(value) == ""):
                return
            if value is MISSING:
                raise _lacking(url, values)
            image = self._image(url, _made_text(url, Filling(), printed, value), value, values)
            _count_images(url, [image], values)
            out.append(image)

        return add_image

    def _image(self, variable: Variable, url: str, holder: object, values: Filling) -> Image:
        """`holder` is the value that has the URL. Only one from the file or its tables may name a path."""
        settings, source = self._settings, reference_of(variable).source
        index = values.indexes.get(str(source[0])) if source else None
        try:
            folder = image_folder(source, settings, index)
            return image_at(url, settings.reader if isinstance(holder, Data) else None, folder)
        except BadFile as reason:
            raise Unfillable(variable, str(reason), "bad-file") from None

    def _variables_in(self, call: Call) -> list[Variable]:
        found, pending = [], list(call.children)
        while pending:
            node = pending.pop()
            if isinstance(node, Variable):
                found.append(node)
            pending += [node.children[self._picks[node]]] if isinstance(node, Group) else node.children
        return found[::-1]


def _as_variable(operand: Node) -> Variable:
    assert isinstance(operand, Variable)  # binding makes a local of each literal
    return operand


def _lacking(variable: Variable, values: Filling) -> Unfillable:
    name = variable.name
    if name not in values and not is_local(name):
        return NoValue(variable)
    if is_local(name):
        whose = f"an item of `{variable.source[0]}`" if None in variable.source else "this place"
        return Unfillable(variable, f"{whose} has no {quote(variable.written_path)}", "undefined-variable")
    whose = f"the value of `{name}`" if values[name] is not MISSING else "this case"
    return Unfillable(variable, f"{whose} has no `{variable.dotted_name}`", "undefined-variable")


def _made_text(variable: Variable, values: Filling, make: Callable[..., str], *inputs: object) -> str:
    """A new text counts at once, since a loop could make very many before they are joined."""
    key = make, *map(id, inputs)
    kept = values.long_texts.get(key) if values.has_looped else None
    try:
        text = kept[0] if kept else make(*inputs)
    except DataError as error:
        raise Unfillable(variable, f"in the value of `{variable.written_path}`: {error.message}") from None
    if values.has_looped:
        _count_characters(variable, len(text), values)
        if len(text) >= _LONG_TEXT:
            values.long_texts[key] = text, inputs
    return text


def _count_characters(variable: Variable, count: int, values: Filling) -> None:
    values.characters_left -= count
    if values.characters_left < 0:
        raise TooLong(variable, f"Loops make more than the limit of {MAX_FILLED_IN:,} characters")


def _count_images(variable: Variable, images: Iterable[Image], values: Filling) -> None:
    values.image_bytes_left -= sum(len(image.url) for image in images) * 3 // 4  # as base64 holds them
    if values.image_bytes_left < 0:
        raise TooLong(variable, f"The images add up to more than the limit of {MAX_IMAGES_BYTES >> 20} MiB")


def _as_data(variable: Variable, value: object, has_fields: bool) -> Data:
    try:
        if isinstance(value, Data):
            return value
        if has_fields and isinstance(value := plain(value), dict):
            value = aliased_row(value)
        return from_json(value)
    except DataError as error:
        raise Unfillable(variable, f"in the value of `{variable.name}`: {error.message}") from None
