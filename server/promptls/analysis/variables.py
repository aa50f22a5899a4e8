"""Checks what stands in double braces: variables, their fields, histories and roles."""

from collections.abc import Iterator
from itertools import islice

from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.fragments import partial_file
from promptls.language.messages import ROLE_NAMED, ROLES
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.tables.table import Table, TableValues, plain_form
from promptls.language.variables import Axis, Origin, cell_as_json, history_in
from promptls.syntax import grammar
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Problem, Severity, quote, replace_with
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.tag_parser import parse_tag
from promptls.syntax.tree import Block, History, RoleMarker, Text, Variable
from promptls.syntax.walking import path_to

_WITH_SQUARE_INDEX = lazy_regex(
    r"\{\{[ \t]*+([\w-]++)(?:\.[\w-]++)*+(?:\.?\[[0-9]++\](?:\.[\w-]++)*+)++[ \t]*+\}\}"
)
_SQUARE_INDEX = lazy_regex(r"\.?\[([0-9]+)\]")
_IN_BRACES = lazy_regex(r"(?<!\\)\{\{([^{}\n]{1,200})\}\}")
_NAME = r" *+[^\W\d][\w.-]{0,80}+ *+"
_ONE_BRACE_SHORT = lazy_regex(
    rf"(?<![\w\\{{}}^$])(?:\{{\{{(?P<before>{_NAME})\}}(?!\}})|\{{(?P<after>{_NAME})\}}\}}(?!\}}))"
)
_CONTEXT = 200
_MOST_HISTORIES_TRIED = 100
_DECLARING_KEYS = frozenset(["vars", "cases", "data", "inputs"])
_MOST_COLUMNS_NAMED = 8
NO_COLUMN = "is not a column of `cases`"


def variable_problem(variable: Variable, settings: Settings, in_call: bool) -> Problem | None:
    axis = settings.variables.get(variable.name)
    if axis is None:
        return undeclared_problem(variable, settings, in_call)
    if problem := _ambiguous(variable, axis):
        return problem
    if axis.origin is not Origin.VARS or not isinstance(variable, History):
        lacking = axis.values.first_lacking(variable.fields)
        if lacking is not None:
            return _missing_field(variable, axis, lacking)
    return _no_history(variable, axis) if isinstance(variable, History) else None


def undeclared_problem(
    variable: Variable, settings: Settings, in_call: bool, outcome: str = ""
) -> Problem | None:
    """A tag says what follows as its `outcome`, and is reported even in a file that declares nothing."""
    if settings.awaits_value(variable.name) or settings.broken_keys & _DECLARING_KEYS:
        return None
    if not in_call and (settings.has_open_inputs or not (outcome or settings.declares_variables)):
        return None
    names = nearest(variable.name, settings.dialect.variables)
    message = f"{quote(variable.name)} "
    if settings.table:
        message += NO_COLUMN
    else:
        message += "is not declared" if settings.data or settings.inputs or outcome else "is not in `vars`"
    message += "" if in_call else f", so {outcome or 'it stays text'}"
    message += did_you_mean(names)
    if settings.table and not names:
        message += f". The columns are {_columns_of(settings.table)}"
    fixes = renamings(names, *spans[0]) if (spans := variable.step_spans[-len(variable.fields) - 1 :]) else ()
    severity: Severity = "error" if in_call else "warning"
    return Problem("undefined-variable", message, variable.start, variable.end, fixes, severity)


def printed_history(variable: Variable, settings: Settings) -> Problem | None:
    """A declared `{{history}}` is a variable like any other, which prints a list of messages as JSON."""
    is_history = variable.text.strip("{}~ \t") == "history" and variable.text.startswith("{")
    axis = settings.variables.get(variable.name) if is_history and not variable.is_code else None
    if not axis or variable.name != "history" or settings.is_spliced_history(variable):
        return None
    # A table often starts with chats that have no turns yet.
    values = map(axis.values.at, range(min(len(axis.values), _MOST_HISTORIES_TRIED)))
    if not any(value and _is_a_chat(value) for value in values):
        return None
    fix = replace_with(
        "Change to `{{messages history}}`", variable.start, variable.end, "{{messages history}}"
    )
    message = "`history` is declared, so this prints its messages as JSON"
    if (
        axis.origin is Origin.CASES
        and settings.dialect.declares_every_name
        and "history" not in settings.inputs
    ):
        message += ". `load` reads no table and splices them in, so a run does not test what it sends"
    return Problem("bad-message", message, variable.start, variable.end, (fix,), "warning")


def role_problem(marker: RoleMarker) -> Problem | None:
    if marker.name in ROLE_NAMED:
        return None
    message = f"{quote(marker.name)} is no role, so this stays text. The roles are {', '.join(ROLES)}"
    fixes = renamings(nearest(marker.name, ROLES)[:1], *marker.name_span)
    return Problem("bad-message", message, *marker.name_span, fixes, "warning")


def near_misses(block: Block, settings: Settings) -> Iterator[Problem]:
    """Text that was probably meant as a variable or a fragment."""
    indexed = _WITH_SQUARE_INDEX.finditer(block.text) if "[" in block.text else ()
    for match in islice(indexed, MAX_PROBLEMS):
        if settings.dialect.declares(match[1]) and not grammar.regex("VARIABLE").fullmatch(match[0]):
            dotted = _SQUARE_INDEX.sub(r".\1", match[0])
            fix = replace_with(f"Change to `{dotted}`", *match.span(), dotted)
            message = f"This stays text. A list's item is written {quote(dotted, 80)}"
            yield Problem("undefined-variable", message, *match.span(), (fix,), "warning")
    yield from _unclosed_variables(block, settings)
    if settings.table:
        yield from _headers_that_are_no_names(block, settings.table)
    if "{{>" in block.text or "{{~>" in block.text:
        yield from _missing_fragments(block, settings)


def _columns_of(table: Table) -> str:
    headers = [quote(each) for each in table.headers[:_MOST_COLUMNS_NAMED]]
    return ", ".join(headers) + (", …" if len(table.headers) > len(headers) else "")


def _ambiguous(variable: Variable, axis: Axis) -> Problem | None:
    values = axis.values
    if not isinstance(values, TableValues) or (values.column is None and not variable.fields):
        return None
    name = variable.fields[0] if values.column is None else variable.name
    columns = values.table.columns_named.get(name, ())
    if len(columns) < 2:
        return None
    first, second = (f"{each + 1} ({quote(values.table.headers[each])})" for each in columns[:2])
    message = f"Columns {first} and {second} of {values.file_name} both answer to {quote(name)}. Rename one"
    return Problem("bad-file", message, variable.start, variable.end)


def _missing_field(variable: Variable, axis: Axis, index: int) -> Problem:
    values = axis.values
    row = values.place(index) if values.is_from_table else f"{values.place(index)} of `{axis.name}`"
    whose = row[0].upper() + row[1:] if len(values) > 1 or values.is_from_table else f"`{axis.name}`"
    path = (variable.name, *variable.fields)
    depth = next(depth for depth in range(len(path)) if values.at(index, variable.fields[:depth]) is None)
    name = path[depth]
    holder = values.at(index, variable.fields[: depth - 1]) if depth else None
    known = [key.text for key, _ in (holder and cell_as_json(holder).entries) or ()]
    table = values.table if isinstance(values, TableValues) and values.column is None and depth == 1 else None
    if table:
        known = [] if name in table.columns_named else table.names
    names = nearest(name, known)
    message = f"{whose} has no field {quote(name)}{did_you_mean(names)}"
    if table and table.is_untyped and known and not names:
        message += f". The first row is taken as the header, so the columns are {_columns_of(table)}"
    written = variable.step_spans[depth - len(path) :]
    start, end = written[0] if written else (variable.start, variable.end)
    return Problem("undefined-variable", message, start, end, renamings(names, start, end))


def _no_history(variable: History, axis: Axis) -> Problem | None:
    found = axis.values.first_bad_history(variable.fields)
    if found is None:
        return None
    index, reason = found
    message = (
        f"`{variable.dotted_name}` must be a list of messages, but in {axis.values.place(index)}, {reason}"
    )
    if axis.origin is not Origin.VARS:
        return Problem("bad-message", message, variable.start, variable.end)
    message += ", so this stays text. Under `vars`, a value that is a list needs double brackets"
    return Problem("bad-message", message, variable.start, variable.end, (), "warning")


def _is_a_chat(value: Data) -> bool:
    try:
        return bool(history_in(cell_as_json(value)))
    except ValueError:
        return False


def _missing_fragments(block: Block, settings: Settings) -> Iterator[Problem]:
    """One may be another tool's text, so it is reported only where a fragment was surely meant."""
    for match in islice(grammar.regex("FRAGMENT").finditer(block.text), MAX_PROBLEMS):
        name = match[0].lstrip("{~> \t")
        is_text = _is_code(block, match.start() + 1) or block.text.endswith("\\", 0, match.start())
        if is_text or settings.dialect.has_fragment(name):
            continue
        names = nearest(name, settings.include, cutoff=0.7)
        if names or settings.has_input:
            use = parse_tag(block.text, match.start(), len(block.text))
            message = f"{quote(name)} is not under `include`, and there is no {partial_file(name)}"
            message += f", so this stays text{did_you_mean(names)}"
            fixes = renamings(names, match.end() - len(name), match.end())
            severity: Severity = "warning" if settings.has_input else "hint"
            end = use.end if use else match.end()
            yield Problem("undeclared-fragment", message, match.start(), end, fixes, severity)


def _headers_that_are_no_names(block: Block, table: Table) -> Iterator[Problem]:
    for match in islice(_IN_BRACES.finditer(block.text), MAX_PROBLEMS):
        if type(path_to(block.root, match.start())[-1]) is not Text:
            continue
        name = plain_form(match[1]).strip("_")
        if name in table.columns_named and match[1].strip()[:1] not in "#/>!^":
            if grammar.regex("VARIABLE_NAME").fullmatch(name):
                advice, fixes = f"Write `{{{{{name}}}}}`", renamings([name], *match.span(1))
            else:
                advice, fixes = "Start its header with a letter", ()
            message = f"{quote(match[1])} is a column but no name, so it stays text. {advice}"
            yield Problem("undefined-variable", message, *match.span(), fixes, "warning")


def _is_code(block: Block, offset: int) -> bool:
    node = path_to(block.root, offset)[-1]
    return isinstance(node, Text) and node.is_code


def _unclosed_variables(block: Block, settings: Settings) -> Iterator[Problem]:
    for match in islice(_ONE_BRACE_SHORT.finditer(block.text), MAX_PROBLEMS):
        is_declared = (match["before"] or match["after"]).strip().partition(".")[
            0
        ] in settings.dialect.variables
        # In code, LaTeX and JSON, a brace that seems to be missing stands further on, or further back.
        around = block.text[max(match.start() - _CONTEXT, 0) : match.end() + _CONTEXT]
        ends_an_object = match["after"] and block.text.endswith(('": ', '":'), 0, match.start())
        if ends_an_object or around.count("{") == around.count("}"):
            continue
        if is_declared or not _is_code(block, match.end() - 1):
            offset, brace = (match.end(), "}") if match["before"] else (match.start(), "{")
            fix = replace_with(f"Add the `{brace}`", offset, offset, brace)
            yield Problem(
                "unclosed-variable",
                f"{quote(match[0])} lacks a `{brace}`, so it stays text",
                *match.span(),
                (fix,),
            )
