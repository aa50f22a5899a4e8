"""Checks one block. Within the budget, the result depends only on the block, its scope and the settings."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, assert_never

from promptls.analysis.calls import CallChecker, undeclared_tools, with_unknown_name
from promptls.analysis.codes import severity_of
from promptls.analysis.foreign import foreign_syntax
from promptls.analysis.groups import check_group, doubled
from promptls.analysis.paths import Use, may_be_a_field, path_problem
from promptls.analysis.situations import settings_at
from promptls.analysis.tags import meaningless_path_problem, tag_problems
from promptls.analysis.variables import near_misses, printed_history, role_problem
from promptls.language.config.settings import Settings
from promptls.language.expansion.effort import Budget
from promptls.language.template.binding import Binder, variables_of
from promptls.language.template.scope import TOP, Scope, is_local, reference_of
from promptls.syntax.document import Document
from promptls.syntax.problem import Problem
from promptls.syntax.quota import within_quota
from promptls.syntax.tree import (
    Alternative,
    Block,
    BlockClose,
    BlockElse,
    BlockOpen,
    Bracketed,
    BrokenCall,
    Call,
    FragmentUse,
    Group,
    Helper,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    Note,
    ObjectArgument,
    Placeholder,
    RoleMarker,
    Tag,
    Text,
    Variable,
)
from promptls.syntax.walking import walk


class Worst(IntEnum):
    NOTHING = 0
    LESSER = 1  # a warning or a hint
    ERROR = 2


class Facts(NamedTuple):
    problems: Sequence[Problem]
    problems_if_alone: Sequence[Problem]  # those of the bare choice, if the block is a whole prompt
    variables: Sequence[str]
    fragments: Sequence[tuple[FragmentUse, Scope]] = ()  # each with the scope that it is read in
    effort: int = 0
    worst: int = Worst.NOTHING
    scope_after: Scope | None = None  # None if it has no tag of a block
    opened: Mapping[int, Tag] = {}  # the blocks that it leaves open, by their depth
    histories: Sequence[Variable] = ()  # Dotprompt's
    reads_files: bool = False  # that the front matter does not name

    def problems_in(self, document: Document, line: int) -> Sequence[Problem]:
        """For the block that starts on that line, as its prompt reads it."""
        is_alone = self.problems_if_alone and document.prompt_at(line) == (line, line)
        return [*self.problems, *self.problems_if_alone] if is_alone else self.problems


NO_FACTS = Facts((), (), ())


def check_block(
    block: Block, settings: Settings, budget: Budget, scope: Scope = TOP, floor: int = 0, folder: str = ""
) -> Facts:
    """`scope` is that at its start. A Binder takes the other two."""
    spent_before, text = budget.spent, block.text
    checker = _NodeChecker(settings, budget, "{{>" in text or "{{~>" in text)
    problems = checker.problems
    problems += [with_unknown_name(each, block, settings) for each in block.problems]
    if "{{" in text or "}}" in text or "{%" in text:
        problems += near_misses(block, settings)
        starts = {problem.start for problem in problems}
        problems += (problem for problem in foreign_syntax(block) if problem.start not in starts)
    if settings.has_tools:
        problems += undeclared_tools(block, settings)
    root: Node = block.root
    if "{{" in text:
        binder = checker.binder = Binder(settings, scope, floor=floor, folder=folder)
        root = binder.bound(root)
    checker.check(root)
    if_alone = (
        check_group(block.bare_choice, in_call=False) if block.bare_choice and not block.problems else []
    )
    facts = checker.facts(scope, budget.spent - spent_before)
    if not (problems or if_alone):
        return facts
    is_error = any(severity_of(problem) == "error" for problem in problems)
    return facts._replace(
        problems=within_quota(problems),
        problems_if_alone=within_quota(if_alone),
        worst=Worst.ERROR if is_error else Worst.LESSER,
    )


@lru_cache(maxsize=256)
def _only_using(*variables: str) -> Facts:
    """Many lines use the same variables, and share one object."""
    return Facts((), (), variables)


class _NodeChecker:
    """For the bound tree of one block. Without braces in it, that has no binder."""

    def __init__(self, settings: Settings, budget: Budget, names_a_fragment: bool) -> None:
        self._settings, self._budget = settings, budget
        self.binder: Binder | None = None
        self.problems: list[Problem] = []
        self._variables: list[str] = []
        self._fragments: list[FragmentUse] = []
        self._histories: list[Variable] = []
        self._reads_files = names_a_fragment

    def check(self, root: Node) -> None:
        inner_pairs: set[Group | None] = set()
        pending: list[Node] = list(root.children)
        while pending:
            match node := pending.pop():
                case Text():
                    self._add(role_problem(node) if isinstance(node, RoleMarker) else None)
                case Group():
                    self.problems += check_group(node, in_call=False, is_doubled=node in inner_pairs)
                    if node.depth > 1:
                        inner_pairs.add(doubled(node))
                    pending += node.children
                case Alternative() | Bracketed():
                    pending += node.children
                case Variable():
                    self._variable(node)
                case Call() | BrokenCall():
                    self._call(node)
                case BlockOpen() | BlockElse() | Helper() | FragmentUse():
                    self._tag(node)
                case BlockClose() | Note():
                    pass
                case Included() | Literal() | Placeholder() | ListArgument() | ObjectArgument() | Named():
                    raise AssertionError("no block holds this outside a call")
                case _:
                    assert_never(node)

    def facts(self, scope: Scope, effort: int) -> Facts:
        """All but the problems, which this completes."""
        binder = self.binder
        if binder is None:
            return Facts((), (), (), (), effort) if effort else NO_FACTS
        blocks = binder.blocks
        self.problems += blocks.problems
        for variable, around in binder.meaningless.items():
            self._add(meaningless_path_problem(variable, around, self._settings))
        has_tags = blocks.scope != scope or bool(blocks.tags)
        variables = [name for name in self._variables if not is_local(name)]
        if not (has_tags or effort or self._histories or self._reads_files):
            return _only_using(*variables)
        return Facts(
            (),
            (),
            variables,
            [(use, binder.inside_of[use]) for use in reversed(self._fragments)],
            effort,
            scope_after=blocks.scope if has_tags else None,
            opened={depth: tags[0] for depth, tags in blocks.tags.items() if isinstance(tags[0], BlockOpen)},
            histories=self._histories,
            reads_files=self._reads_files,
        )

    def _add(self, problem: Problem | None) -> None:
        if problem:
            self.problems.append(problem)

    def _scope_of(self, node: Node | Tag) -> Scope:
        return self.binder.scope_of[node] if self.binder else TOP

    def _variable(self, variable: Variable) -> None:
        settings = self._settings
        if not settings.is_another_tools_history(variable):
            self._variables.append(variable.name)
        if variable.name == "history":
            self._add(printed_history(variable, settings))
            # A value that is given may be text, which starts no message.
            is_spliced = settings.is_spliced_history(variable) and "history" not in settings.variables
            self._histories += [variable] if is_spliced else []
        self._add(path_problem(variable, Use.PRINTED, self._scope_of(variable), settings))

    def _tag(self, tag: Tag) -> None:
        assert self.binder is not None
        self._variables += [variable.name for variable in variables_of(tag)]
        self._fragments += [tag] if isinstance(tag, FragmentUse) else []
        self._reads_files |= tag.name == "media"
        scope = self._scope_of(tag)
        self.problems += tag_problems(tag, scope, self.binder.inside_of.get(tag, scope), self._settings)

    def _call(self, call: Call | BrokenCall) -> None:
        variables: list[Variable] = []
        for inner in walk(call.children) if call.groups or self.binder else ():
            if isinstance(inner, Variable):
                variables.append(inner)
            elif isinstance(inner, Group):
                self.problems += check_group(inner, in_call=True)
        self._variables += [variable.name for variable in variables]
        if isinstance(call, BrokenCall):
            return
        settings, scope = self._settings, self._scope_of(call)
        fields: set[int] = set()  # where the names stand that an undeclared loop's item may have
        if variables and (scope or settings.input_type):
            known = [each for each in variables if is_local(each.name) or settings.knows(each)]
            if found := list(
                filter(None, (path_problem(each, Use.ARGUMENT, scope, settings) for each in known))
            ):
                self.problems += found
                return
            if may_be_a_field(scope):
                fields = {each.start for each in variables} - {each.start for each in known}
            if scope and len(known) == len(variables):
                settings = settings_at(settings, scope, list(map(reference_of, variables)))
        found = CallChecker(settings).check(call, self._budget)
        self.problems += [
            problem
            for problem in found
            if problem.code != "undefined-variable" or problem.start not in fields
        ]
