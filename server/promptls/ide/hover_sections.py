"""The parts that hovers are made of."""

from collections.abc import Iterable
from itertools import islice

from promptls.ide.markup import Page, Verbatim, counted
from promptls.language.config.settings import Settings
from promptls.language.expansion.categories import Token
from promptls.language.expansion.resolving import count_fragment_variants
from promptls.language.messages import ROLE_NAMED, ROLES
from promptls.language.tables.table import Table, TableValues
from promptls.syntax.tree import (
    Group,
    Variable,
)

MOST_LISTED = 10


def add_categories(page: Page, tokens: Iterable[Token]) -> None:
    """A token that differs between variants shows each of its readings."""
    columns = list(zip(*(token[1:] for token in tokens), strict=True))
    names = ("category", "subCategory", "subSubCategory")
    rows = [
        (f"{name}: ", *[part for value in dict.fromkeys(column) for part in (" or ", Verbatim(value))][1:])
        for name, column in zip(names, columns, strict=False)
    ]
    if rows:
        page.bullets(rows)


def add_list(page: Page, items: list[tuple[str, ...]], count: int) -> None:
    more: list[tuple[str, ...]] = [("…",)] if count > len(items) else []
    page.bullets(items + more)


def add_group(page: Page, group: Group) -> None:
    page.paragraph(f"{'Optional' if group.is_optional else 'Choice'}: {counted(group.count, 'variant')}")
    items: list[tuple[str, ...]] = []
    for alternative in group.children[:MOST_LISTED]:
        text = group.text_of(alternative)
        count = f" ({counted(alternative.count, 'variant')})" if alternative.count > 1 else ""
        items.append((Verbatim(text) if text else "(nothing)", count))
    add_list(page, items, len(group.children))


def first_values(variable: Variable, settings: Settings) -> list[str]:
    values = islice(settings.variables[variable.name].values.every(variable.fields), MOST_LISTED)
    return [each.as_typed() for each in values if each]


def add_variable(page: Page, variable: Variable, settings: Settings) -> None:
    """It must be a variable or an input."""
    axis = settings.variables.get(variable.name)
    if axis is None:
        page.rule().paragraph("Input ", Verbatim(variable.name), ": it gets its value at run time")
        return
    values = axis.values
    column = values.column_for(variable.fields)[0] if isinstance(values, TableValues) else None
    if isinstance(values, TableValues) and column is not None:
        header, rows = Verbatim(values.table.headers[column]), counted(len(values), "row")
        page.rule().paragraph("Column ", header, " of ", Verbatim(values.file_name.strip("`")), f": {rows}")
    else:
        page.rule().paragraph("Variable ", Verbatim(variable.name), f": {counted(len(values), 'value')}")
    add_list(page, [(Verbatim(text),) for text in first_values(variable, settings)], len(values))


def add_table(page: Page, table: Table) -> None:
    page.paragraph(f"{counted(len(table.rows), 'row')}, {counted(len(table.headers), 'column')}")
    add_list(page, [(Verbatim(name),) for name in table.names[:MOST_LISTED]], len(table.names))


def add_fragment(page: Page, name: str, settings: Settings) -> None:
    fragment = settings.fragments.get(name)
    if fragment is None:
        return
    count = count_fragment_variants(settings, name)
    kind = "" if fragment.content.document else "plain text, "
    size = "cannot be used" if count is None else counted(count, "variant")
    page.paragraph("Fragment ", Verbatim(fragment.shown_path), f": {kind}{size}").excerpt(
        fragment.content.text
    )


def add_role(page: Page, name: str) -> None:
    role = ROLE_NAMED[name]
    page.paragraph("Starts a message with the role ", Verbatim(role), ".").paragraph(ROLES[role])
