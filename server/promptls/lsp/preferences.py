"""The editor's settings, in the section `promptls`."""

from typing import Any, NamedTuple

SECTION = "promptls"
_MOST_VARIANTS = 1000


class Preferences(NamedTuple):
    code_lens: bool = True
    value_hints: bool = True
    parameter_hints: bool = True
    preview_variants: int = 50
    workspace_diagnostics: bool = True


NAMES = {
    "code_lens": "codeLens.enable",
    "value_hints": "inlayHints.values",
    "parameter_hints": "inlayHints.parameterNames",
    "preview_variants": "preview.maxVariants",
    "workspace_diagnostics": "diagnostics.workspace",
}


def read_preferences(section: Any) -> tuple[Preferences, list[str]]:
    """With a complaint for each bad setting, which keeps its default. Unknown keys are the client's own."""
    if isinstance(section, dict) and SECTION in section:
        section = section[SECTION]
    if not section:  # Lua's empty table arrives as a list
        return Preferences(), []
    if not isinstance(section, dict):
        return Preferences(), [f"`{SECTION}` must be an object"]
    given, complaints = {}, []
    for field, name in NAMES.items():
        group_name, key = name.split(".")
        group, default = section.get(group_name), Preferences._field_defaults[field]
        if group not in (None, []) and not isinstance(group, dict):
            complaints.append(f"`{SECTION}.{group_name}` must be an object")
        elif (value := section.get(name, (group or {}).get(key))) is None:
            continue
        elif type(value) is type(default) and (isinstance(value, bool) or 1 <= value <= _MOST_VARIANTS):
            given[field] = value
        else:
            wanted = (
                "true or false" if isinstance(default, bool) else f"an integer from 1 to {_MOST_VARIANTS}"
            )
            complaints.append(f"`{SECTION}.{name}` must be {wanted}")
    return Preferences(**given), list(dict.fromkeys(complaints))
