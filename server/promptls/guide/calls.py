"""The grammar of well-typed calls, generated from signatures.

grammar/prompt.lark accepts any name with any arguments, so that the checks can explain a mistake.
This grammar accepts only what those checks would pass, short of evaluating it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from promptls.language.signature import Function, TypeName
from promptls.language.values import FITS, PLACEHOLDER_TYPES, SOME_LIST
from promptls.syntax import grammar

# What an argument must be: a parameter's type, "integers" (a list of them), or "any".
Wanted = str

_LITERALS: dict[Wanted, tuple[str, ...]] = {
    "integer": ("INTEGER",),
    "number": ("INTEGER", "FLOAT"),
    "word": ("INTEGER", "WORD"),
    "bool": ("BOOL",),
    "any": ("INTEGER", "FLOAT", "WORD", "BOOL"),
}
_ITEMS: dict[Wanted, Wanted] = {"integers": "integer", "numbers": "number", "list": "any", "any": "any"}
_RESULTS: dict[Wanted, tuple[TypeName, ...]] = {
    "integer": ("integer", "number"),
    "number": ("integer", "float", "number"),
    "word": ("word", "integer", "number"),
    "bool": ("bool",),
    **dict.fromkeys(("integers", "numbers", "list"), ("list", "numbers")),
    "any": ("integer", "float", "number", "bool", "word", "list", "numbers"),
}
_WHOLE: dict[Wanted, Wanted] = {"number": "integer", "numbers": "integers", "list": "integers"}
# For each mode: a sigil, whether the function has code, and the mode of that call's arguments.
_CALLS = {
    "eager": (("$$", True, "eager"), ("##", True, "eager")),
    "reply": (("$$", True, "eager"), ("##", True, "reply"), ("##", False, "never")),
    "never": (
        ("$$", True, "eager"),
        *((s, code, "never") for s in ("##", "@@", "&&") for code in (True, False)),
    ),
}
_CALLS["prose"] = (*_CALLS["reply"], *(each for each in _CALLS["never"] if each[0] in ("@@", "&&")))


class _Shape(NamedTuple):
    """Functions of one shape share their rules, which keeps the table small."""

    parameters: tuple[Wanted, ...]
    returns: TypeName
    has_code: bool


def _placeholder_fits(types: int, wanted: Wanted) -> bool:
    fitting = {"any": -1, "integers": SOME_LIST} | {str(name): each for name, each in FITS.items()}
    return bool(types & fitting[wanted])


class _Writer:
    def __init__(self, functions: Iterable[tuple[str, Function]]) -> None:
        self.names: dict[_Shape, list[str]] = {}
        for name, function in functions:
            parameters = tuple(
                "number" if each.type == "float" else each.type for each in function.parameters
            )
            self.names.setdefault(_Shape(parameters, function.returns, bool(function.code)), []).append(name)
        self.rules: dict[str, list[str]] = {}

    def calls(self, wanted: Wanted, mode: str) -> list[str]:
        options = []
        for sigil, has_code, inner_mode in _CALLS[mode]:
            if callee := self.callee(wanted, has_code, inner_mode):
                options.append(f'"{sigil}" {callee}')
        return options

    def callee(self, wanted: Wanted, has_code: bool, mode: str) -> str | None:
        shapes = [
            (number, shape)
            for number, shape in enumerate(self.names)
            if shape.has_code == has_code and shape.returns in _RESULTS[wanted]
        ]
        name = f"{'built_in' if has_code else 'declared'}_{wanted}_{mode}"
        if shapes and name not in self.rules:
            self.rules[name] = []  # first, since the arguments lead back here
            self.rules[name] = [self.body(number, shape, wanted, mode) for number, shape in shapes]
        return name if shapes else None

    def body(self, number: int, shape: _Shape, wanted: Wanted, mode: str) -> str:
        # Such a result is made of integers only if every number passed is one.
        follows_arguments = shape.returns == "number" or (shape.returns == "list" and shape.has_code)
        is_whole = follows_arguments and wanted in ("integer", "word", "integers")
        name = f"call_{number}_{mode}{'_whole' if is_whole else ''}"
        if name not in self.rules:
            self.rules[name] = []
            parameters = (_WHOLE.get(each, each) if is_whole else each for each in shape.parameters)
            arguments = ' "," '.join(self.argument(each, mode) for each in parameters)
            self.rules[name] = [f'NAME_{number} {arguments} ")"']
        return name

    def argument(self, wanted: Wanted, mode: str) -> str:
        name = f"{wanted}_{mode}"
        if name in self.rules:
            return name
        options = self.rules[name] = [*_LITERALS.get(wanted, ()), f'"<" {name} ("|" {name})+ ">"']
        if mode == "never":
            options += [
                f'"{text}"' for text, types in PLACEHOLDER_TYPES.items() if _placeholder_fits(types, wanted)
            ]
        if wanted in _ITEMS:
            item = self.argument(_ITEMS[wanted], mode)
            options.append(f'"[" ({item} ("," {item})*)? "]"')
        options += self.calls(wanted, mode)
        return name


def call_grammar(functions: Iterable[tuple[str, Function]]) -> str:
    """One call, with the default delimiters, words in quotes and no variables."""
    writer = _Writer(functions)
    rules = {"start": writer.calls("any", "prose"), **writer.rules}
    terminals = {
        **{
            f"NAME_{number}": f"/(?:{'|'.join(names)})\\(/"
            for number, names in enumerate(writer.names.values())
        },
        "INTEGER": f"/{grammar.pattern('INTEGER')}/",
        "FLOAT": f"/{grammar.pattern('FLOAT')}/",
        "WORD": r'/"[^"]*"/',
        "BOOL": '"true" | "false"',
    }
    lines = [f"{name}: {' | '.join(options)}" for name, options in rules.items()]
    return "\n".join(
        [*lines, *(f"{name}: {pattern}" for name, pattern in terminals.items()), '%ignore " "', ""]
    )
