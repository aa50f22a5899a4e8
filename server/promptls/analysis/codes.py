"""The registry of diagnostics. docs/diagnostics.md is generated from it."""

from typing import NamedTuple

from promptls.syntax.limits import MAX_FILE_BYTES, MAX_GROUP_LINES, MAX_NESTING
from promptls.syntax.problem import Problem, Severity


class Code(NamedTuple):
    severity: Severity
    explanation: str  # Markdown
    example: str  # a file that has this diagnostic and no other. Empty if that takes a second file
    is_sometimes_a_warning: bool = False

    @property
    def can_be_silenced(self) -> bool:
        return self.severity != "error" or self.is_sometimes_a_warning


# Only the editor gives these two, from the stored results of a coverage run.
HARMFUL, UNNEEDED = "harmful-text", "unneeded-text"
IF_UNNEEDED = "delete it, or add a case for it"  # no case needs it, which does not make it safe to delete

CODES = {
    "unclosed-choice": Code(
        "error",
        "A `<` has a `|` of its own on its line, and nothing closes it. "
        f"A group must close within its paragraph and within {MAX_GROUP_LINES} lines.",
        "The <dog|cat in the hat",
    ),
    "stray-bracket": Code(
        "error",
        "An unpaired `<` or `>` doubles a choice's own bracket, or an unpaired `>` ends a word after a "
        "tight `|` on its line. The `>` of an arrow never counts.",
        "The dog|cat> in the hat",
    ),
    "call-syntax": Code(
        "error",
        "A call is malformed, or is not closed on its line. The message says what could come next.",
        "What is $$add(3,4",
    ),
    "unknown-function": Code(
        "error",
        "The name is neither built in nor declared under `functions`. One with `.` or `-` stays text, with a "
        "warning if it is nearly that of a tool. In `tool_choice` it is a warning too.",
        "$$squareroot(2)",
        is_sometimes_a_warning=True,
    ),
    "argument-count": Code("error", "A call lacks a required argument, or has too many.", "##add(1)"),
    "argument-name": Code(
        "error",
        "An argument's name is not a parameter's, or a name or a key is given twice.",
        "##add(x=1, y=2, z=3)",
    ),
    "argument-type": Code(
        "error",
        "An argument does not fit its parameter. Every alternative and every value of a variable must fit.",
        "##gcd(<4|4.5>,2)",
    ),
    "not-executable": Code(
        "error",
        "A call that must run holds a placeholder or a `@@` or `&&` call, or `$$` needs the value of a "
        "declared function, which has no code. It is a warning for a declared function inside a `##` call "
        "to a tool.",
        "$$avg(@list)",
        is_sometimes_a_warning=True,
    ),
    "evaluation-failed": Code(
        "error",
        "A call has no value: an argument is outside the function's domain or bounds, or a number is not "
        "finite or is too long. For a `##` call it is a warning, since only `render` runs those.",
        "$$division(1,0)",
        is_sometimes_a_warning=True,
    ),
    "front-matter": Code(
        "error",
        "The front matter or the project config is malformed or has a bad value. It is a warning for a key "
        "or code that is nearly one of ours, and for an `answer` that cannot be an `expect`.",
        "---\nanswer: ##add(1,2)\n---\nWhat is 1 + 2?",
        is_sometimes_a_warning=True,
    ),
    "undefined-variable": Code(
        "error",
        "A call uses an undeclared variable, or the schema, a value or a row lacks a field. A tag on an "
        "undeclared name gets a warning. In prose an undeclared "
        "`{{name}}` stays text, with a warning if the file has `vars`, `cases`, `data` or `inputs`. "
        "So does `{{@index}}` or `{{../name}}` outside a loop, with a warning if the file has `input`.",
        "$$add({{x}},1)",
        is_sometimes_a_warning=True,
    ),
    "bad-file": Code(
        "error",
        "An image, or a file that the front matter names, is missing, refused or malformed, two of its "
        "columns answer to one name, or fragments include each other. "
        "The message names the place in that file.",
        "---\ncases: questions.csv\n---\n{{question}}",
    ),
    "bad-input": Code(
        "error",
        "A row of `cases`, a default or another value of an input does not fit `input.schema`. "
        "The message names the first such row, and the path in its value.",
        "---\ninput: {schema: {age: integer}}\ncases: [{age: ten}]\n---\n{{age}}",
    ),
    "bad-message": Code(
        "error",
        "The value for `{{messages name}}` is no list of `{role, content}`. It is a warning for a value "
        "under `vars` and for a marker with an unknown role, which both stay text, and for text after "
        "`{{history}}`.",
        "---\ncases: [{history: Hi}]\n---\n{{messages history}}",
        is_sometimes_a_warning=True,
    ),
    "bad-block": Code(
        "error",
        "A block is not closed, is closed by another name, overlaps a group, or loops over what is no list. "
        "It is a warning where the block's name is undeclared, and for an end or an `else` without a block.",
        "---\nvars: {vip: true}\n---\n{{#if vip}}Welcome back.",
        is_sometimes_a_warning=True,
    ),
    "limit-exceeded": Code(
        "error",
        f"The file passes a limit, such as nesting of {MAX_NESTING} levels or {MAX_FILE_BYTES >> 20} MiB.",
        "[" * (MAX_NESTING + 1) + "a" + "]" * (MAX_NESTING + 1),
    ),
    "unclosed-optional": Code("warning", "Nothing closes a `[`, so it stays text.", "The [small cat"),
    "unclosed-variable": Code(
        "warning", "A `{{name}}` lacks a brace, so it stays text.", "Write about {{topic}."
    ),
    "looks-literal": Code(
        "warning",
        "Syntax that was probably meant as text, such as a placeholder, a label or a file's name in "
        "brackets, or a `===` that underlines a heading. It does take effect. "
        "This is a heuristic: if the matrix is meant, silence it with `%% ignore: looks-literal`.",
        "Write about [TOPIC]",
    ),
    "foreign-syntax": Code(
        "warning",
        "A custom helper, a subexpression, a malformed tag or Jinja stays text, and so goes to the model.",
        "{% if vip %}",
    ),
    "never-equal": Code(
        "warning",
        "A block compares an input with a value that its type in the schema lacks.",
        '---\ninput:\n  schema:\n    tier(enum): [free, pro]\n---\n{{#ifEquals tier "Pro"}}Hi{{/ifEquals}}',
    ),
    "looks-like-choice": Code(
        "warning", "A `<` with space on both sides is text, so this does not expand.", "A < dog | cat >"
    ),
    "duplicate-alternative": Code(
        "warning", "A group has one alternative twice. Both are kept, so variants repeat.", "<a|b|a>"
    ),
    "unused-variable": Code(
        "warning",
        "No prompt and no `answer` uses a variable, an input or a fragment that this file declares.",
        "---\nvars: {x: 1}\n---\nHello",
    ),
    "refused-tools": Code(
        "warning",
        "OpenAI refuses the request of this `expect: call`: it has over 128 tools, or a tool has a union at "
        "its top, a pattern with `\\p{…}`, or `strict` with a schema that cannot be enforced. "
        "For a server that takes it, add `ignore: [refused-tools]`.",
        "---\nfunctions: {f: {parameters: {anyOf: [{required: [a]}, {required: [b]}]}}}\n"
        "expect: call\n---\nHi",
    ),
    "incomplete-tools": Code(
        "warning",
        "An MCP list of tools has a `nextCursor`, so it is one page of several, and no further page follows "
        "it under `functions`.",
        "",
    ),
    "unenforced-schema": Code(
        "hint",
        "The file has `guided: true` or closes its object, but OpenAI cannot enforce the schema, which is "
        "sent with `strict: false`. The message names the cause.",
        "---\nexpect: {type: object, properties: {a: {type: string}}, additionalProperties: false}\n---\nHi",
    ),
    "undeclared-fragment": Code(
        "hint",
        "A `{{> name}}` stays text, since no `_name.prompt` lies beside the file, and `include` has only "
        "a like name. In a file with `input` it is a warning, whatever `include` has.",
        "",
    ),
    "unreached-branch": Code(
        "hint",
        "No row of `cases` takes this branch of a block, so a run tells nothing of it.",
        "---\ncases: [{vip: false}]\n---\n{{#if vip}}Welcome back.{{/if}}",
    ),
    "registered-schema": Code(
        "hint",
        "A type is none of Picoschema's, so it is taken as a schema that the application registers in code. "
        "Any value fits it.",
        "---\ninput: {schema: {dish: Recipe}}\n---\n{{dish}}",
    ),
    "spacing": Code(
        "hint", "A call has a space other than one after a comma between its arguments.", "##sum([1, 2])"
    ),
    HARMFUL: Code(
        "warning",
        "In the last coverage run, the cases that the message names did better without this text. "
        "Only [the editor](server.md#coverage) shows it, and `promptls check` does not.",
        "",
    ),
    UNNEEDED: Code(
        "hint",
        "In the last coverage run, no case needed this text. It may serve a request that the cases lack, so "
        f"{IF_UNNEEDED}. Only [the editor](server.md#coverage) shows it, as faded text.",
        "",
    ),
}


def severity_of(problem: Problem) -> Severity:
    return problem.severity or CODES[problem.code].severity
