"""Variables, inputs and fragments that a file declares and never uses."""

from collections.abc import Callable, Iterable, Iterator

from promptls.language.config.settings import Settings
from promptls.syntax.problem import Problem, quote

FindNames = Callable[[], Iterable[str]]


def unused_names(
    settings: Settings, used_variables: FindNames, used_fragments: FindNames
) -> Iterator[Problem]:
    """The two functions may read every fragment, so each is called only if there is a name to look for."""
    if "include" in settings.broken_keys:
        return  # a fragment that cannot be read may use any of them
    variables = [axis.key for axis in settings.variables.values() if axis.key and len(axis.values)]
    listed = (entry for name, entry in settings.inputs.items() if name not in settings.typed_inputs)
    variables += [entry.key for entry in listed if not entry.config]
    fragments = [entry.key for entry in settings.own_fragments.values()]
    for keys, find_used in (variables, used_variables), (fragments, used_fragments):
        used = set(find_used()) if keys else set()
        for key in keys:
            if key.text not in used:
                yield Problem("unused-variable", f"{quote(key.text)} is never used", key.start, key.end)
