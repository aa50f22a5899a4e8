"""Turns a wording into Dotprompt's texts and tags. What the file alone decides is filled in on the way."""

import re
from collections.abc import Sequence
from typing import NoReturn, assert_never

from promptls.language.expansion.evaluation import Unfillable
from promptls.language.expansion.prompt import ResolvedWording, names_read
from promptls.language.messages import ROLE_NAMED, Image, Message
from promptls.language.template.binding import variables_of
from promptls.language.template.filling import MAX_LOOP_STEPS, Filling, Step
from promptls.language.template.layout import Branch, CallInList, Item, Partial, Section, laid_out
from promptls.language.template.leaf_steps import LeafCompiler, reader_of
from promptls.language.template.pieces import FilledCall, Piece, text_of
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import (
    ALL_INPUTS,
    CONSTANT,
    POSITIONS,
    Reference,
    is_local,
    reference_of,
)
from promptls.language.template.values import MISSING, TESTS, looped_over, plain, positions_in
from promptls.language.variables import Origin, field_of
from promptls.rewriting.dotprompt.handlebars import Mustache, Spaced, Token, literal_source
from promptls.rewriting.dotprompt.paths import ROOT_NAME, Contexts, is_text, unprintable
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.problem import quote
from promptls.syntax.tree import Call, Helper, History, Named, Node, RoleMarker, Variable

_ROLE_NAMES = {"system": "system", "user": "user", "assistant": "model"}


class BodyWriter:
    """After `tokens`, `inputs` has the names that they read, and `history` the one that they splice."""

    def __init__(self, wording: ResolvedWording) -> None:
        self._prompt, self._picks, indexes = wording
        settings = self._settings = self._prompt.settings
        self._leaves = LeafCompiler(settings, self._picks, True, self._prompt.check)
        self._constants = Filling()  # with the item of each loop over a constant
        self._constants.indexes = {}
        for name, axis in settings.variables.items():
            if axis.origin in (Origin.VARS, Origin.DATA) and (name in indexes or len(axis.values) == 1):
                self._constants[name] = axis.values.at(indexes.get(name, 0))
        self._contexts = Contexts()
        self._roles = {"user"}  # that the open message may have
        self._open_blocks = 0
        self.inputs: dict[str, None] = {}
        self.history: str | None = None

    def tokens(self) -> list[Token]:
        """Raises Unwritable."""
        try:
            tokens = self._all(laid_out(self._prompt.nodes, self._picks, self._is_syntax))
        except Unfillable as failure:
            self._refuse(failure.node, f"cannot be filled: {failure}")
        if self._contexts.is_root_named:
            return [_block_tag(f"#with this as |{ROOT_NAME}|"), *tokens, _block_tag("/with")]
        return tokens

    def _is_syntax(self, variable: Variable) -> bool:
        is_declared = variable.name in self._settings.dialect.variables or variable.name == ALL_INPUTS
        return (is_declared or not variable.is_code) and not self._settings.is_another_tools_history(variable)

    def _all(self, items: Sequence[Item]) -> list[Token]:
        return [token for item in items for token in self._one(item) if token != ""]

    def _one(self, item: Item) -> list[Token]:
        match item:
            case str():
                return [item]
            case Variable():
                is_history = isinstance(item, History) or self._settings.is_spliced_history(item)
                return self._history(item) if is_history else self._variable(item)
            case RoleMarker():
                return [self._role(item, ROLE_NAMED[item.name])]
            case Call():
                return self._call(item)
            case CallInList():
                return self._call(item.call)
            case Helper():
                return self._helper(item)
            case Partial():
                return self._partial(item)
            case Section():
                return self._block(item.branches)
            case _:
                assert_never(item)

    def _variable(self, variable: Variable) -> list[Token]:
        if self._is_constant(variable):
            return self._filled(variable, self._leaves.variable(variable))
        source = reference_of(variable).source
        if kind := unprintable(source, self._settings):
            advice = f"Write `{{{{json {variable.written_path}}}}}`, and measure that"
            self._refuse(variable, f"can be {kind}, which Dotprompt prints in another way. {advice}")
        return [Mustache(self._operand(variable), may_be_number=not is_text(source, self._settings))]

    def _role(self, node: Node, role: str) -> Mustache:
        if role not in _ROLE_NAMES:
            self._refuse(node, f"starts a `{role}` message, which a Dotprompt template cannot hold")
        self._roles = {role}
        return Mustache(f'role "{_ROLE_NAMES[role]}"', Spaced.TRIMMED)

    def _history(self, variable: Variable) -> list[Token]:
        if isinstance(variable, History) and len(self._roles) > 1:
            self._refuse(variable, "stands in a message whose role depends on an input. Put a role before it")
        role = min(self._roles) if isinstance(variable, History) else "assistant"
        if self._is_constant(variable):
            return [*self._filled(variable, self._leaves.variable(variable)), self._role(variable, role)]
        if self._open_blocks:
            self._refuse(
                variable, "stands in a block, and Dotprompt adds a history even where that is skipped"
            )
        if variable.fields or self.history not in (None, variable.name):
            self._refuse(variable, "is a field or a second history, and Dotprompt takes one list of messages")
        self.history = variable.name
        return [Mustache("history", Spaced.TRIMMED), self._role(variable, role)]

    def _call(self, call: Call) -> list[Token]:
        try:
            return self._filled(call, self._leaves.call(call, is_in_list=False, is_in_block=True))
        except Unfillable as failure:
            if isinstance(failure.node, Variable) and not self._is_constant(failure.node):
                name = quote(failure.node.written_path)
                self._refuse(call, f"is a call on the input {name}. Pass its result as an input instead")
            raise

    def _helper(self, tag: Helper) -> list[Token]:
        step = self._leaves.helper(tag)
        if step is None:
            return []
        if all(map(self._is_constant, variables_of(tag))) and "contentType" not in tag.options:
            return self._filled(tag, step)
        value = tag.options["url"] if tag.name == "media" else tag.operands[0]
        assert isinstance(value, Variable)
        options = [
            f" {option.name}={self._operand(option.children[0])}"
            for option in tag.arguments
            if isinstance(option, Named) and option.name != "url"
        ]
        if tag.name == "media" and self._is_constant(value):
            return self._filled(tag, step, "".join(options))
        path = self._operand(value)
        if tag.name == "media":
            self._check_default_image(value)
            written = Mustache(f"media url={path}{''.join(options)}", Spaced.TRIMMED)
        else:
            written = Mustache(f"json {path}{''.join(options)}")
        if not typed_at(self._settings.input_type, reference_of(value).source).is_optional:
            return [written]
        # Without a value, Dotprompt would write `undefined`.
        helper, operands = ("if", path) if tag.name == "media" else ("unlessEquals", f"{path} undefined")
        return [_block_tag(f"#{helper} {operands}"), written, _block_tag(f"/{helper}")]

    def _check_default_image(self, url: Variable) -> None:
        default = self._settings.input_defaults.get(url.name)
        value = default and field_of(default.value, url.fields)
        if value and value.text and not value.text.lower().startswith(("https:", "data:")):
            self._refuse(url, "has a file as its default, and Dotprompt reads no files. Give it a URL")

    def _partial(self, partial: Partial) -> list[Token]:
        tokens, indent = self._all(partial.body), partial.indent
        if not (indent and tokens):
            return tokens
        if any(isinstance(token, Mustache) for token in tokens):
            self._refuse(
                partial.use, "indents what its tags give, which only a partial can. Remove the indent"
            )
        return [indent + re.sub(r"\n(?!\Z)", "\n" + indent, "".join(map(str, tokens)))]

    def _block(self, branches: Sequence[Branch]) -> list[Token]:
        """An `else if` becomes a block inside the `else`, since Handlebars spaces a chain irregularly."""
        if not branches:
            return []
        (tag, body), rest = branches[0], branches[1:]
        operands = variables_of(tag)
        if all(map(self._is_constant, operands)):
            values = [reader_of(operand)(self._constants) for operand in operands]
            if tag.slot:
                return self._unrolled(branches[0], values[0], rest)
            return self._all(body) if TESTS[tag.name](*values) else self._block(rest)
        opener = " ".join(["#" + tag.name, *map(self._operand, operands)])
        roles_before = self._roles
        self._open_blocks += 1
        inside, item_name = self._inside(branches[0], operands[0])
        roles_inside, self._roles = self._roles, roles_before
        otherwise = self._block(rest)
        self._open_blocks -= 1
        self._roles = self._roles | roles_inside
        return [
            _block_tag(opener + item_name),
            *inside,
            *([_block_tag("else"), *otherwise] if otherwise else []),
            _block_tag("/" + tag.name),
        ]

    def _inside(self, branch: Branch, operand: Variable) -> tuple[list[Token], str]:
        """With the `as |item|` that its opener needs, if any."""
        slot, contexts = branch.tag.slot, self._contexts
        if branch.tag.name not in ("each", "with"):
            return self._all(branch.body), ""
        with contexts.inside(Reference(slot, (), ()) if slot else reference_of(operand), slot):
            roles_before = self._roles
            tokens = self._all(branch.body)
            if slot and not self._roles <= roles_before:  # the next round starts in another role
                self._roles = self._roles | roles_before
                tokens = self._all(branch.body)
            return tokens, f" as |{contexts.item_name(slot)}|" if slot in contexts.named_slots else ""

    def _unrolled(self, loop: Branch, collection: object, otherwise: Sequence[Branch]) -> list[Token]:
        found, slot = looped_over(collection), loop.tag.slot
        if found is None:
            self._refuse(loop.tag, "needs a list or an object")
        items, keys = found
        self._constants.steps_left -= len(items) * (len(loop.body) + 1)
        if self._constants.steps_left < 0:
            self._refuse(loop.tag, f"makes more than the limit of {MAX_LOOP_STEPS:,} pieces")
        columns = {slot + position: positions_in(position, len(items), keys) for position in POSITIONS}
        columns[slot] = items
        tokens: list[Token] = []
        for index in range(len(items)):
            self._constants.update({name: column[index] for name, column in columns.items()})
            tokens += self._all(loop.body)
        for name in columns:
            self._constants.pop(name, None)
        return tokens if items else self._block(otherwise)

    def _is_constant(self, variable: Variable) -> bool:
        return variable.name.startswith(CONSTANT) or variable.name in self._constants

    def _operand(self, variable: Node) -> str:
        assert isinstance(variable, Variable)  # binding makes a local of each literal
        if self._is_constant(variable):
            value = reader_of(variable)(self._constants)
            literal = "undefined" if value is MISSING else literal_source(plain(value))
            return literal or self._refuse(variable, "has a value that Handlebars cannot write in a tag")
        if not is_local(variable.name):
            self.inputs.update(dict.fromkeys(sorted(names_read([variable.name], self._settings))))
        return self._contexts.path_to(reference_of(variable))

    def _filled(self, node: Node, step: Step, image_options: str = "") -> list[Token]:
        pieces: list[Piece] = []
        step(self._constants, pieces)
        tokens: list[Token] = []
        for piece in pieces:
            if isinstance(piece, Image):
                tokens.append(self._image(node, piece, image_options))
            elif isinstance(piece, list):
                tokens += [token for message in piece for token in self._message(node, message)]
            elif isinstance(piece, FilledCall) and piece.is_for_a_tool and "assistant" in self._roles:
                self._refuse(
                    node, "is the assistant's call of a tool, which a Dotprompt template cannot hold"
                )
            else:
                tokens.append(text_of(piece))
        return tokens

    def _message(self, node: Node, message: Message) -> list[Token]:
        if message.calls or not all(
            part == part.strip() != "" for part in message.parts if isinstance(part, str)
        ):
            self._refuse(node, "has a tool call, an empty message or one with whitespace at an edge")
        parts = [part if isinstance(part, str) else self._image(node, part) for part in message.parts]
        return [self._role(node, message.role), *parts]

    def _image(self, node: Node, image: Image, options: str = "") -> Mustache:
        if re.search(r'[\s>"\\]', image.url):
            self._refuse(node, "has a URL that Dotprompt would cut short. Percent-encode it")
        return Mustache(f'media url="{image.url}"{options}', Spaced.TRIMMED)

    def _refuse(self, node: Node, reason: str) -> NoReturn:
        part = self._prompt.part_of[node]
        start = part.range_of(node.start, node.end).start
        place = f"{part.path + ', ' if part.path else ''}line {start.line + 1}, column {start.column + 1}"
        raise Unwritable(f"{quote(part.text[node.start : node.end], 60)} at {place} {reason}")


def _block_tag(content: str) -> Mustache:
    return Mustache(content, Spaced.AS_BLOCK)
