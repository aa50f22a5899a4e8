"""No edit corrupts. Each is applied, and judged by expanding the file before and after."""

import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.formatting import fix_edits, format_edits
from promptls.ide.names import Name
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.refactorings import refactorings
from promptls.ide.rename import rename_everywhere
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.document import Placement
from promptls.syntax.text import apply_edits, line_range
from tests.projects import Project

PIECES = [
    *(
        "a",
        "dog",
        " ",
        " ",
        "\n",
        "3",
        ",",
        "|",
        "-",
        "\\",
        "\\<",
        "`",
        "`<a|b>`",
        "<tag>",
        "[1, 2]",
        "(u)",
        '"',
    ),
    *(
        "<a|b>",
        "<<green|black> tea|coffee>",
        "[ c]",
        "<|",
        "|>",
        "{{x}}",
        "{{y}}",
        '{{role "user"}}',
        "\n%% c\n",
    ),
    *("$$add( 1,2)", "##add(<1|2> ,$$add(1,1))", "$$add({{x}},1)", "\n===\n", "\n---\n", "\n```\n"),
]
SOUND = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(
    lambda each: "---\nvars: {x: [1, 2]}\n---\n" + "".join(each)
)


def texts(text):
    return Counter(promptls.variants(text).texts())


def is_small_and_sound(text):
    return not Analysis(text).errors() and 0 < promptls.variants(text).count < 100


@given(SOUND, st.data())
@settings(max_examples=400)
def test_each_refactoring_keeps_its_promise(text, data):
    assume(is_small_and_sound(text))
    offsets = st.integers(text.index("\n---\n") + 5, len(text))
    start, end = sorted([data.draw(offsets), data.draw(offsets)])
    before = texts(text)
    for action in refactorings(Analysis(text), Placement(0, text).range(start, end)):
        with suppress(Unwritable):
            after = texts(apply_edits(text, action.edits()))
            if action.title.startswith("Make the selection"):
                assert after > before
            elif action.title.startswith("Keep"):
                assert after.keys() <= before.keys()
            elif not action.title.startswith("Escape"):
                assert after == before


@given(SOUND)
@settings(max_examples=200)
def test_formatting_changes_only_spaces(text):
    assume(is_small_and_sound(text))
    for edits in format_edits(Analysis(text)), fix_edits(Analysis(text)):
        old, new = (promptls.variants(each) for each in (text, apply_edits(text, edits)))
        assert [each.render() for each in new] == [each.render() for each in old]


def test_a_space_that_keeps_a_choice_from_being_a_chat_token_stays():
    analysis = Analysis("A<|$$add( 1,2)|>\n$$add( 1,2)")
    assert [each.range.start.line for each in format_edits(analysis)] == [1]
    assert not any("spaces" in each.title for each in quick_fixes(analysis, line_range(0, 0, 16)))


DECLARATIONS = [
    "[[vars.@]]\nq = 1\n[[vars.@]]\nq = 2\n[vars.@.more]\ncase = 'case'\n[[ vars . '@' ]]\nq = 3",
    "vars.@.q = 1\nvars.\"@\".case = '''\n[vars.case]\ncase = 1'''\nvars.other = 1979-05-27 07:32:00",
    '[vars.other]\ncase = "case = 1" # case = 2\n[vars.@]\nq = [[1.5, {case = 1}], ]',
    'vars = {other = {case = 1}, @ = [{q = "a\\" case ="}, {q = """b""""}]}',
]


@given(
    st.sampled_from(DECLARATIONS),
    st.sampled_from(["", 'answer = "{{@.q}} case"\n', "answer = ['{{ @.q }}']\n"]),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_rename_in_the_config_changes_only_that_name(
    tmp_path_factory, declaration, answer, is_pyproject, line_end
):
    template = f"# case = 0\nmodel = 'case'\n{answer}{declaration}\n"
    if is_pyproject:
        template = "[project]\ncase = 1\n[tool.promptls]\n" + re.sub(
            r"(?m)^(\[+ ?)vars(?!\.case)", r"\1tool.promptls.vars", template
        )
    name, template = "pyproject.toml" if is_pyproject else "promptls.toml", template.replace("\n", line_end)
    made = Project(
        tmp_path_factory.mktemp("config"), {name: template.replace("@", "case"), "a.prompt": "{{case.q}}"}
    )
    before = made.texts
    for path, edits in rename_everywhere(made.analyses, made.path, Name("variable", "case"), "row").items():
        made.write(path.name, apply_edits(path.read_bytes().decode(), edits))
    assert (made.folder / name).read_bytes().decode() == template.replace("@", "row")
    assert made.texts == before


def test_a_variable_that_the_configs_answer_uses_is_renamed_with_it(project):
    made = project(
        {
            "promptls.toml": 'answer = "{{n}}"\nvars.n = [1, 2]',
            "a.prompt": "---\nvars: {n: [3, 4]}\n---\n{{n}}",
        }
    )
    edits = rename_everywhere(made.analyses, made.path, Name("variable", "n"), "m")
    for path, each in edits.items():
        path.write_text(apply_edits(path.read_text(), each))
    assert (
        made.texts == ["3", "4"]
        and (made.folder / "promptls.toml").read_text() == 'answer = "{{m}}"\nvars.m = [1, 2]'
    )


def test_a_rename_that_would_capture_text_in_the_configs_answer_is_withheld(project):
    made = project({"promptls.toml": 'answer = "{{n}} {{m}}"\nvars.n = 1', "a.prompt": "{{n}}"})
    with pytest.raises(Unwritable, match="would change what a prompt says"):
        rename_everywhere(made.analyses, made.path, Name("variable", "n"), "m")
