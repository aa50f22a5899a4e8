"""One wording, compiled. Every text, message and token of a prompt comes from filling one of these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias, assert_never, cast

from promptls.language.config.settings import Settings
from promptls.language.expansion.chat import NewMessage, Segment, messages_of
from promptls.language.expansion.evaluation import Unfillable
from promptls.language.expansion.matrix import Picks
from promptls.language.messages import ROLE_NAMED, Message
from promptls.language.template.binding import variables_of
from promptls.language.template.columns import text_of_rounds
from promptls.language.template.filling import (
    MAX_FILLED_IN,
    MAX_LOOP_STEPS,
    Filling,
    Program,
    Step,
    TooLong,
    run,
)
from promptls.language.template.layout import Branch, CallInList, Item, Partial, Section, laid_out
from promptls.language.template.leaf_steps import CallCheck, LeafCompiler, reader_of
from promptls.language.template.pieces import Piece, segments_of
from promptls.language.template.scope import ALL_INPUTS, POSITIONS
from promptls.language.template.values import MISSING, TESTS, looped_over, plain, positions_in
from promptls.syntax.problem import quote
from promptls.syntax.tree import BlockElse, BlockOpen, Call, Helper, Node, RoleMarker, Variable
from promptls.syntax.walking import walk

_FEWEST_ROUNDS_AT_ONCE = 4  # fewer are quicker one by one
# Fills a branch if it holds, and says whether it did.
_Try: TypeAlias = Callable[[Filling, list[Piece]], bool]


class Template:
    """For an application any name may be given. Else one without a value stays as it is written."""

    def __init__(
        self,
        nodes: Iterable[Node],
        picks: Picks,
        settings: Settings,
        check: CallCheck | None = None,
        is_for_application: bool = False,
    ) -> None:
        """The nodes must be bound. `check` is asked about each call whose values the checks have not seen."""
        self._settings, self._is_for_application = settings, is_for_application
        self._leaves = LeafCompiler(settings, picks, is_for_application, check)
        self.names: set[str] = set()  # that it may read
        self._has_calls = False
        self._first_loop: BlockOpen | BlockElse | None = None
        self._program = self._compiled(laid_out(nodes, picks, self._has_value), is_in_block=False)

    def own_values(self, indexes: Mapping[str, int]) -> Filling:
        """The file's, at these indexes."""
        variables, values = self._settings.variables, Filling()
        for name in self.names.union(self._settings.inputs) if ALL_INPUTS in self.names else self.names:
            if name in indexes and name in variables:
                values[name] = variables[name].values.at(indexes[name]) or MISSING
        values.indexes = indexes
        return values

    def fill(self, values: Filling) -> list[Piece]:
        """It uses the values up. Raises Unfillable."""
        if ALL_INPUTS in self.names:
            values[ALL_INPUTS] = self._all_inputs(values)
        out: list[Piece] = []
        run(self._program, values, out)
        # The pieces share their texts, so only joining them could take much memory.
        if self._first_loop and sum(map(len, out)) > MAX_FILLED_IN:
            raise TooLong(self._first_loop, f"Loops make more than the limit of {MAX_FILLED_IN:,} characters")
        return out

    def messages(self, pieces: list[Piece]) -> list[Message]:
        """Of what `fill` gave. Raises Unfillable."""
        return messages_of(segments_of(pieces) if self._has_calls else cast("list[Segment]", pieces))

    def _all_inputs(self, values: Filling) -> dict[str, object]:
        """In an order that the file sets, so that a run and an application send the same text."""
        settings = self._settings
        names = [*settings.input_defaults, *settings.inputs, *sorted(self.names), *values]
        if not settings.inputs:
            names = list(values)  # only an application can fill it
        return {name: plain(values[name]) for name in names if values.get(name, MISSING) is not MISSING}

    def _has_value(self, variable: Variable) -> bool:
        settings, name = self._settings, variable.name
        if self._is_for_application or name in settings.variables or name in settings.optional_inputs:
            return True
        if name == ALL_INPUTS:
            given = settings.optional_inputs.union(settings.variables)
            return bool(settings.inputs) and given.issuperset(settings.inputs)
        return settings.is_spliced_history(variable)

    def _compiled(self, items: list[Item], is_in_block: bool) -> Program:
        return [step for item in items if (step := self._step(item, is_in_block))]

    def _step(self, item: Item, is_in_block: bool) -> str | NewMessage | Step | None:
        match item:
            case str():
                return item
            case Variable():
                self.names.add(item.name)
                return self._leaves.variable(item)
            case RoleMarker():
                return NewMessage(ROLE_NAMED[item.name], item.value)
            case Call() | CallInList():
                call = item if isinstance(item, Call) else item.call
                self._has_calls = True
                self.names.update(node.name for node in walk([call]) if isinstance(node, Variable))
                return self._leaves.call(call, call is not item, is_in_block)
            case Helper():
                self.names.update(variable.name for variable in variables_of(item))
                return self._leaves.helper(item)
            case Partial():
                return _indenting(self._compiled(item.body, is_in_block), item)
            case Section():
                return _first_that_holds(list(map(self._branch, item.branches)))
            case _:
                assert_never(item)

    def _branch(self, branch: Branch) -> _Try:
        tag, operands = branch.tag, variables_of(branch.tag)
        self.names.update(variable.name for variable in operands)
        if not tag.slot:
            return _condition(tag.name, operands, self._compiled(branch.body, is_in_block=True))
        self._first_loop = self._first_loop or tag
        self.names -= {tag.slot + position for position in POSITIONS}  # an earlier loop may have had its slot
        body = self._compiled(branch.body, is_in_block=True)
        positions = [each for each in POSITIONS if tag.slot + each in self.names]
        return _loop(tag, operands[0], body, positions, self._if_only_printed(branch.body))

    def _if_only_printed(self, items: list[Item]) -> list[str | Variable] | None:
        printed: list[str | Variable] = []
        for item in items:
            if isinstance(item, str) or (
                type(item) is Variable and not self._settings.is_spliced_history(item)
            ):
                printed.append(item)
            else:
                return None
        return printed


def _first_that_holds(branches: Sequence[_Try]) -> Step:
    def fill_block(values: Filling, out: list[Piece]) -> None:
        for fill_if_it_holds in branches:
            if fill_if_it_holds(values, out):
                break

    return fill_block


def _condition(helper: str, operands: Sequence[Variable], body: Program) -> _Try:
    holds, readers = TESTS[helper], list(map(reader_of, operands))

    def fill_if_it_holds(values: Filling, out: list[Piece]) -> bool:
        if not holds(*[read(values) for read in readers]):
            return False
        run(body, values, out)
        return True

    return fill_if_it_holds


def _loop(
    tag: BlockOpen | BlockElse,
    collection: Variable,
    body: Program,
    positions: Sequence[str],
    printed: Sequence[str | Variable] | None,
) -> _Try:
    """`positions` are those that the body reads. `printed` is the body, if it only prints."""
    read, slot = reader_of(collection), tag.slot
    names = [slot + position for position in positions]

    def fill_for_each_item(values: Filling, out: list[Piece]) -> bool:
        found = looped_over(read(values))
        if found is None:
            message = f"`#each` needs a list or an object, and {quote(collection.written_path)} is neither"
            raise Unfillable(collection, message, "bad-block")
        items, keys = found
        values.steps_left -= len(items) * (len(body) + 1)
        if values.steps_left < 0:
            raise TooLong(tag, f"Loops make more than the limit of {MAX_LOOP_STEPS:,} pieces")
        columns = [
            (name, positions_in(position, len(items), keys))
            for name, position in zip(names, positions, strict=True)
        ]
        if printed and len(items) >= _FEWEST_ROUNDS_AT_ONCE:
            text = text_of_rounds(printed, len(items), {slot: items, **dict(columns)}, values)
            if text is not None:
                out.append(text)
                return True
        for index, item in enumerate(items):
            values[slot] = item
            for name, column in columns:
                values[name] = column[index]
            run(body, values, out)
        return bool(items)

    return fill_for_each_item


def _indenting(body: Program, partial: Partial) -> Step:
    """A line that a value starts is indented too, but not the empty one at the end."""
    indent = partial.indent

    def fill_partial(values: Filling, out: list[Piece]) -> None:
        inner: list[Piece] = []
        run(body, values, inner if indent else out)
        pieces = [piece for piece in inner if piece != ""]
        for piece in pieces:
            values.characters_left -= (
                len(piece) + piece.count("\n") * len(indent) if type(piece) is str else 0
            )
        if values.characters_left < 0:
            raise TooLong(
                partial.use, f"Indented fragments make more than the limit of {MAX_FILLED_IN:,} characters"
            )
        indented = [
            piece.replace("\n", "\n" + indent) if isinstance(piece, str) else piece for piece in pieces
        ]
        if indented and isinstance(last := pieces[-1], str) and last.endswith("\n"):
            indented[-1] = last[:-1].replace("\n", "\n" + indent) + "\n"
        out += [indent, *indented] if indented else ()

    return fill_partial
