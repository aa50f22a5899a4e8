"""Signatures as the front matter writes them."""

from functools import lru_cache

from promptls.language.types.signature import TYPE_NAMED, Function, Parameter, TypeName
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import quote

TYPE_NAMES: dict[str, TypeName] = {
    **{name: name for name in ("integer", "float", "number", "bool", "word", "list", "numbers")},
    "int": "integer",
    "str": "word",
}
_SIGNATURE = lazy_regex(r"\s*\(([^()]*)\)\s*->\s*(\S+)\s*")
_PARAMETER = lazy_regex(r"\s*(\w+)\s*:\s*(\S+)\s*")


@lru_cache(maxsize=4096)  # every edit to the front matter reads them all
def parse_signature(name: str, text: str) -> Function:
    """Raises ValueError."""
    match = _SIGNATURE.fullmatch(text)
    pieces = match[1].split(",") if match and match[1].strip() else []
    parameters = [found for each in pieces if (found := _PARAMETER.fullmatch(each))]
    if not match or len(parameters) < len(pieces):
        raise ValueError('A signature looks like "(query: word, limit: integer) -> list"')
    for type_name in (*(each[2] for each in parameters), match[2]):
        if type_name not in TYPE_NAMES:
            raise ValueError(f"Unknown type {quote(type_name)}. The types are {', '.join(TYPE_NAMES)}")
    if len({each[1] for each in parameters}) < len(parameters):
        raise ValueError("Two parameters have the same name")
    return Function(
        name,
        tuple(Parameter(each[1], TYPE_NAMED[TYPE_NAMES[each[2]]]) for each in parameters),
        TYPE_NAMES[match[2]],
    )
