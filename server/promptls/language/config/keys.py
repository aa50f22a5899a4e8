"""The one table of keys. Reading, completion, hover and docs/settings.md all derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from promptls.language.config.checks import CHECK_KINDS, SCORE_KINDS
from promptls.language.config.dotprompt_keys import (
    DEFAULT,
    FORMAT,
    NO_INPUT,
    clear_output,
    read_guided,
    read_input,
    read_output,
)
from promptls.language.config.expect import ONE_OF, SCHEMA
from promptls.language.config.request_keys import (
    CONFIG,
    NAME,
    read_config,
    read_model,
    warn_of_overridden_lists,
)
from promptls.language.config.sampling import SAMPLING_KEYS, our_name_for
from promptls.language.config.scoring_keys import (
    note_misnamed_score,
    read_judge_model,
    read_ordered,
    read_score,
)
from promptls.language.config.settings import Settings
from promptls.language.config.values_reader import ValuesReader
from promptls.language.data import Data
from promptls.language.files import File
from promptls.syntax.problem import Problem, Severity

JSON_SUFFIXES = (".json", ".yaml", ".yml")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", *JSON_SUFFIXES)


class InnerKey(NamedTuple):
    description: str
    values: Mapping[str, str] = {}  # to offer, each with what it means


class Key(NamedTuple):
    description: str
    example: str
    read: Callable[[ValuesReader, Data], None]
    is_mapping: bool = False  # these merge with the project's, name by name
    cleared: Mapping[str, Any] = {}  # what `null` does to the settings
    inner_keys: Mapping[str, InnerKey] = {}
    values: Mapping[str, str] = {}
    path_suffixes: tuple[str, ...] = ()  # if it takes paths. "" stands for any
    # A file of format 1 could hold anything under the other keys, so those never give it an error.
    is_checked_strictly: bool = True


_TAKES_A_LIST = " A list compares its values."
_OFF = {"null": "Turns it off."}
KEYS = {
    "vars": Key(
        "Variables for {{name}}. A list is an axis: each item makes a variant.",
        "{tone: [formal, casual]}",
        ValuesReader.vars,
        is_mapping=True,
    ),
    "cases": Key(
        "The test cases: a table's path, or a list of mappings. Each column is a variable.",
        "questions.csv",
        ValuesReader.cases,
        cleared={"cases": None},
        path_suffixes=TABLE_SUFFIXES,
        is_checked_strictly=False,
    ),
    "data": Key(
        "Variables whose values are a table's rows, a list's items or a text file's lines.",
        "{pet: pets.txt}",
        ValuesReader.data,
        is_mapping=True,
        path_suffixes=(*TABLE_SUFFIXES, ".txt"),
        is_checked_strictly=False,
    ),
    "include": Key(
        "Fragments for {{> name}}. A .prompt file is source, and any other is plain text.",
        "{intro: _intro.prompt}",
        ValuesReader.include,
        is_mapping=True,
        path_suffixes=("",),
        is_checked_strictly=False,
    ),
    "inputs": Key(
        "Variables that get their value at run time.",
        "[question]",
        ValuesReader.inputs,
        cleared={"inputs": {}},
        is_checked_strictly=False,
    ),
    "input": Key(
        "The inputs with their types and defaults, as in Dotprompt.",
        "{schema: {question: string}}",
        read_input,
        is_mapping=True,
        cleared=NO_INPUT,
        inner_keys={
            SCHEMA: InnerKey("The inputs and their types, in Picoschema or JSON Schema."),
            DEFAULT: InnerKey("Values for the inputs that are not given."),
        },
        is_checked_strictly=False,
    ),
    "matrix": Key(
        "The delimiters of choices and optionals.",
        "{optional_brackets: null}",
        ValuesReader.matrix,
        is_mapping=True,
        inner_keys={
            "brackets": InnerKey(
                "The two strings around a choice. `null` turns choices off.",
                {**_OFF, '["{", "}"]': "Choices as {a|b}."},
            ),
            "alt": InnerKey("The string between alternatives.", {**_OFF, '","': "Alternatives as <a,b>."}),
            "optional_brackets": InnerKey(
                "The two strings around an optional. `null` turns optionals off.",
                {**_OFF, '["(", ")"]': "Optionals as (a)."},
            ),
        },
    ),
    "split": Key(
        "With `lines`, every non-blank line is a prompt.",
        "lines",
        ValuesReader.split,
        cleared={"split_lines": False},
        values={"lines": "Every non-blank line is a prompt."},
    ),
    "functions": Key(
        "Tools, from a JSON or YAML file or under their names, and signatures of functions without code.",
        '{search: "(query: word, limit: integer) -> list"}',
        ValuesReader.functions,
        is_mapping=True,
        path_suffixes=JSON_SUFFIXES,
    ),
    "expect": Key(
        "What the reply holds: a value of a type, one of some labels, JSON of a schema, or calls.",
        "int",
        ValuesReader.expect,
        cleared={"expect": None, "schema_file": None},
        inner_keys={
            ONE_OF: InnerKey("The labels, of which the reply names one."),
            SCHEMA: InnerKey(
                "A JSON Schema, or the path of one. The reply holds JSON that is valid against it."
            ),
        },
    ),
    "output": Key(
        "What the reply holds, as in Dotprompt. Beside `expect`, it is ignored.",
        "{schema: {reply: string}}",
        read_output,
        is_mapping=True,
        inner_keys={
            SCHEMA: InnerKey("The reply holds JSON of this schema, in Picoschema or JSON Schema."),
            FORMAT: InnerKey(
                "With `json`, the reply holds JSON.",
                {"json": "The reply holds JSON.", "text": "The reply is any text."},
            ),
        },
        is_checked_strictly=False,
    ),
    "guided": Key(
        "Whether the request holds the reply to `expect`. Unset, only the schema of an object is guided.",
        "true",
        read_guided,
        cleared={"guided": None},
        values={"true": "The request holds the reply to `expect`.", "false": "The model replies freely."},
        is_checked_strictly=False,
    ),
    "answer": Key(
        "The right reply. It may hold variables and calls.",
        "$$add(3,4)",
        ValuesReader.answer,
        cleared={"answer": None},
    ),
    "checks": Key(
        "What must hold of the reply, beside `answer`. Each may hold variables and calls.",
        "[{contains: Oslo}, {max_words: 50}]",
        ValuesReader.checks,
        cleared={"checks": (), "checks_fault": ""},
        inner_keys={name: InnerKey(each.description) for name, each in CHECK_KINDS.items()},
        is_checked_strictly=False,
    ),
    "ordered": Key(
        "With `false`, the lists in `answer` and `fields` compare in any order.",
        "false",
        read_ordered,
        cleared={"is_ordered": True},
        values={"false": "Lists compare in any order.", "true": "Lists compare item by item."},
        is_checked_strictly=False,
    ),
    "judge_model": Key(
        "The model that judges and grades replies. Unset, it is the model under test.",
        "gpt-4o",
        read_judge_model,
        cleared={"judge_model": None},
        is_checked_strictly=False,
    ),
    "score": Key(
        "Grades each reply that passes, from 0 to 1. Wordings are then ranked by their mean score.",
        "{judge: How helpful is it}",
        read_score,
        cleared={"score": None, "score_fault": ""},
        inner_keys={name: InnerKey(each.description) for name, each in SCORE_KINDS.items()},
        is_checked_strictly=False,
    ),
    "model": Key(
        "The model to run the prompt on, or a list of models to compare. Each may have settings of its own.",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        read_model,
        cleared={"models": (), "model_configs": {}},
        inner_keys={
            NAME: InnerKey("The name of a model that has settings of its own."),
            CONFIG: InnerKey("Settings for this model only, over the file's. `null` leaves one out."),
        },
    ),
    "config": Key(
        "Sampling settings for the model. A list of numbers, or of efforts, makes a wording of each.",
        "{temperature: 0}",
        read_config,
        is_mapping=True,
        inner_keys={
            name: InnerKey(f"{key.description} It is {key.wanted}.{_TAKES_A_LIST * key.takes_a_list}")
            for name, key in SAMPLING_KEYS.items()
        },
    ),
    "ignore": Key("Codes of the warnings and hints to silence.", "[spacing]", ValuesReader.ignore),
}
# Other tools put these parts of a request into the front matter.
_PARTS_OF_A_REQUEST = ("system", "systemprompt", "messages", "tools", "responseformat")


def read_settings(
    mapping: Data, defaults: Settings, config_file: File | None = None
) -> tuple[Settings, list[Problem]]:
    """Other tools' keys are left alone."""
    reader = ValuesReader(_with_listed_inputs_only(defaults), config_file, list(filter(mapping.get, KEYS)))
    absent = [name for name in KEYS if name not in reader.keys]
    seen: set[str] = set()
    for name, value in mapping.entries or ():
        key = KEYS.get(name.text)
        if key is None:
            _note_foreign_key(reader, name, absent)
            reader.note_misnamed_checks(name, value)
            note_misnamed_score(reader, name, value)
            continue
        if name.text in seen:
            severity: Severity = "error" if key.is_checked_strictly else "warning"
            reader.report(name, f"`{name.text}` is given twice", severity=severity)
        seen.add(name.text)
        if value.is_null and name.text == "output":
            clear_output(reader)
        elif value.is_null:
            reader.set(**key.cleared)
        elif name.text == "input" and value.entries is None:
            reader.unknown_key(name, absent)  # it is likely a misspelt `inputs`
        else:
            key.read(reader, value)
    warn_of_overridden_lists(reader, mapping)
    if typed_inputs := reader.settings.typed_inputs:
        reader.set(inputs={**typed_inputs, **reader.settings.inputs})
    return reader.settings, reader.problems


def _with_listed_inputs_only(settings: Settings) -> Settings:
    """Those of `input` are added again at the end, so that each of the two keys replaces only its own."""
    typed = settings.typed_inputs
    listed = {name: each for name, each in settings.inputs.items() if each is not typed.get(name)}
    return replace(settings, inputs=listed) if typed else settings


def _note_foreign_key(reader: ValuesReader, name: Data, absent: list[str]) -> None:
    if our_name_for(name.text) or name.text.lower().replace("_", "") in _PARTS_OF_A_REQUEST:
        reader.set(unsent_keys=(*reader.settings.unsent_keys, name.text))
    reader.unknown_key(name, absent)
