"""Checks a call: names, argument counts and types, what can run, and its first values."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat

from promptls.analysis.arguments import MAX_COMBINATIONS, ArgumentChecker
from promptls.analysis.arity import arity_problems
from promptls.analysis.codes import severity_of
from promptls.analysis.variables import variable_problem
from promptls.language.config.settings import Settings
from promptls.language.expansion.effort import Budget
from promptls.language.expansion.evaluation import CallFailed, Evaluator, combinations, within
from promptls.language.spelling import did_you_mean, nearest, nearest_function, renamings
from promptls.language.types.fitting import overlaps
from promptls.language.types.results import (
    FAULTY,
    OBJECTS,
    PLACEHOLDER_TYPES,
    Types,
    list_types,
    result_types,
    types_of,
)
from promptls.language.types.signature import Function
from promptls.syntax.dialect import any_opener
from promptls.syntax.fixing import escape_call
from promptls.syntax.limits import MAX_DIGITS
from promptls.syntax.problem import Fix, Problem, Severity, quote, replace_with
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.sigils import Mode, Sigil, lacks_needed_code, lacks_needed_value, mode_of
from promptls.syntax.tree import (
    Block,
    Call,
    Group,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Placeholder,
    Text,
    Variable,
    without_name,
)
from promptls.syntax.walking import path_to, walk

# A very long call gets fewer combinations, so that checking it stays linear in its length.
_CHARACTERS_TO_EVALUATE = 2_000_000


class CallChecker:
    """Checks one outermost call. An argument with an error has no type, so the error is not repeated."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.problems: list[Problem] = []
        self.types: dict[Node, Types] = {}
        self.runners: list[Call] = []  # the open calls whose own sigil makes them run
        self.blamed: set[Call] = set()
        self.is_sound = True  # false also for an error that the front matter already shows

    def check(self, call: Call, budget: Budget) -> list[Problem]:
        if self.has_no_errors(call):
            self._evaluate(call, budget)
        return self.problems

    def has_no_errors(self, call: Call) -> bool:
        """Short of evaluating it."""
        self._call(call, None)
        return self.is_sound

    def _fail(self, problem: Problem | None) -> Types:
        self.is_sound = False
        self.problems += [problem] if problem else []
        return FAULTY

    def _argument(self, node: Node, mode: Mode) -> Types:
        if isinstance(node, Literal):
            types = self._too_large(node) if node.value is None else types_of(node.value)
            for variable in node.children:
                types = types if self._quoted_variable(variable) else FAULTY
        elif isinstance(node, Call):
            types = self._call(node, mode)
        elif isinstance(node, Variable):
            axis = self.settings.variables.get(node.name)
            problem = variable_problem(node, self.settings, in_call=True)
            types = (axis and not problem and axis.values.types(node.fields)) or self._fail(problem)
        elif isinstance(node, Placeholder):
            types = frozenset([PLACEHOLDER_TYPES[node.text]])
            if mode is not Mode.NEVER:
                self._cannot_run(node)
        elif isinstance(node, Group):
            types = FAULTY
            for alternative in node.children:
                types |= self._argument(alternative.children[0], mode)
        elif isinstance(node, ObjectArgument):
            self._check_keys(node)
            types = (
                OBJECTS
                if all(list(map(self._argument, map(without_name, node.children), repeat(mode))))
                else FAULTY
            )
        else:
            types = list_types(list(map(self._argument, node.children, repeat(mode))))
        self.types[node] = types
        return types

    def _check_keys(self, container: ObjectArgument) -> None:
        seen: set[str] = set()
        for member in container.children:
            assert isinstance(member, Named)
            if member.name in seen:
                self._fail(
                    Problem("argument-name", f"{quote(member.name)} is given twice", *member.name_span)
                )
            seen.add(member.name)

    def _quoted_variable(self, variable: Node) -> bool:
        """Whether it can be read. An undeclared name in quotes stays text, as in prose."""
        assert isinstance(variable, Variable)
        axis = self.settings.variables.get(variable.name)
        problem = variable_problem(variable, self.settings, in_call=False)
        if self.settings.awaits_value(variable.name) or (axis and (problem or not len(axis.values))):
            return bool(self._fail(problem))
        self.problems += [problem] if problem else []
        return True

    def _cannot_run(self, placeholder: Placeholder) -> None:
        """The mistake is one sigil, however many placeholders it holds."""
        runner = self.runners[-1]
        if runner in self.blamed:
            return
        self.blamed.add(runner)
        fix = replace_with("Use `@@`, which does not run", runner.start, runner.start + 2, Sigil.PLACEHOLDER)
        fixes = (fix,) if len(self.runners) == 1 else ()
        message = f"`{placeholder.text}` has no value, and this call must run. Use `@@` for one that need not"
        self._fail(Problem("not-executable", message, placeholder.start, placeholder.end, fixes))

    def _too_large(self, literal: Literal) -> Types:
        reason = (
            f"has more than {MAX_DIGITS:,} digits"
            if literal.type == "INTEGER"
            else "is too large for a float"
        )
        return self._fail(Problem("evaluation-failed", f"This number {reason}", literal.start, literal.end))

    def _call(self, call: Call, outer: Mode | None) -> Types:
        function = self.settings.functions.get(call.name)
        mode = mode_of(call.sigil, bool(function and function.is_runnable), outer)
        if function is None:
            self._unknown(call, is_outermost=outer is None)
            mode = Mode.NEVER
        elif lacks_needed_value(call.sigil, outer):
            fix = replace_with("Run it, with `##`", call.start, call.start + 2, Sigil.EXECUTE)
            message = f"A `{call.sigil}` call has no value, and the call around it must run"
            self._fail(Problem("not-executable", message, call.start, call.name_span[1], (fix,)))
        elif lacks_needed_code(call.sigil, bool(function.code), outer):
            fixes = (
                (replace_with("Use `##`", call.start, call.start + 2, Sigil.EXECUTE),)
                if outer is not Mode.EAGER
                else ()
            )
            message = f"`{call.name}` is declared without code, so `$$` cannot run it"
            self._fail(Problem("not-executable", message, call.start, call.name_span[1], fixes))
            mode = Mode.NEVER
        elif outer is Mode.REPLY and not function.code:
            self._warn_if_for_a_tool(call)
        starts_a_run = mode is not Mode.NEVER and (call.sigil is Sigil.EAGER or outer is None)
        self.runners += [call] if starts_a_run else ()
        # `map` adds no frame, which leaves room for a deep value inside deep calls.
        arguments = list(map(self._argument, map(without_name, call.children), repeat(mode)))
        if starts_a_run:
            self.runners.pop()
        return self._result(call, function, arguments) if function else FAULTY

    def _warn_if_for_a_tool(self, call: Call) -> None:
        """For a declared function inside a `##`. It is no error, since `render` prints both as code."""
        runner = self.runners[-1]
        if self.settings.functions[runner.name].is_tool:
            message = (
                f"`{call.name}` has no result here, so `{runner.name}` would get this call's text. "
                "Call it first, on its own"
            )
            self.problems.append(
                Problem("not-executable", message, call.start, call.name_span[1], (), "warning")
            )

    def _result(self, call: Call, function: Function, arguments: list[Types]) -> Types:
        """Checks the arguments against the parameters."""
        has_names = bool(arguments) and isinstance(call.children[-1], Named)
        parameters = function.bind(call.children) if has_names else function.parameters[: len(arguments)]
        is_complete = True
        if has_names or len(arguments) != len(function.parameters):
            for problem in arity_problems(call, function, parameters):
                is_complete = bool(self._fail(problem))
            if not is_complete and not has_names and not function.is_tool:
                return FAULTY  # which argument is meant for which parameter is not known
        for index, parameter in enumerate(parameters):
            # A signature asks only for kinds, which the types tell without a look at the values.
            if parameter and (
                function.is_tool or not all(map(overlaps, arguments[index], repeat(parameter.type)))
            ):
                checker = ArgumentChecker(call, function, self.settings, self.types)
                for problem in islice(checker.problems(call.children[index], parameter), MAX_PROBLEMS):
                    arguments[index] = self._fail(problem)
        if function.is_tool and is_complete and all(arguments):
            for problem in ArgumentChecker(call, function, self.settings, self.types).problems_together():
                self._fail(problem)
        return result_types(function, arguments) if is_complete else FAULTY

    def _unknown(self, call: Call, is_outermost: bool) -> None:
        if "functions" in self.settings.broken_keys:
            self._fail(None)
            return
        names = _nearest_functions(call.name, self.settings.function_names)
        fixes: tuple[Fix, ...] = renamings(names, *call.name_span)
        if is_outermost:
            fixes += (escape_call(call.source, call.start, call.end, self.settings.dialect.delimiters),)
        message = f"Unknown function {quote(call.name)}{did_you_mean(names)}"
        self._fail(Problem("unknown-function", message, *call.name_span, fixes))

    def _evaluate(self, call: Call, budget: Budget) -> None:
        holds_eager = call.source.find(Sigil.EAGER, call.start, call.end) >= 0
        if not holds_eager and call.sigil is not Sigil.EXECUTE:
            return
        limit = max(min(MAX_COMBINATIONS, _CHARACTERS_TO_EVALUATE // (call.end - call.start)), 1)
        failures: dict[Call, Problem] = {}
        misfits: dict[int, Problem] = {}
        for evaluator in within(budget, combinations(call, self.settings, limit)):
            severity: Severity = "error"
            try:
                if holds_eager:
                    evaluator.in_prompt(call)
                severity = "warning"
                if call.sigil is Sigil.EXECUTE and evaluator.runs(call):
                    evaluator.value(call)
                for problem in self._misfit_results(call, evaluator) if self.settings.has_tools else ():
                    misfits.setdefault(problem.start, problem)
            except CallFailed as failure:
                if (failed := failure.call) not in failures:
                    case = f", in {quote(evaluator.code_of(failed))}" if _varies(failed) else ""
                    message = f"{failure}{case}"
                    failures[failed] = Problem(
                        "evaluation-failed", message, failed.start, failed.end, (), severity
                    )
        self.problems += *failures.values(), *misfits.values()

    def _misfit_results(self, call: Call, evaluator: Evaluator) -> Iterator[Problem]:
        """A result of the right type may still be outside a tool's bounds. Raises CallFailed."""
        tool = self.settings.declared.get(call.name)
        if (
            tool
            and tool.is_tool
            and call.sigil is Sigil.EXECUTE
            and any(isinstance(each, Call) for each in walk(call.children))
        ):
            problem = ArgumentChecker(call, tool, self.settings, self.types).value_problem(evaluator)
            yield from [problem] if problem else ()


def complaint_about_call(call: Call, settings: Settings) -> str | None:
    """For a call that is filled with values which the file's checks have not seen."""
    checker = CallChecker(settings)
    checker.has_no_errors(call)
    return next((problem.message for problem in checker.problems if severity_of(problem) == "error"), None)


def with_unknown_name(problem: Problem, block: Block, settings: Settings) -> Problem:
    """A call that does not parse yet, such as `$$sort(`, can already be told that its name is unknown."""
    if problem.code != "call-syntax" or "functions" in settings.broken_keys:
        return problem
    opener = any_opener().match(block.text, problem.start, problem.end)
    name = opener[0][len(Sigil.EAGER) : -1] if opener else None
    if name is None or name in settings.functions:
        return problem
    names = _nearest_functions(name, settings.function_names)
    message = f"{problem.message}. There is no function {quote(name)}{did_you_mean(names)}"
    fixes = renamings(names, problem.end - 1 - len(name), problem.end - 1)
    return problem._replace(message=message, fixes=(*problem.fixes, *fixes))


def undeclared_tools(block: Block, settings: Settings) -> Iterator[Problem]:
    """A name with `.` or `-` is text unless it is declared, so a slip in one would pass in silence."""
    for opener in islice(any_opener().finditer(block.text), MAX_PROBLEMS):
        name, start = opener[0][2:-1], opener.start() + 2
        if opener["plain"] or name in settings.functions:
            continue
        node = path_to(block.root, opener.start())[-1]
        if isinstance(node, Text) and not node.is_code and (names := nearest(name, settings.declared, 0.7)):
            message = f"{quote(name)} is not declared, so this stays text{did_you_mean(names)}"
            end = start + len(name)
            yield Problem("unknown-function", message, start, end, renamings(names, start, end), "warning")


@lru_cache(maxsize=256)
def _nearest_functions(name: str, known: frozenset[str]) -> list[str]:
    return nearest_function(name, known)


def _varies(call: Call) -> bool:
    return bool(call.groups) or call.source.find("{{", call.start, call.end) >= 0
