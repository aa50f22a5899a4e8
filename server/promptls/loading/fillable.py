"""One wording as an application fills it: with values that are checked, and never taken for a path."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from promptls.analysis.file import Analysis
from promptls.language.config.settings import Declaration, Settings
from promptls.language.data import Data, DataError
from promptls.language.expansion.evaluation import Unfillable
from promptls.language.expansion.matrix import nth_picks, number_of_picks
from promptls.language.expansion.prompt import ResolvedWording, names_read
from promptls.language.messages import Message
from promptls.language.spelling import did_you_mean, nearest
from promptls.language.template.filling import Filling, NoValue
from promptls.language.template.scope import ALL_INPUTS
from promptls.language.template.template import Template
from promptls.language.variables import Origin
from promptls.syntax.tree import Tag, Variable
from promptls.syntax.walking import walk


class Fillable:
    """The wording's indexes may leave variables out, which must then be given."""

    def __init__(self, wording: ResolvedWording, analysis: Analysis) -> None:
        prompt, picks, indexes = self._wording = wording
        self._analysis, self._settings = analysis, prompt.settings
        variables = self._variables = prompt.settings.variables
        self._indexes = {name: 0 for name, axis in variables.items() if len(axis.values) == 1} | dict(indexes)
        self._template = Template(prompt.nodes, picks, prompt.settings, prompt.check, is_for_application=True)
        self._own = self._template.own_values(self._indexes)
        read = {variable.name for variable, _ in prompt.variables()}
        self._takes_any_name = ALL_INPUTS in read or prompt.settings.has_open_inputs
        self._names_in_code = self._undeclared_names_in_code()
        self._names = {*read, *prompt.answer_names, *prompt.settings.typed_inputs, *self._names_in_code}
        self._needed = set(filter(self._is_needed, names_read(self._template.names, prompt.settings)))
        self._with_more_inputs: dict[frozenset[str], Fillable] = {}
        self._check_types: Callable[[Settings, Mapping[str, object]], None] | None = None
        if prompt.settings.input_type:
            from promptls.language.inputs import check_given  # most files need not wait for this import

            self._check_types = check_given

    def messages(self, given: Mapping[str, object]) -> list[Message]:
        """Raises ValueError."""
        if self._names_in_code and (newly_declared := self._names_in_code.intersection(given)):
            return self._declaring(newly_declared).messages(given)
        if not self._names.issuperset(given) and not self._takes_any_name:
            unused = next(name for name in given if name not in self._names)
            raise ValueError(
                f"the prompt does not use `{unused}`{did_you_mean(nearest(unused, self._names))}"
            )
        if self._needed and not self._needed <= given.keys():
            raise self._no_value(min(self._needed.difference(given)))
        if self._check_types:
            self._check_types(self._settings, given)
        values = Filling(given)
        if self._own:
            values = Filling(self._own | values)
            values.indexes = self._indexes
        try:
            return self._template.messages(self._template.fill(values))
        except NoValue as failure:
            raise self._no_value(failure.name) from None
        except Unfillable as failure:
            raise ValueError(str(failure)) from None
        except DataError as failure:
            raise ValueError(f"in a value that is given: {failure.message}") from None

    def _is_needed(self, name: str) -> bool:
        """Even where only a block reads it, or the branch that prints it is not taken."""
        settings = self._settings
        if name in self._indexes or name in settings.optional_inputs:
            return False
        return name in settings.inputs or (
            name in self._variables and self._variables[name].origin is not Origin.CASES
        )

    def _no_value(self, name: str) -> ValueError:
        if axis := self._variables.get(name):
            return ValueError(
                f"`{name}` has {len(axis.values):,} values in the file, and needs one. Pass {name}=…"
            )
        return ValueError(f"`{name}` has no value. Pass {name}=…")

    def _undeclared_names_in_code(self) -> frozenset[str]:
        """A tag in code is text until the name that it reads is given."""
        span, fragments = self._wording.prompt.span, self._settings.fragments
        lines = list(self._analysis.document.lines[span.first : span.last + 1])
        for name in self._analysis.used_fragments():
            lines += document.lines if (document := fragments[name].content.document) else ()
        roots = (line.block.root for line in lines if line.block and "{{" in line.block.text)
        tags = [node for node in walk(roots) if isinstance(node, Tag) and node.is_code]
        paths = (node for node in walk(tags) if isinstance(node, Variable))
        names = (path.fields[0] if path.name == ALL_INPUTS and path.fields else path.name for path in paths)
        return frozenset(name.rpartition("/")[2] for name in names) - self._settings.dialect.variables

    def _declaring(self, names: frozenset[str]) -> "Fillable":
        if names not in self._with_more_inputs:
            old = self._wording.prompt
            inputs = {name: Declaration(key := Data(0, 0, name), key) for name in names}
            prompt = self._analysis.prompt(
                old.span, replace(self._settings, inputs={**self._settings.inputs, **inputs})
            )
            picks = nth_picks(prompt.groups, number_of_picks(old.groups, self._wording.picks))
            fillable = Fillable(ResolvedWording(prompt, picks, self._wording.indexes), self._analysis)
            self._with_more_inputs[names] = fillable
        return self._with_more_inputs[names]
