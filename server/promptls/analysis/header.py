"""Checks what the front matter says, beyond its shape: `expect`, `answer`, `checks` and `ignore`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.analysis.blocks import check_block
from promptls.analysis.codes import CODES, severity_of
from promptls.analysis.criteria import answer_problems, check_problems
from promptls.analysis.sent_schemas import schema_problems
from promptls.language.config.checks import FROM, lone_variable, scalars_in
from promptls.language.config.front_matter import FrontMatter
from promptls.language.config.misreads import unfilled_variables, values_of_checks
from promptls.language.config.sampling import TOOL_CHOICE, TOOL_MODES
from promptls.language.config.settings import Settings
from promptls.language.config.values_reader import ignored_codes
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.effort import Budget
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.replies import registry
from promptls.syntax import grammar
from promptls.syntax.literals import variable_from
from promptls.syntax.problem import Fix, Problem, Replacement, quote
from promptls.syntax.quota import MAX_PROBLEMS, within_quota
from promptls.syntax.tree import Block

_OTHER_SPELLINGS = {
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "list": "list[str]",
    "tool_call": "call",
}


class Header(NamedTuple):
    problems: Sequence[Problem]
    criteria: Criteria
    variables: set[str]  # those that the front matter itself uses


def check_header(front_matter: FrontMatter, settings: Settings) -> Header:
    """`settings` are the front matter's, once linked."""
    mapping = front_matter.mapping
    problems = list(front_matter.problems)
    criteria = Criteria(settings)
    names = set(criteria.names)
    if settings.broken_keys & {"answer", "checks"}:
        names |= {variable_from(each).name for each in grammar.regex("VARIABLE").finditer(front_matter.text)}
    if mapping:
        problems += check_names(front_matter.text, mapping, settings)
        problems += unfilled_variables(front_matter.text, mapping, settings)
    if settings.expect and settings.expect.is_call and not (settings.declared or settings.broken_keys):
        at = mapping.get("expect") if mapping else None
        message = "`expect: call` needs tools to call. Declare them under `functions`"
        problems += [Problem("front-matter", message, at.start, at.end)] if at else []
    problems += _unknown_chosen_tools(front_matter, settings)
    problems += schema_problems(mapping, settings)
    problems += _criteria_problems(front_matter, criteria, settings)
    return Header(within_quota(problems), criteria, names)


def check_names(text: str, mapping: Data, settings: Settings) -> Iterator[Problem]:
    expect = mapping.get("expect")
    is_own = expect and settings.expect and expect is settings.expect.data
    if expect and is_own and expect.is_scalar and not registry.is_known(expect.text):
        known = [*registry.BUILT_IN_TYPES, *registry.installed_names()]
        names = nearest(_OTHER_SPELLINGS.get(expect.text, expect.text), known)[:1]
        message = f"Unknown reply type {quote(expect.text)}. The types are {', '.join(known)}"
        yield Problem("front-matter", message, expect.start, expect.end, _respellings(names, expect, text))
    ignore = mapping.get("ignore")
    for data, code in ignored_codes(ignore) if ignore and not ignore.is_null else ():
        if code not in CODES:
            names = nearest(code, CODES)[:1]
            fixes = _respellings(names, data, text) if code == data.text else ()
            message = f"Unknown code {quote(code)}{did_you_mean(names)}"
            yield Problem("front-matter", message, data.start, data.end, fixes, "warning")


def _unknown_chosen_tools(front_matter: FrontMatter, settings: Settings) -> Iterator[Problem]:
    if not (settings.expect and settings.expect.is_call) or "functions" in settings.broken_keys:
        return
    config = front_matter.mapping and front_matter.mapping.get("config")
    for data in settings.chosen_tools[:MAX_PROBLEMS]:
        if not settings.declared_name(data.text):
            names = nearest(data.text, [*settings.declared, *TOOL_MODES])[:1]
            message = f"{quote(data.text)} is not a declared tool{did_you_mean(names)}"
            if config and config.get(TOOL_CHOICE):
                place = data.start, data.end, _respellings(names, data, front_matter.text)
            else:
                message, place = f"In the project's `{TOOL_CHOICE}`: {message}", (0, 0, ())
            yield Problem("unknown-function", message, *place, "warning")


def _respellings(names: list[str], data: Data, text: str) -> tuple[Fix, ...]:
    """None for a block scalar, whose span holds the line's end."""
    is_inline = text[data.start : data.end].strip("'\"") == data.text
    return renamings(names, data.start, data.end) if is_inline else ()


def _criteria_problems(
    front_matter: FrontMatter, criteria: Criteria, settings: Settings
) -> Iterator[Problem]:
    """Those of the project config are checked too, against this file's variables."""
    mapping, budget = front_matter.mapping, Budget()
    own = {mapping.get("answer"), *values_of_checks(mapping)} if mapping else set()
    check_of = {each.value: each for each in settings.checks_and_score}
    for data in settings.criteria:
        is_sound, allowed = True, {"undeclared-fragment"}
        column = lone_variable(data) if data in check_of and check_of[data].kind == FROM else None
        if column and settings.knows(column):
            allowed.add("undefined-variable")  # a row may list no checks
        for scalar in scalars_in(data):
            template = criteria.templates.get(scalar)
            found = check_block(template, settings, budget).problems if template else ()
            for problem in (each for each in found if each.code not in allowed):
                is_error = severity_of(problem) == "error"
                is_sound &= not is_error
                if template and data in own:
                    yield _moved(problem, scalar, _offset_of(template, scalar, front_matter.text))
                elif is_error:
                    key = check_of[data].key if data in check_of else "answer"
                    yield Problem(problem.code, f"In the project's `{key}`: {problem.message}", 0, 0)
        if is_sound and data in check_of:
            yield from check_problems(check_of[data], criteria, settings, data) if data in own else ()
        elif is_sound and mapping and (place := data if data in own else mapping.get("expect")):
            yield from answer_problems(data, criteria, settings, place)


def _offset_of(template: Block, data: Data, text: str) -> int | None:
    """Where the template starts in the front matter, if YAML's escapes and folding left it as typed."""
    offset = text.find(template.text, data.start, data.end)
    return offset if offset >= 0 else None


def _moved(problem: Problem, data: Data, shift: int | None) -> Problem:
    if shift is None:
        return problem._replace(start=data.start, end=data.end, fixes=())
    # A backslash means something else between YAML's double quotes.
    fixes = tuple(
        Fix(
            fix.title,
            tuple(Replacement(start + shift, end + shift, new) for start, end, new in fix.replacements),
            fix.is_safe,
        )
        for fix in problem.fixes
        if not any("\\" in each.text for each in fix.replacements)
    )
    return problem._replace(start=problem.start + shift, end=problem.end + shift, fixes=fixes)
