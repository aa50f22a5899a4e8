"""Writes diagnostics.md and functions.md from the code: `python docs/generate.py`."""

from pathlib import Path

import promptls
from promptls.analysis.codes import CODES
from promptls.language.functions import BUILTINS, MAX_DIGITS

_NOTICE = "<!-- Written by docs/generate.py. Change the code, then run it. -->"
_LONGEST_EXAMPLE = 200


def diagnostics_page() -> str:
    parts = [
        "# Diagnostics",
        _NOTICE,
        "An error stops a file from expanding. To silence a warning or a hint, put `%% ignore: code` on the\n"
        "line before it, or list its code under `ignore` in the [settings](language.md#settings).",
    ]
    for name, code in CODES.items():
        parts += f"## {name}", f"**{code.severity.capitalize()}.** {code.explanation}"
        if len(code.example) <= _LONGEST_EXAMPLE:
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
        "[The language](language.md#calls) explains calls and types. A call fails if an argument is outside\n"
        f"the bounds given here, or if its result is complex, not finite or over {MAX_DIGITS:,} digits long.",
        "\n".join(rows),
    ]
    return "\n\n".join(parts) + "\n"


PAGES = {"diagnostics.md": diagnostics_page, "functions.md": functions_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), encoding="utf-8", newline="\n")
