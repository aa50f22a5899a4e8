"""What stops the rename of an input or a field: a file that spells it, or a prompt that prints its key."""

from collections.abc import Iterator
from itertools import islice

from promptls.analysis.file import Analysis
from promptls.ide.names import Name
from promptls.ide.path_steps import field_path
from promptls.language.config.input_keys import value_keys
from promptls.language.config.settings import Settings
from promptls.language.expansion.matrix import MAX_CHECKED_ROWS
from promptls.language.tables.table import TableValues
from promptls.language.template.binding import variables_of
from promptls.language.template.scope import Source, reference_of
from promptls.language.variables import Origin
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.problem import quote
from promptls.syntax.tree import Branching, Node, Variable
from promptls.syntax.walking import walk


def check_not_in_a_file(name: Name, settings: Settings) -> None:
    """Raises Unwritable, since we never edit a table or a data file."""
    variable = str(name.path[0])
    axis = settings.variables.get(variable)
    file = axis.values.file if axis and isinstance(axis.values, TableValues) else None
    if name.kind == "variable" and file and axis and axis.origin is Origin.CASES:
        raise Unwritable(f"`{name.text}` is a column of `cases`. Change its header in {file.path.name}")
    if name.kind == "field" and (file or variable in settings.data):
        place = file.path.name if file else settings.data[variable].value.text
        raise Unwritable(
            f"`{name.text}` is a field of `{variable}`, whose values are in {place}. Change it there"
        )


def fields_beside(name: Name, settings: Settings) -> set[str]:
    """Those of the same holder, in the schema or in the values."""
    axis = settings.variables.get(str(name.path[0]))
    values = filter(None, islice(axis.values.every(), MAX_CHECKED_ROWS)) if axis else ()
    in_values = (path for value in values for path, _ in value_keys(value, name.path[:1]))
    return {str(path[-1]) for path in (*settings.input_keys, *in_values) if path[:-1] == name.holder}


def check_key_is_not_printed(analysis: Analysis, name: Name) -> None:
    """Raises Unwritable if an object that holds the name is printed, or shares a loop with others."""
    for prompt in analysis.prompts() if name.kind in ("variable", "field") else ():
        for variable, is_whole in _shown([*prompt.nodes, *prompt.criteria.roots]):
            path = field_path(reference_of(variable).source)
            holder = name.holder[: len(path)] if is_whole else name.holder
            if _may_be(path, holder):
                shown = quote(variable.written_path)
                raise Unwritable(f"The keys of {shown} are printed, so the prompt would say something else")
        for variable in (node for node in walk(prompt.nodes) if isinstance(node, Variable)):
            path = field_path(reference_of(variable).source)[: len(name.path)]
            if path != name.path and _may_be(path, name.path) and path[-1] == name.text:
                raise Unwritable(f"A loop reads {quote(variable.written_path)} from this object and others")


def _may_be(read: Source, path: Source) -> bool:
    """A loop over an object meets each of its fields."""
    return len(read) == len(path) and all(step in (None, own) for step, own in zip(read, path, strict=True))


def _shown(nodes: list[Node]) -> Iterator[tuple[Variable, bool]]:
    """The paths that are printed whole, and those of the loops whose `@key` is read."""
    loops: dict[str, Variable] = {}
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        read = variables_of(node) if isinstance(node, Branching) else [node]
        for variable in read:
            if isinstance(variable, Variable) and variable.name.endswith("@key"):
                yield from ((loop, False) for slot, loop in loops.items() if variable.name == slot + "@key")
        if isinstance(node, Branching):
            loops |= {node.slot: variables_of(node)[0]} if node.slot else {}
        elif isinstance(node, Variable):
            yield node, True
        else:
            pending += reversed(node.children)
