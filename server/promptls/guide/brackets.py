"""The editor's grammar for what stands in one pair of brackets: a call's, a list's or an object's.

Its words name classes, such as `integer` or `##built_in_list(`, and not what an author writes. So the many
functions that take alike share one small index, which grows neither with their number nor with an enum.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias, get_args

from promptls.guide.index import Index
from promptls.guide.vocabulary import Vocabulary
from promptls.language.types.fitting import overlaps
from promptls.language.types.results import PLACEHOLDER_TYPES, possible_results
from promptls.language.types.shapes import Kind, Type, of_shapes
from promptls.language.types.signature import Function, TypeName
from promptls.syntax.sigils import Mode, Sigil, lacks_needed_code, lacks_needed_value

# A list, an object or a call inside has brackets of its own, so here it is one word.
KIND_WORDS = {kind: kind.name.lower() for kind in Kind}
LISTED = "listed"  # one of the values that the type lists
FITTING = "fitting"  # anything else that is known to fit, such as a variable
CHOICE_OPEN, BAR, CHOICE_CLOSE, COMMA, CLOSER = "<|>,)"
# One function for each class of them.
_CALLEES = [
    Function("", (), returns, code=code) for returns in (*get_args(TypeName), None) for code in (None, bool)
]


def name_word(number: int) -> str:
    return f"name_{number}="


def callee_word(sigil: str, function: Function) -> str:
    return f"{sigil}{'built_in' if function.code else 'declared'}_{function.returns}("


class Bracket(NamedTuple):
    mode: Mode | None  # None in prose
    by_place: Sequence[Type] = ()
    later: Type | None = None  # of any number of further items
    by_name: Sequence[Type] = ()


BracketIndex: TypeAlias = tuple[Index, Sequence[str]]  # with the word of each token


def index_for(bracket: Bracket) -> BracketIndex:
    return _index(_grammar(bracket), len(bracket.by_name))


@lru_cache(maxsize=256)
def _index(grammar: str, name_count: int) -> BracketIndex:
    words = [
        *map(name_word, range(name_count)),
        *(LISTED, FITTING, *KIND_WORDS.values(), *PLACEHOLDER_TYPES),
        *(callee_word(sigil, each) for sigil in Sigil for each in _CALLEES),
        *(CHOICE_OPEN, COMMA, BAR, CLOSER, CHOICE_CLOSE),
    ]
    return Index(grammar, Vocabulary([f"{each} " for each in words]), use_numpy=False), words


def _grammar(bracket: Bracket) -> str:
    classes: dict[tuple[str, ...], str] = {}

    def value(wanted: Type) -> str:
        return classes.setdefault(_words_for(wanted, bracket.mode), f"value_{len(classes)}")

    rules = {}
    if bracket.later:
        rules["later"] = f'{value(bracket.later)} (", " {value(bracket.later)})*'
    if bracket.by_name:
        rules["named"] = " | ".join(
            f'"{name_word(n)} " {value(named_type)}' for n, named_type in enumerate(bracket.by_name)
        )
        rules["names"] = 'named (", " named)*'
    anywhere = ["names"] if bracket.by_name else []
    following = ["later"] if bracket.later else []
    for number, wanted in reversed(list(enumerate(bracket.by_place))):
        rest = " | ".join(following + anywhere)
        rules[f"from_{number}"] = value(wanted) + (f' (", " ({rest}))?' if rest else "")
        following = [f"from_{number}"]
    first = " | ".join(following + anywhere)
    rules["start"] = f'({first})? ") "' if first else '") "'
    for words, name in classes.items():
        rules[name] = f'{name.upper()} | "< " {name} ("| " {name})+ "> "'
        rules[name.upper()] = f"/(?:{'|'.join(map(re.escape, words))}) /"
    return "".join(f"{name}: {definition}\n" for name, definition in rules.items())


@lru_cache(maxsize=1024)
def _words_for(wanted: Type, mode: Mode | None) -> tuple[str, ...]:
    """A list or an object is followed by its kind even where the type lists those that it allows."""
    unlisted = [
        shape for shape in wanted.shapes if shape.values is None or shape.kind in (Kind.LIST, Kind.OBJECT)
    ]
    words = [FITTING, *(KIND_WORDS[each.kind] for each in unlisted)]
    words += [LISTED] if any(each.values for each in wanted.shapes) else []
    if mode is Mode.NEVER:
        words += [text for text, each in PLACEHOLDER_TYPES.items() if overlaps(each, wanted)]
    return tuple(sorted({*words, *_calls_for(of_shapes(*unlisted), mode)}))


def _calls_for(wanted: Type, mode: Mode | None) -> Iterator[str]:
    for function in _CALLEES:
        if any(overlaps(result, wanted) for results in possible_results(function) for result in results):
            for sigil in Sigil:
                if not lacks_needed_value(sigil, mode) and not lacks_needed_code(
                    sigil, bool(function.code), mode
                ):
                    yield callee_word(sigil, function)
