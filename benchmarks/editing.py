"""The server at work: keystrokes, hover, completion and memory."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice

from benchmarks import keystrokes
from benchmarks.client import Editor, editing
from benchmarks.files import Shape, json_lines, prompt_lines, with_block
from benchmarks.processes import megabytes
from benchmarks.table import Row
from benchmarks.timing import Plan, Sampler, in_turns, medians, milliseconds, percentile

_RUN = 10
_MARKERS = {"hover": ("$$ad", "<", "{{to"), "completion": ("$$ad", "$$add(", "{{")}


def _typing(editor: Editor, typist: keystrokes.Typist) -> Sampler:
    keys = typist(editor.lines)

    def sample() -> float:
        key = next(keys)
        return milliseconds(lambda: editor.press(key)) + milliseconds(editor.diagnostics)

    return sample


def _asking(editor: Editor, feature: str) -> Sampler:
    places = keystrokes.places(editor.lines, *_MARKERS[feature])

    def sample() -> float:
        line, column = next(places)

        def ask() -> None:
            if not editor.ask(feature, line, column):
                raise RuntimeError(f"no {feature} at column {column} of {editor.lines[line]!r}")

        return milliseconds(ask)

    return sample


def keystroke(plan: Plan) -> Iterator[Row]:
    with ExitStack() as stack:
        samplers = [_typing(stack.enter_context(editing("json", json_lines(10_000))), keystrokes.in_json)]
        for shape in plan.shapes:
            editor = stack.enter_context(editing("prompt", prompt_lines(shape, 10_000)))
            samplers.append(_typing(editor, keystrokes.in_prompts))
        theirs, *all_ours = in_turns(samplers, plan.rounds(30), _RUN)
    for percent, target in (50, 0.05), (99, 0.15):
        measure, peer = f"Keystroke, 10,000 lines, p{percent}", percentile(theirs, percent)
        for shape, ours in zip(plan.shapes, all_ours, strict=True):
            yield Row(measure, str(shape), percentile(ours, percent), peer, "JSON server", target)


def in_a_block(plan: Plan) -> Iterator[Row]:
    """The same typing in two files, which differ only in where their block ends."""
    for density in "prose", "dense":
        lines = prompt_lines(Shape(density, "one prompt"), 10_000)
        for helper in "if", "each":
            with (
                editing("prompt", with_block(lines, helper, is_around_body=True)) as inside,
                editing("prompt", with_block(lines, helper, is_around_body=False)) as outside,
            ):
                samplers = [_typing(editor, keystrokes.in_prompts) for editor in (inside, outside)]
                ours, theirs = medians(samplers, plan.rounds(30), _RUN)
            shape = f"{density}, `#{helper}`"
            yield Row("Keystroke in a block of 10,000 lines", shape, ours, theirs, "outside it", 2)


def scale(plan: Plan) -> Iterator[Row]:
    """These rows share their servers, since opening 100,000 lines takes longer than they do."""
    rounds = plan.rounds(16)
    for shape in plan.shapes:
        with (
            editing("prompt", prompt_lines(shape, 100_000)) as large,
            editing("prompt", prompt_lines(shape, 1000)) as small,
            editing("prompt", prompt_lines(shape, 100)) as tiny,
        ):
            for feature in _MARKERS:
                ours, theirs = medians([_asking(large, feature), _asking(tiny, feature)], rounds, 3)
                yield Row(f"{feature.title()}, 100,000 lines", str(shape), ours, theirs, "100 lines", 2)
            for name, typist in ("New line", keystrokes.new_lines), ("Keystroke", keystrokes.in_prompts):
                ours, theirs = medians([_typing(large, typist), _typing(small, typist)], rounds, _RUN)
                yield Row(f"{name}, 100,000 lines", str(shape), ours, theirs, "1,000 lines", 3)


def _memory_in_use(editor: Editor, typist: keystrokes.Typist) -> dict[str, float]:
    opened = megabytes(editor.client.process_id, "VmRSS")
    in_turns([_typing(editor, typist)], 30)
    return {"just opened": opened, "after 30 keystrokes": megabytes(editor.client.process_id, "VmRSS")}


def memory(plan: Plan) -> Iterator[Row]:
    with editing("json", json_lines(100_000)) as editor:
        theirs = _memory_in_use(editor, keystrokes.in_json)
    edits = plan.rounds(10_000)
    for shape in plan.shapes:
        with editing("prompt", prompt_lines(shape, 100_000)) as editor:
            ours = _memory_in_use(editor, keystrokes.in_prompts)
            for when, before in ours.items():
                yield Row(
                    f"Memory, 100,000 lines, {when}",
                    str(shape),
                    before,
                    theirs[when],
                    "JSON server",
                    0.25,
                    "MB",
                )
            for number, key in enumerate(islice(keystrokes.in_prompts(editor.lines), edits), 1):
                editor.press(key)
                if number % _RUN == 0:
                    editor.diagnostics()
            after = megabytes(editor.client.process_id, "VmRSS")
            yield Row(f"Memory after {edits:,} edits", str(shape), after, before, "before them", 1.1, "MB")
