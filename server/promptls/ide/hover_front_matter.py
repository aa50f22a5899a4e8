"""Hover in the front matter: what a key is for, what a value means, and what a declaration declares."""

from collections.abc import Iterator
from pathlib import Path

from promptls.analysis.codes import CODES
from promptls.analysis.file import Analysis
from promptls.ide.complete_front_matter import reply_types
from promptls.ide.hover_schema import describe_in_schema
from promptls.ide.hover_sections import MOST_LISTED, add_fragment, add_list, add_table, add_variable
from promptls.ide.markup import Page, Verbatim, counted, explained
from promptls.language.config.expect import SCHEMA
from promptls.language.config.keys import KEYS
from promptls.language.config.sampling import DOTPROMPT_NAMES, TOOL_CHOICE
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.types.phrases import type_text
from promptls.syntax.document import Placement
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import Variable


def describe_setting(analysis: Analysis, position: Position) -> tuple[Page, Range] | None:
    front_matter = analysis.front_matter
    if front_matter.mapping is None or position.line >= front_matter.body_start - 1:
        return None
    placement = Placement(0, front_matter.text)
    offset = placement.offset(position)
    for key, value in front_matter.mapping.entries or ():
        if key.text in KEYS and key.start <= offset <= max(key.end, value.end):
            if key.text in ("input", "output") and offset > key.end:
                found = describe_in_schema(key.text, value, offset, analysis.settings)
                return (found[0], placement.range(*found[1])) if found else None
            for data, page in _pages(key, value, offset, analysis.settings):
                if data.start <= offset <= data.end and page:
                    return page, placement.range(data.start, data.end)
    return None


def _pages(key: Data, value: Data, offset: int, settings: Settings) -> Iterator[tuple[Data, Page]]:
    section, known = key.text, KEYS[key.text]
    yield key, explained(section, known.description)
    if section == "expect" and value.text in reply_types():
        yield value, explained(value.text, reply_types()[value.text])
    elif section in ("split", "model", "guided", "ordered", "judge_model"):
        yield from _pages_of_models(value, settings) if section == "model" else ()
        yield value, explained(section, known.description)
    elif section == "ignore":
        codes = (each for each in value.items or [value] if each.text in CODES)
        yield from ((each, explained(each.text, CODES[each.text].explanation)) for each in codes)
    elif section == "functions" and value.entries is None:
        yield from ((each, _tools_page(each, settings)) for each in value.items or [value])
    elif section == "checks":
        keys = (name for item in value.items or () for name, _ in item.entries or ())
        kinds = known.inner_keys
        yield from (
            (key, explained(key.text, kinds[key.text].description)) for key in keys if key.text in kinds
        )
    elif section == "config" and value.get(TOOL_CHOICE):
        for tool in settings.chosen_tools:
            yield tool, _entry_page("functions", settings.declared_name(tool.text) or "", settings)
    elif section == "cases" and settings.table:
        add_table(page := Page(), settings.table)
        yield value, page
    entries = [(each, each) for each in value.items or ()] if section == "inputs" else value.entries
    for name, inner in entries or ():
        if name.start <= offset <= max(name.end, inner.end):
            page = _entry_page(section, name.text, settings)
            yield from ((name, page), (inner, page))


def _pages_of_models(models: Data, settings: Settings) -> Iterator[tuple[Data, Page]]:
    for key, value in (entry for model in models.items or [models] for entry in model.entries or ()):
        yield key, _entry_page("model", key.text, settings)
        for name, inner in value.entries or ():
            page = _entry_page("config", name.text, settings)
            yield from ((name, page), (inner, page))


def _tools_page(path: Data, settings: Settings) -> Page:
    names = [name for name, file in settings.file_of_tool.items() if file.path.name == Path(path.text).name]
    if not names:
        return Page()
    page = Page().paragraph(counted(len(names), "tool"))
    add_list(page, [(Verbatim(name),) for name in names[:MOST_LISTED]], len(names))
    return page


def _entry_page(section: str, name: str, settings: Settings) -> Page:
    page, variable = Page(), Variable(0, 0, "", name, ())
    if section in ("vars", "data", "inputs") and settings.knows(variable):
        add_variable(page, variable, settings)
    elif section == "include":
        add_fragment(page, name, settings)
    elif section == "functions" and (function := settings.declared.get(name)):
        page.signature(name, function).describe(name, function)
    elif section == "config" and name in DOTPROMPT_NAMES:
        ours = DOTPROMPT_NAMES[name]
        page = explained(name, f"Dotprompt's name for {ours}. {KEYS[section].inner_keys[ours].description}")
    elif inner := KEYS[section].inner_keys.get(name):
        page = explained(name, inner.description)
        if name == SCHEMA and settings.expect and settings.expect.schema is not None:
            page.excerpt(type_text(settings.expect.type)).about(settings.expect.type)
    return page
