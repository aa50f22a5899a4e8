"""Writes the reference pages from the code: `python docs/generate.py`."""

from pathlib import Path

import promptls
from promptls.analysis import arguments
from promptls.analysis.codes import CODES
from promptls.guide import automaton
from promptls.ide import complete_calls, expand_matrix, preview
from promptls.language import fragments, yaml_text
from promptls.language.config.keys import KEYS
from promptls.language.expansion import effort, matrix
from promptls.language.functions import BUILTINS, MAX_DIGITS, primes
from promptls.language.template import filling, images
from promptls.language.types import merging
from promptls.lsp import listing
from promptls.lsp.features import commands, structure
from promptls.replies import calls, checks, numbers
from promptls.rewriting import units
from promptls.runner import run
from promptls.runner.coverage import measuring
from promptls.runner.models import choosing
from promptls.runner.planning import prompt_file
from promptls.runner.reports import effects
from promptls.syntax import limits, quota
from promptls.workspace import project_files

_NOTICE = "<!-- Written by docs/generate.py. Change the code, then run it. -->"
_LONGEST_EXAMPLE = 200


def diagnostics_page() -> str:
    parts = [
        "# Diagnostics",
        _NOTICE,
        "These are the codes that `promptls check` and the editor report. An error stops a file from\n"
        "expanding. To silence a warning or a hint, put a comment with its code on the line before it:",
        "```\n%% ignore: looks-literal\nWrite about [TOPIC].\n```",
        "To silence it in the whole file, list the code under `ignore` in the [settings](settings.md).",
    ]
    for name, code in CODES.items():
        parts += f"## {name}", f"**{code.severity.capitalize()}.** {code.explanation}"
        if 0 < len(code.example) <= _LONGEST_EXAMPLE:
            parts += f"```\n{code.example}\n```", f"> {promptls.check(code.example)[0].message}"
    return "\n\n".join(parts) + "\n"


def functions_page() -> str:
    rows = ["| Function | Description | Example | Value |", "|---|---|---|---|"]
    for name, function in BUILTINS.items():
        if name == function.name:
            call = f"$${name}({function.example})"
            aliases = "".join(f" Also called `{alias}`." for alias in function.aliases)
            description = function.description.replace("|", "\\|") + aliases
            rows.append(
                f"| `{name}{function.signature}` | {description} | `{call}` | `{promptls.render(call)}` |"
            )
    parts = [
        "# Functions",
        _NOTICE,
        "These built-in functions compute part of a prompt, or its answer: `$$add(3,4)` becomes `7`.\n"
        "[The language](language.md#calls) explains calls and types. A call fails if an argument is outside\n"
        f"the bounds given here, or if its result is complex, not finite or over {MAX_DIGITS:,} digits long.",
        "\n".join(rows),
    ]
    return "\n\n".join(parts) + "\n"


def settings_page() -> str:
    keys = ["| Key | Example | Meaning |", "|---|---|---|"]
    keys += (f"| `{name}` | `{key.example}` | {key.description} |" for name, key in KEYS.items())
    parts = [
        "# Settings",
        _NOTICE,
        "This page lists the keys of a file's front matter, which is the YAML at its top:",
        "```\n---\nvars: {tone: [formal, casual]}\nconfig: {temperature: 0}\n---\n"
        "Greet a customer in a {{tone}} tone.\n```",
        "The [project config](language.md#project-config) takes the same keys, as defaults.\n"
        "Any other key is ignored, with a warning if it looks like a misspelling of one of these.",
        "\n".join(keys),
    ]
    for name, key in KEYS.items():
        if key.inner_keys:
            rows = (f"| `{inner}` | {each.description} |" for inner, each in key.inner_keys.items())
            parts += f"## {name}", "\n".join(["| Key | Meaning |", "|---|---|", *rows])
    parts.append(
        "Dotprompt's `maxOutputTokens`, `topK`, `topP` and `stopSequences` work too. "
        "No other key under `config` is sent, because some gateways read a server's address from the request."
    )
    return "\n\n".join(parts) + "\n"


def _limits() -> list[tuple[str, int, str]]:
    refused, failed = "`limit-exceeded`", "`evaluation-failed`"
    return [
        ("A prompt file's size, in MiB", limits.MAX_FILE_BYTES >> 20, refused),
        ("A table's or a fragment's size, in MiB", limits.MAX_FILE_BYTES >> 20, "`bad-file`"),
        ("Fragments inside fragments", fragments.MAX_INCLUDE_DEPTH, "`bad-file`"),
        ("Characters that fragments add to a file", fragments.MAX_INCLUDED_CHARACTERS, refused),
        ("Pieces of syntax that fragments add to a file", fragments.MAX_INCLUDED_NODES, refused),
        ("Including files read for an open fragment", project_files.MAX_INCLUDERS, "The rest are left out"),
        (
            "Folders searched for including files outside the workspace",
            listing.MAX_FOLDERS_OUTSIDE_WORKSPACE,
            "The rest are left out",
        ),
        ("Nesting of groups, calls, lists, YAML or JSON", limits.MAX_NESTING, refused),
        (
            "Brackets, bars, arguments, commas and other marks on one line",
            limits.MAX_MARKS_ON_A_LINE,
            refused,
        ),
        ("Calls on one line", limits.MAX_CALLS_ON_A_LINE, refused),
        ("Tags on one line, such as `{{#if a}}`", limits.MAX_TAGS_ON_A_LINE, refused),
        ("Lines that one group spans", limits.MAX_GROUP_LINES, "The bracket counts as unclosed"),
        ("Characters that YAML aliases add", yaml_text.MAX_ALIAS_GROWTH, refused),
        ("Blocks inside blocks", limits.MAX_BLOCK_NESTING, refused),
        ("Branches of one block", limits.MAX_BRANCHES, refused),
        ("Characters that variables add to a prompt", filling.MAX_FILLED_IN, f"{refused}, when expanded"),
        ("Characters in a prompt that has a loop", filling.MAX_FILLED_IN, f"{refused}, when filled"),
        (
            "Texts, tags and calls that a prompt's loops fill",
            filling.MAX_LOOP_STEPS,
            f"{refused}, when filled",
        ),
        ("Calls that a prompt's loops fill", filling.MAX_LOOP_CALLS, f"{refused}, when filled"),
        ("An image's size, in MiB", images.MAX_IMAGE_BYTES >> 20, "`bad-file`"),
        ("All the images of a request, in MiB", filling.MAX_IMAGES_BYTES >> 20, f"{refused}, when filled"),
        ("Digits in a number or a result", MAX_DIGITS, failed),
        ("Digits in what is tested for primality", primes.PRIMALITY_POWER_OF_TEN, failed),
        ("Digits in what is factored", primes.FACTORING_POWER_OF_TEN, failed),
        ("Combinations of one call that `check` runs", arguments.MAX_COMBINATIONS, "They run when expanded"),
        ("Rows on which `check` runs calls", matrix.MAX_CHECKED_ROWS, "Their types are still checked"),
        (
            "Estimated microseconds that `check` spends on one file's calls",
            effort.MAX_EFFORT,
            "The rest run when expanded",
        ),
        (
            "Lines with errors that are reported, and likewise lines with other diagnostics",
            quota.MAX_FAULTY_LINES,
            "The last says that more are hidden",
        ),
        ("Functions in one list of completions", complete_calls.MAX_FUNCTIONS, "Typing narrows the list"),
        ("Options of a schema, once `allOf` is multiplied out", merging.MAX_SHAPES, "The schema is refused"),
        ("Calls in a reply", calls.MAX_CALLS, "It is no answer"),
        ("Diagnostics of one code on one line", quota.MAX_PROBLEMS, "The last one says that more are hidden"),
        ("Variants that Expand matrix writes", expand_matrix.MAX_VARIANTS, "It offers a sample"),
        ("Characters that Expand matrix writes", expand_matrix.MAX_CHARACTERS, "It is disabled"),
        ("Characters in a preview", preview.MAX_CHARACTERS, "It lists fewer variants"),
        ("Prompts with a lens, in one file", commands.MAX_PROMPTS_WITH_LENSES, "The rest have none"),
        ("Results of a workspace symbol search", structure.MAX_WORKSPACE_SYMBOLS, "The rest are left out"),
        ("States of one pattern in a guide's grammar", automaton.MOST_STATES, "`GrammarError`"),
        ("Characters in a number in a reply", numbers.MAX_NUMBER_LENGTH, "It is no answer"),
        ("Requests that a run sends without asking", run.MAX_UNCONFIRMED, "It asks, or needs `--yes`"),
        ("Requests in one run", prompt_file.MAX_REQUESTS, "It is refused: use a budget or a batch"),
        ("Units of a prompt, for coverage", units.MAX_UNITS, "It is refused"),
        ("Cases, for coverage", measuring.MAX_CASES, "It is refused: use `--cases`"),
        ("Seconds for a `regex` check on one reply", checks.MAX_REGEX_SECONDS, "The run stops"),
        ("Alternatives whose effects a report fits", effects.MAX_EFFECTS, "The longest tables get none"),
        ("Requests under way at once", choosing.MAX_CONCURRENCY, "The setting is refused"),
        ("Variants among which `report` finds a moved one", prompt_file.MAX_REQUESTS, "It counts as changed"),
    ]


def limits_page() -> str:
    rows = ["| What | At most | Past the limit |", "|---|---|---|"]
    rows += (f"| {what} | {most:,} | {effect} |" for what, most, effect in _limits())
    parts = [
        "# Limits",
        _NOTICE,
        "These limits keep a huge file from stalling the editor or a run. For example, groups that\n"
        f"nest over {limits.MAX_NESTING} deep get [`limit-exceeded`](diagnostics.md#limit-exceeded).",
        "\n".join(rows),
        "The number of variants has no limit. A few [functions](functions.md) have bounds of their own.\n"
        "A file that is not UTF-8 is refused, with the place of its first bad byte.",
    ]
    return "\n\n".join(parts) + "\n"


PAGES = {
    "diagnostics.md": diagnostics_page,
    "functions.md": functions_page,
    "limits.md": limits_page,
    "settings.md": settings_page,
}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), encoding="utf-8", newline="\n")
