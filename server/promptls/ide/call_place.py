"""Follows a half-typed call to the cursor. Each open bracket feeds what it holds to its own index."""

from collections.abc import Mapping, Sequence

from promptls.guide import brackets
from promptls.guide.brackets import Bracket, callee_word, index_for, name_word
from promptls.language.config.settings import Settings
from promptls.language.tool_values import first_misfit
from promptls.language.types.fitting import misfit_of, objects_with, overlaps
from promptls.language.types.results import possible_results
from promptls.language.types.shapes import (
    ANY,
    Json,
    Kind,
    Shape,
    Type,
    json_kind_of,
    kind_of,
    list_of,
    of_shapes,
)
from promptls.language.types.signature import TYPE_NAMED, Function
from promptls.syntax import tree
from promptls.syntax.builder import split_call_opener
from promptls.syntax.literals import name_in, value_for_tool
from promptls.syntax.sigils import Mode, mode_of

_INTEGERS = list_of(TYPE_NAMED["integer"], name="numbers")
_WHOLE = {
    "float": TYPE_NAMED["integer"],
    "number": TYPE_NAMED["integer"],
    "numbers": _INTEGERS,
    "list": _INTEGERS,
}
_MARKS = {"CHOICE_OPEN": brackets.CHOICE_OPEN, "BAR": brackets.BAR, "CHOICE_CLOSE": brackets.CHOICE_CLOSE}


class OpenBracket:
    """A call's arguments are read like an object whose members may also be given by their place."""

    def __init__(
        self, kind: Kind | None, shapes: Sequence[Shape], mode: Mode | None, function: Function | None
    ) -> None:
        self.kind, self.mode = kind, mode  # `kind` is None for a call, and in prose
        self.function = function  # of the innermost call
        self._shapes, self._whole = shapes, of_shapes(*shapes)
        self.names = list(
            dict.fromkeys(name for each in shapes for name in (*each.properties, *each.required))
        )
        self.given: set[str] = set()
        self._literals: dict[str, Json] = {}  # only under `names`, so that a long list stays linear
        self.count, self.has_names = 0, False
        self._name: str | None = None
        index, self._words = index_for(self._bracket())
        self._matcher = index.matcher()

    @property
    def is_json(self) -> bool:
        return bool(self.function and self.function.is_tool)

    def _bracket(self) -> Bracket:
        inner = self._whole.inner
        if self.kind is Kind.LIST:
            listed = max((len(each.first_items) for each in self._shapes), default=0)
            later = inner(listed) if inner(listed).shapes else None
            return Bracket(self.mode, [inner(place) for place in range(listed)], later)
        by_name = list(map(inner, self.names))
        if self.kind is Kind.OBJECT:
            others = of_shapes(*(shape for each in self._shapes for shape in (each.others or ANY).shapes))
            return Bracket(self.mode, by_name=[*by_name, others] if others.shapes else by_name)
        return Bracket(self.mode, by_name, by_name=by_name) if self.function else Bracket(None, [ANY])

    @property
    def shapes(self) -> Sequence[Shape]:
        """Those that what has been given leaves."""
        return objects_with(self._literals, self._shapes)

    @property
    def name_at_hand(self) -> str | None:
        is_by_place = self.kind is None and not self.has_names and self.count < len(self.names)
        return self.names[self.count] if is_by_place else self._name

    @property
    def wanted(self) -> Type:
        """Of the value at hand."""
        step = self.count if self.kind is Kind.LIST else self.name_at_hand
        return ANY if step is None else self.type_of(step)

    def type_of(self, step: str | int) -> Type:
        return (self._whole if len(self._shapes) == 1 else of_shapes(*self.shapes)).inner(step)

    def is_required(self, name: str) -> bool:
        return all(name in each.required for each in self.shapes)

    def names_left(self) -> list[str]:
        """The required ones first."""
        known = {name for each in self.shapes for name in (*each.properties, *each.required)}
        left = [
            name
            for name in self.names
            if name in known and name not in self.given and self.type_of(name).shapes
        ]
        return sorted(left, key=lambda name: not self.is_required(name))

    def allowed(self) -> list[str]:
        """What the index allows, less what only counting can rule out: a name again, or a closer too soon."""
        left = self.names_left()
        refused = {name_word(number) for number, name in enumerate(self.names) if name not in left}
        if self.kind is Kind.LIST:
            size = len(self.given)
            can_close = any(not each.least or size >= each.least.limit for each in self._shapes)
            can_go_on = any(not each.most or size < each.most.limit for each in self._shapes)
        else:
            can_close = any(set(each.required) <= self.given for each in self.shapes)
            takes_any_key = self.kind is Kind.OBJECT and any(
                (shape.others or ANY).shapes for shape in self.shapes
            )
            can_go_on = bool(left) or takes_any_key
        refused |= {*([] if can_close else [brackets.CLOSER]), *([] if can_go_on else [brackets.COMMA])}
        return [word for token in self._matcher.allowed() if (word := self._words[token]) not in refused]

    def take(self, *words: str) -> bool:
        """The first of them that the index allows. False if it allows none."""
        for word in words:
            try:
                self._matcher.advance_text(f"{word} ")
            except ValueError:
                continue
            return True
        return False

    def take_value(self, *words: str, literal: Json = None) -> bool:
        name = self.name_at_hand or str(self.count)
        self.given.add(name)
        self._literals.pop(name, None)  # of an earlier alternative
        if literal is not None and name in self.names:
            self._literals[name] = literal
        return self.take(*words)

    def take_name(self, name: str) -> bool:
        self._name, self.has_names = name, True
        number = self.names.index(name) if name in self.names else len(self.names)
        return name not in self.given and self.take(name_word(number))

    def take_comma(self) -> bool:
        self.count, self._name = self.count + 1, None
        return self.take(brackets.COMMA)


def in_prose() -> OpenBracket:
    return OpenBracket(None, (), None, None)


def variable_fits(variable: tree.Variable, place: OpenBracket, settings: Settings) -> bool:
    axis = settings.variables.get(variable.name)
    if axis is None or axis.values.first_lacking(variable.fields) is not None:
        return True  # it may yet be declared, as whatever fits
    if place.is_json:
        return first_misfit(axis.values, variable.fields, place.wanted) is None
    return all(overlaps(each, place.wanted) for each in axis.values.types(variable.fields) or ())


def follow(lexemes: Sequence[tree.CallLexeme], settings: Settings) -> OpenBracket | None:
    """The innermost bracket that they leave open. None if nothing can follow them."""
    stack = [in_prose()]
    for index, lexeme in enumerate(lexemes):
        place, following = stack[-1], lexemes[index + 1].type if index + 1 < len(lexemes) else ""
        if following in ("EQUALS", "COLON"):
            is_taken = place.take_name(name_in(lexeme.text))
        elif not isinstance(lexeme, tree.Lexeme):
            is_taken = _take_leaf(place, lexeme, settings)
        elif lexeme.type in ("CALL_OPEN", "LIST_OPEN", "OBJECT_OPEN"):
            inner = _open(place, lexeme, settings.functions)
            is_taken = inner is not None
            stack += [inner] if inner else []
        elif lexeme.type in ("CALL_CLOSE", "LIST_CLOSE", "OBJECT_CLOSE"):
            is_taken = brackets.CLOSER in stack.pop().allowed()
        elif lexeme.type == "COMMA":
            is_taken = brackets.COMMA in place.allowed() and place.take_comma()
        else:
            is_taken = lexeme.type not in _MARKS or place.take(_MARKS[lexeme.type])
        if not is_taken:
            return None
    return stack[-1]


def _take_leaf(place: OpenBracket, leaf: tree.CallLexeme, settings: Settings) -> bool:
    if isinstance(leaf, tree.Variable):
        return variable_fits(leaf, place, settings) and place.take_value(brackets.FITTING)
    if not isinstance(leaf, tree.Literal):
        return place.take_value(leaf.text)
    # Accepting a function leaves each parameter's name as its argument, until it is typed over.
    is_stand_in = place.kind is None and leaf.text == place.name_at_hand
    if is_stand_in or (leaf.children and Kind.WORD in place.wanted.kinds):
        return place.take_value(brackets.FITTING)
    value = value_for_tool(leaf) if place.is_json else leaf.value
    kind = json_kind_of(value) if place.is_json else kind_of(value)
    is_listed = any(each.values for each in place.wanted.shapes) and not misfit_of(value, place.wanted)
    return place.take_value(
        *([brackets.LISTED] if is_listed else []), brackets.KIND_WORDS[kind], literal=value
    )


def _open(outer: OpenBracket, opener: tree.Lexeme, functions: Mapping[str, Function]) -> OpenBracket | None:
    wanted = outer.wanted
    if opener.type != "CALL_OPEN":
        kind = Kind.LIST if opener.type == "LIST_OPEN" else Kind.OBJECT
        is_taken = outer.take_value(brackets.KIND_WORDS[kind]) and wanted.of_kind(kind)
        return OpenBracket(kind, wanted.of_kind(kind), outer.mode, outer.function) if is_taken else None
    sigil, name = split_call_opener(opener)
    function = functions.get(name)
    if function is None or not outer.take_value(callee_word(sigil, function)):
        return None
    mode = mode_of(sigil, function.is_runnable, outer.mode)
    return OpenBracket(None, [_arguments_shape(function, wanted)], mode, function)


def _arguments_shape(function: Function, wanted: Type) -> Shape:
    """Some results are made of integers only if every number that is passed is one."""
    needs_whole = not all(overlaps(each, wanted) for each in possible_results(function)[1])
    types = {
        parameter.name: _WHOLE.get(parameter.type.name, parameter.type) if needs_whole else parameter.type
        for parameter in function.parameters
    }
    return Shape(
        Kind.OBJECT,
        properties=types,
        required=[each.name for each in function.parameters if each.is_required],
    )
