"""The grammar of well-typed calls, generated from signatures.

grammar/prompt.lark accepts any name with any arguments, so that the checks can explain a mistake.
This grammar accepts only what those checks would pass, short of evaluating it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from promptls.guide.tool_calls import TERMINALS, ToolRules
from promptls.language.types.fitting import overlaps
from promptls.language.types.results import PLACEHOLDER_TYPES, Types, possible_results
from promptls.language.types.shapes import ANY, Kind, Type, list_of
from promptls.language.types.signature import TYPE_NAMED, Function
from promptls.syntax import grammar
from promptls.syntax.sigils import Mode, Sigil, lacks_needed_code, lacks_needed_value, mode_of

# What an argument must be: the name of a parameter's type, "integers" (a list of them), or "any".
Wanted = str

_TYPES: dict[Wanted, Type] = {
    **{str(name): each for name, each in TYPE_NAMED.items()},
    "integers": list_of(TYPE_NAMED["integer"]),
    "any": ANY,
}
_LITERALS = {Kind.INTEGER: "INTEGER", Kind.FLOAT: "FLOAT", Kind.WORD: "WORD", Kind.BOOL: "BOOL"}
_ITEMS: dict[Wanted, Wanted] = {"integers": "integer", "numbers": "number", "list": "any", "any": "any"}
_WHOLE: dict[Wanted, Wanted] = {"number": "integer", "numbers": "integers", "list": "integers"}
SIGILS = tuple(each.value for each in Sigil)
RUNNING_SIGILS = tuple(each.value for each in Sigil if each.can_run)
DEFAULT_DEPTH, MAX_DEPTH = 3, 20

# For each mode: a sigil, whether the function has code, and the mode of that call's arguments.
_Calls = dict[str, tuple[tuple[str, bool, str], ...]]
_CALLS: _Calls = {
    outer or "prose": tuple(
        (sigil, has_code, mode_of(sigil, has_code, outer))
        for sigil in Sigil
        for has_code in (True, False)
        if not lacks_needed_value(sigil, outer) and not lacks_needed_code(sigil, has_code, outer)
    )
    for outer in (*Mode, None)
}


def model_grammar(functions: Mapping[str, Function], sigils: Sequence[str], depth: int) -> str:
    """One call as a model should write it: no matrix, no padding, and placeholders only in `@@` and `&&`."""
    if unknown := [each for each in sigils if each not in SIGILS]:
        raise ValueError(f"{unknown[0]!r} is no sigil: choose from {', '.join(SIGILS)}")
    if not 1 <= depth <= MAX_DEPTH:
        raise ValueError(f"the depth must be from 1 to {MAX_DEPTH}")
    # Without declared functions the two modes that run are the same, and one set of rules serves.
    reply = "eager" if all(each.code for each in functions.values()) else "reply"
    calls = {
        mode: tuple(
            (sigil, has_code, reply if sigil == Sigil.EXECUTE and mode in ("prose", "reply") else inner)
            for sigil, has_code, inner in options
            if sigil in sigils
        )
        for mode, options in _CALLS.items()
    }
    terminals = {"WORD": r'/"(?:[^"\\\n\r]|\\["nrt\\])*"/', "COMMA": "/, ?/"}
    return _GrammarWriter(functions, calls).text(depth, terminals)


class _CallShape(NamedTuple):
    """Functions of one shape share their rules, which keeps the table small."""

    parameters: tuple[Wanted, ...]
    results: tuple[Types, Types]  # from integers, and from floats
    has_code: bool


class _RulePlace(NamedTuple):
    mode: str
    depth: int  # how many more calls may nest

    def __str__(self) -> str:
        return f"{self.mode}_{self.depth}"


def _fits(types: Iterable[Type], wanted: Wanted) -> bool:
    return all(overlaps(each, _TYPES[wanted]) for each in types)


class _GrammarWriter:
    def __init__(self, functions: Mapping[str, Function], calls: _Calls) -> None:
        self.allowed_calls = calls
        self.tools = {name: each for name, each in functions.items() if each.is_tool}
        self.names: dict[_CallShape, list[str]] = {}
        for name, function in functions.items():
            if not function.is_tool:
                parameters = tuple(each.type.name.replace("float", "number") for each in function.parameters)
                shape = _CallShape(parameters, possible_results(function), bool(function.code))
                self.names.setdefault(shape, []).append(name.replace(".", r"\."))
        self.rules: dict[str, list[str]] = {}

    def text(self, depth: int, terminals: dict[str, str]) -> str:
        starts = [*self.calls("any", _RulePlace("prose", depth)), *self.tool_calls()]
        rules = {"start": starts, **self.rules}
        if not rules["start"]:
            raise ValueError("no function can be called with these sigils")
        terminals = {
            **{f"NAME_{n}": f"/(?:{'|'.join(names)})\\(/" for n, names in enumerate(self.names.values())},
            "INTEGER": f"/{grammar.pattern('INTEGER')}/",
            "FLOAT": f"/{grammar.pattern('FLOAT')}/",
            "BOOL": '"true" | "false"',
            **terminals,
            **(TERMINALS if self.tools else {}),
        }
        lines = {**{name: " | ".join(options) for name, options in rules.items()}, **terminals}
        return "".join(f"{name}: {definition}\n" for name, definition in lines.items())

    def tool_calls(self) -> list[str]:
        """A tool is called only at the top, and with plain values."""
        rules = ToolRules(self.rules)
        calls = [call for name, each in self.tools.items() if (call := rules.call(name, each))]
        sigils = [sigil for sigil, has_code, _ in self.allowed_calls["prose"] if not has_code]
        if not (calls and sigils):
            return []
        self.rules["tool"] = calls
        return [f'"{sigil}" tool' for sigil in sigils]

    def calls(self, wanted: Wanted, place: _RulePlace) -> list[str]:
        if place.depth == 0:
            return []
        options = []
        for sigil, has_code, mode in self.allowed_calls[place.mode]:
            if callee := self.callee(wanted, has_code, _RulePlace(mode, place.depth - 1)):
                options.append(f'"{sigil}" {callee}')
        return options

    def callee(self, wanted: Wanted, has_code: bool, inside: _RulePlace) -> str | None:
        shapes = [
            (number, shape)
            for number, shape in enumerate(self.names)
            if shape.has_code == has_code and _fits(shape.results[0], wanted)
        ]
        name = f"{'built_in' if has_code else 'declared'}_{wanted}_{inside}"
        if shapes and name not in self.rules:
            self.rules[name] = []  # first, since the arguments lead back here
            self.rules[name] = [self.body(number, shape, wanted, inside) for number, shape in shapes]
        return name if shapes else None

    def body(self, number: int, shape: _CallShape, wanted: Wanted, inside: _RulePlace) -> str:
        # Such a result is made of integers only if every number passed is one.
        is_whole = not _fits(shape.results[1], wanted)
        parameters = [_WHOLE.get(each, each) if is_whole else each for each in shape.parameters]
        name = "_".join(["arguments", *parameters, str(inside)])
        if name not in self.rules:
            self.rules[name] = []
            arguments = " COMMA ".join(self.argument(each, inside) for each in parameters)
            self.rules[name] = [f'{arguments} ")"'.lstrip()]
        return f"NAME_{number} {name}"

    def argument(self, wanted: Wanted, place: _RulePlace) -> str:
        name = f"{wanted}_{place}"
        if name in self.rules:
            return name
        options = self.rules[name] = [
            terminal for kind, terminal in _LITERALS.items() if kind in _TYPES[wanted].kinds
        ]
        if place.mode == "never":
            options += [f'"{text}"' for text, each in PLACEHOLDER_TYPES.items() if _fits([each], wanted)]
        if wanted in _ITEMS and not (wanted == "any" and place.depth == 0):
            # A list in a list counts as nesting too.
            depth = place.depth and place.depth - (wanted == "any")
            item = self.argument(_ITEMS[wanted], place._replace(depth=depth))
            options.append(f'"[" ({item} (COMMA {item})*)? "]"')
        options += self.calls(wanted, place)
        return name
