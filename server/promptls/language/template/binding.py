"""Binds a tree: pairs the tags of blocks, says what each path reads, and turns into text what is no syntax.

The checks and the resolved prompt both work on bound trees, so they agree on what a tag means.
"""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from operator import is_
from typing import assert_never

from promptls.language.config.settings import Settings
from promptls.language.template.block_pairing import OpenBlocks
from promptls.language.template.scope import (
    ALL_INPUTS,
    CONSTANT,
    EACH_ITEM,
    TOP,
    Clause,
    Context,
    Frame,
    Reference,
    Scope,
    Standing,
    contexts_in,
    reference_of,
    resolve,
    slot_at,
)
from promptls.syntax import builder
from promptls.syntax.tree import (
    Alternative,
    BlockClose,
    BlockElse,
    BlockOpen,
    Bracketed,
    Branching,
    BrokenCall,
    Call,
    FragmentUse,
    Group,
    Helper,
    History,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    Note,
    ObjectArgument,
    Placeholder,
    QuotedWithVariables,
    Tag,
    Text,
    Variable,
)
from promptls.syntax.walking import walk

# Gives what stands for a bound use, whose fragment is read in that scope.
Include = Callable[[FragmentUse, Scope], Node]
NOTHING = Reference(CONSTANT + "null", ("missing",), (CONSTANT, ""))  # a field of null, so not even null


class Binder:
    """Is given the blocks of one file in order. A node that binding leaves alone is not copied.

    `scope_of` has the scope of each bound variable, call and tag. `inside_of` has the scope in each branch
    and fragment.
    """

    def __init__(
        self,
        settings: Settings,
        scope: Scope = TOP,
        *,
        floor: int = 0,
        folder: str = "",
        include: Include | None = None,
        as_text: Collection[Tag] = (),
    ) -> None:
        """`floor` counts the frames that other files opened. With a `folder`, it reads a fragment there."""
        self.blocks = OpenBlocks(scope, floor)
        self.scope_of: dict[Node | Tag, Scope] = {}
        self.inside_of: dict[Tag, Scope] = {}
        self.meaningless: dict[Variable, Scope] = {}  # paths that became text, as `@index` outside a loop
        self._settings, self._folder, self._include, self._as_text = settings, folder, include, as_text
        self._after_halved: dict[Node, int] = {}  # what follows a run of backslashes that has an effect

    def bound(self, node: Node) -> Node:
        match node:
            case Text() | Placeholder() | Note() | Included():
                return node
            case Variable():
                return self._variable(node)
            case QuotedWithVariables():
                return replace(node, variables=list(map(self._in_call, node.variables)))
            case Literal():
                return node
            case BrokenCall():
                return replace(node, children=list(map(self._argument, node.children)))
            case BlockOpen() | BlockElse() | BlockClose() | Helper() | FragmentUse():
                return self._tag(node)
            case Call():
                return self._placed(self._argument(node))
            case Alternative() | Bracketed() | Group() | ListArgument() | ObjectArgument() | Named():
                children = []
                for child in node.children:  # no helper, since a tree may be 400 nodes deep
                    floor = self.blocks.enter_alternative() if isinstance(node, Group) else None
                    children.append(self.bound(child))
                    if floor is not None:
                        self.blocks.leave_alternative(floor, child.end)
                return self._rebuilt(node, self._with_escapes(children))
            case _:
                assert_never(node)

    def _rebuilt(self, node: Node, children: Sequence[Node]) -> Node:
        # Each use of a fragment chooses anew, so it needs groups of its own.
        is_same = not self._folder and all(map(is_, children, node.children))
        return node if is_same else builder.with_children(node, children)

    def _placed(self, node: Node) -> Node:
        self.scope_of[node] = self.blocks.scope
        return node

    def _argument(self, node: Node) -> Node:
        """In a call, where nothing can turn into text."""
        if isinstance(node, Variable):
            return self._in_call(node)
        if isinstance(node, Literal) or not node.children:
            return self.bound(node) if isinstance(node, QuotedWithVariables) else node
        return self._rebuilt(node, list(map(self._argument, node.children)))

    def _in_call(self, variable: Variable) -> Variable:
        self._placed(bound := _reading(variable, self._reference(variable)))
        return bound

    def _reference(self, variable: Variable) -> Reference | None:
        scope = self.blocks.scope
        # Outside blocks, `this` is a name like any other where it is declared or printed.
        is_plain_name = variable.name in self._settings.dialect.variables or (
            not variable.fields and variable.text.startswith("{")
        )
        if variable.name == "this" and is_plain_name and len(contexts_in(scope)) == 1:
            return Reference("this", variable.fields, ("this", *variable.fields))
        if self._settings.is_spliced_history(variable):
            return reference_of(variable)
        return resolve(scope, variable.name, variable.fields)

    def _variable(self, variable: Variable) -> Node:
        reference = self._reference(variable)
        if reference is None:
            self.meaningless[variable] = self.blocks.scope
            return _text_of(variable)
        bound = self._placed(_reading(variable, reference))
        is_escapable = not isinstance(variable, History) and (
            self._is_declared(reference)
            or self._settings.dialect.declares(reference.name)
            or self._settings.is_spliced_history(variable)
        )
        return self._escaped(variable, bound) if is_escapable else bound

    def _is_declared(self, reference: Reference) -> bool:
        settings = self._settings
        if reference.name == ALL_INPUTS:
            return bool(settings.inputs)
        return reference.is_local or reference.name in settings.dialect.variables

    def _escaped(self, written: Variable | Tag, bound: Node) -> Node:
        """For what is syntax here, so that a backslash escapes it."""
        result = _text_of(written) if written.backslashes % 2 else bound
        if written.backslashes:
            self._after_halved[result] = written.backslashes
        return result

    def _with_escapes(self, children: list[Node]) -> list[Node]:
        for index in range(1, len(children) if self._after_halved else 0):
            before, count = children[index - 1], self._after_halved.pop(children[index], 0)
            if count and isinstance(before, Text):
                value = before.value[: len(before.value) - count + count // 2]
                children[index - 1] = replace(before, value=value)
        return children

    def _tag(self, tag: BlockOpen | BlockElse | BlockClose | Helper | FragmentUse) -> Node:
        if tag in self._as_text:
            return _text_of(tag)
        bound = replace(tag, arguments=[self._operand(argument) for argument in tag.arguments])
        match bound:
            case BlockOpen():
                frame = self._branch(Frame(tag.name, self._standing(bound)), bound, self.blocks.scope)
                self._placed(bound)
                opened = self.blocks.open(tag, frame)
                self.inside_of[bound] = self.blocks.scope
                return self._in_block(tag, bound, opened)
            case BlockElse():
                return self._else(tag)
            case BlockClose():
                return self._in_block(tag, bound, self.blocks.close(tag))
            case Helper():
                is_text = tag.is_code and not self._reads_declared_names(bound)
                return _text_of(tag) if is_text else self._escaped(tag, self._placed(bound))
            case FragmentUse():
                return self._use(bound)
            case _:
                assert_never(bound)

    def _operand(self, written: Variable | Literal | Named) -> Variable | Literal | Named:
        """A literal becomes a local too, so that every operand is read in one way."""
        if isinstance(written, Named):
            value = written.children[0]
            assert isinstance(value, Variable | Literal)
            return replace(written, children=(self._operand(value),))
        if isinstance(written, Literal):
            name = CONSTANT + json.dumps(written.value, ensure_ascii=False)
            return Variable(
                written.start, written.end, written.text, name, (), source=(CONSTANT, self._folder)
            )
        return _reading(written, self._reference(written) or NOTHING)

    def _reads_declared_names(self, bound: Tag) -> bool:
        return all(self._is_declared(reference_of(variable)) for variable in variables_of(bound))

    def _standing(self, opener: BlockOpen) -> Standing:
        if not opener.arguments:
            return Standing.TEXT
        if self._reads_declared_names(opener):
            return Standing.ESCAPED if opener.backslashes % 2 else Standing.DECLARED
        return Standing.TEXT if opener.is_code else Standing.UNDECLARED

    def _branch(self, frame: Frame, bound: Branching, outer: Scope) -> Frame:
        """The frame as it is in the branch that this tag starts."""
        if frame.is_text:
            return frame
        earlier = (*frame.earlier, frame.clause) if frame.clause else frame.earlier
        operands = tuple(map(reference_of, variables_of(bound)))
        bound.slot = slot_at(len(outer)) if bound.name == "each" else ""
        clause = Clause(bound.name, operands, bound.slot)
        frame = frame._replace(
            clause=clause if bound.name else None, earlier=earlier, context=None, item_names=()
        )
        # What a block holds is read as if the block were not there, unless its name can have a value.
        settings = self._settings
        may_have_value = settings.takes_any_input or settings.has_open_inputs
        if bound.name not in ("each", "with") or not (may_have_value or self._reads_declared_names(bound)):
            return frame
        this = operands[0]
        named = [this]
        if clause.slot:
            this = Reference(clause.slot, (), (*this.source, EACH_ITEM))
            named = [this, Reference(clause.slot + "@key", (), ("@key",))]
        item_names = tuple(zip([name.text for name in bound.item_names], named, strict=False))
        is_same = contexts_in(outer)[0].this == this and not clause.slot
        return frame._replace(context=None if is_same else Context(this), item_names=item_names)

    def _else(self, tag: Tag) -> Node:
        frame = self.blocks.owner_of_else(tag)
        if frame is None:
            return _text_of(tag)
        if frame.is_text or tag.backslashes % 2:
            return self._in_block(tag, tag, frame)
        # Its operands are read outside the branch above.
        self.blocks.scope = outer = self.blocks.scope[:-1]
        bound = replace(tag, arguments=[self._operand(argument) for argument in tag.arguments])
        assert isinstance(bound, BlockElse)
        self._placed(bound)
        self.inside_of[bound] = self.blocks.scope = (*outer, self._branch(frame, bound, outer))
        return self._escaped(tag, bound)

    def _in_block(self, tag: Tag, bound: Tag, frame: Frame | None) -> Node:
        if frame is None or frame.standing is Standing.TEXT:
            return _text_of(tag)
        assert isinstance(bound, BlockOpen | BlockElse | BlockClose)
        return self._escaped(tag, _text_of(tag) if frame.is_text else bound)

    def _use(self, use: FragmentUse) -> Node:
        scope = self.blocks.scope
        is_partial = use.name not in self._settings.include
        if use.arguments or (is_partial and any(frame.context or frame.item_names for frame in scope)):
            context = contexts_in(scope)[0]
            for operand in use.operands:
                assert isinstance(operand, Variable)
                context = Context(reference_of(operand))
            options = {
                name: reference_of(value)
                for name, value in use.options.items()
                if isinstance(value, Variable)
            }
            context = context._replace(added=tuple((dict(context.added) | options).items()))
            frame = Frame("", Standing.FRAGMENT, is_partial=is_partial)
            scope = (*scope, frame._replace(context=context) if use.arguments else frame)
        self.inside_of[use] = scope
        self._placed(use)
        return self._include(use, scope) if self._include else use


def variables_of(bound: Tag) -> list[Variable]:
    """What a bound tag reads, its literals included."""
    return [node for node in walk(bound.children) if isinstance(node, Variable)]


def _reading(variable: Variable, reference: Reference | None) -> Variable:
    if reference is None or reference[:2] == (variable.name, variable.fields):
        return variable
    source = reference.source if reference.is_local else ()
    return replace(variable, name=reference.name, fields=reference.fields, source=source)


def _text_of(node: Variable | Tag) -> Text:
    return Text(node.start, node.end, node.text, node.is_code)
