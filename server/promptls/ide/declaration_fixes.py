"""The quick fixes that declare an input or a field, with a type that is guessed from its uses."""

import json
import re
from collections.abc import Iterator
from functools import partial

from promptls.analysis.file import Analysis
from promptls.analysis.paths import may_be_a_field
from promptls.analysis.placed import PlacedProblem
from promptls.ide.actions import Action
from promptls.ide.bound import bound_at
from promptls.ide.input_uses import ARGUMENT, HISTORY, PRINTED, Uses, uses_in
from promptls.language.config.picoschema import is_json_schema
from promptls.language.data import Data
from promptls.language.template.schema_paths import fields_of, typed_at
from promptls.language.template.scope import ALL_INPUTS, EACH_ITEM, Source, reference_of
from promptls.language.types.shapes import Json, Kind
from promptls.rewriting.front_matter_edits import set_entry, set_nested_entry
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.document import Placement
from promptls.syntax.problem import quote
from promptls.syntax.text import Edit
from promptls.syntax.tree import Tag, Variable

_TESTS = {"if", "unless"}
_NAMES_OF_KINDS = {Kind.BOOL: "boolean", Kind.INTEGER: "number", Kind.FLOAT: "number", Kind.WORD: "string"}
_PLAIN_KEY = re.compile(r"[^\W\d][\w-]*")
_FEW_LINES = 500  # guessing reads the whole file


def declaration_fixes(analysis: Analysis, placed: PlacedProblem) -> Iterator[Action]:
    """For a name that is not declared, or a field that the schema does not name."""
    is_about_a_name = placed.code == "undefined-variable" and not placed.cause
    bound = bound_at(analysis, placed.range.start) if is_about_a_name else None
    if bound is None or not isinstance(bound.node, Variable) or analysis.surroundings.includers:
        return
    settings, reference = analysis.settings, reference_of(bound.node)
    source, name = reference.source, reference.name
    if settings.input_schema and settings.input_schema.config:
        return  # a schema here would hide the project's
    typed = typed_at(settings.input_type, source)
    if typed.unknown_step is not None and fields_of(typed.type):
        source = source[: typed.unknown_step + 1]
        title = f"Add the field {quote(str(source[-1]))} to `input.schema`"
    elif reference.is_local or name == ALL_INPUTS or name in settings.dialect.variables:
        return
    elif may_be_a_field(bound.scope):
        return  # it is declared with the list that the loop reads
    elif not settings.has_input and (listed := _section(analysis, "inputs")):
        listing = partial(_listed, analysis, listed, name)
        yield Action(f"Declare {quote(name)} under `inputs`", "quickfix", listing, placed)
        return
    else:
        source, title = source[:1], f"Declare {quote(name)} in `input.schema`"
    # A block that is not closed yet is text to the prompt, so its own use is noted here.
    ways = {node.name for node in bound.cursor.path if isinstance(node, Tag) and source == reference.source}
    edits = partial(_in_schema, analysis, source, ways)
    yield Action(title, "quickfix", edits, placed, is_costly=len(analysis.source.lines) > _FEW_LINES)


def _section(analysis: Analysis, key: str) -> Data | None:
    mapping = analysis.front_matter.mapping
    return mapping.get(key) if mapping else None


def _listed(analysis: Analysis, listed: Data, name: str) -> list[Edit]:
    text = analysis.front_matter.text
    if listed.entries is not None:
        return [set_entry(analysis, "inputs", name, "")]
    start = end = len(text[: (listed.items or [listed])[-1].end].rstrip())
    if not listed.items:
        start, end = listed.start, listed.end
        names = [text[start:end], name] if listed.is_scalar and not listed.is_null else [name]
        added = f"{' ' * (start == end)}[{', '.join(names)}]"
    elif text.startswith("[", listed.start):
        added = f", {name}"
    else:
        start = end = text.index("\n", end)
        added = f"\n{text[text.rfind(chr(10), 0, listed.start) + 1 : listed.start]}- {name}"
    return [Edit(Placement(0, text).range(start, end), added)]


def _in_schema(analysis: Analysis, source: Source, ways: set[str]) -> list[Edit]:
    """Raises Unwritable."""
    uses = uses_in(analysis, analysis.document.prompts()).at(source)
    uses.ways |= ways
    section, name = _section(analysis, "input"), str(source[-1])
    schema = section.get("schema") if section else None
    # An input that the cases lack can only be optional, and so can a field that they lack.
    is_optional = _is_optional(uses) or bool(analysis.settings.table) or len(source) > 1
    if schema and is_json_schema(schema):
        steps = [key for step in source for key in (["items"] if step is EACH_ITEM else ["properties", step])]
        keys, value = steps, _flow(_json_schema(uses))
    else:
        key, written = _picoschema_entry(name, uses, is_optional)
        keys, value = [*_keys_to(schema, source[:-1]), key], _flow(written)
    holder = schema
    for key in keys[:-1]:
        holder = holder and holder.get(key)
    if (holder and holder.entries is None and not holder.is_null) or (len(source) > 1 and not holder):
        raise Unwritable("That part of the schema is not written out in this file")
    return [set_nested_entry(analysis, ["input", "schema", *keys], value)]


def _keys_to(schema: Data | None, source: Source) -> Iterator[str]:
    """As Picoschema writes them, such as `docs?(array)`. Raises Unwritable."""
    for name in filter(None, source):
        entries = (schema and schema.entries) or ()
        entry = next((each for each in entries if re.split(r"[?(]", each[0].text)[0].strip() == name), None)
        if entry is None:
            raise Unwritable("That part of the schema is not written out in this file")
        yield entry[0].text
        schema = entry[1]


def _is_optional(uses: Uses) -> bool:
    """What is tested may be absent."""
    return bool(uses.ways & {*_TESTS, "with"})


def _scalar(uses: Uses) -> str:
    compared = {_NAMES_OF_KINDS.get(kind, "any") for kind in uses.compared_with}
    if compared:
        return compared.pop() if len(compared) == 1 else "any"
    if uses.ways & {PRINTED, "media"} and ARGUMENT not in uses.ways:
        return "string"
    return "boolean" if uses.ways and uses.ways <= _TESTS else "any"


def _picoschema_entry(name: str, uses: Uses, is_optional: bool) -> tuple[str, Json]:
    key = name + "?" * is_optional
    if uses.is_list:
        return f"{key}(array)", "any" if HISTORY in uses.ways else _picoschema(uses.at((EACH_ITEM,)))
    return f"{key}(object)" if uses.fields else key, _picoschema(uses)


def _picoschema(uses: Uses) -> Json:
    if uses.is_list:
        return "any"  # it has no form for a list of lists
    entries = (_picoschema_entry(name, inner, _is_optional(inner)) for name, inner in uses.fields.items())
    return dict(entries) or _scalar(uses)


def _json_schema(uses: Uses) -> Json:
    if uses.is_list:
        return {"type": "array", "items": _json_schema(uses.at((EACH_ITEM,)))}
    if uses.fields:
        return {
            "type": "object",
            "properties": {name: _json_schema(each) for name, each in uses.fields.items()},
        }
    return {} if (scalar := _scalar(uses)) == "any" else {"type": scalar}


def _flow(value: Json) -> str:
    if not isinstance(value, dict):
        return str(value)
    entries = (
        f"{key if _PLAIN_KEY.fullmatch(re.split('[?(]', key)[0]) else json.dumps(key)}: {_flow(inner)}"
        for key, inner in value.items()
    )
    return "{" + ", ".join(entries) + "}"
