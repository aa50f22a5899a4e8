"""The editor, in calls to tools."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptls
from promptls.ide.completion import complete
from promptls.ide.definitions import definitions, links
from promptls.ide.hover import hover
from promptls.ide.names import name_at
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.rename import check_renameable, rename, rename_everywhere
from promptls.ide.signature_help import signature_help
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Edit, apply_edits
from tests.cursors import MARK, with_cursor, with_selection
from tests.features import run_every_feature
from tests.tools import TOOLS, with_shop, with_tools

UNITS = ['"celsius"', '"fahrenheit"']


def offered(marked, *kinds):
    items = sorted(complete(*with_cursor(marked)), key=lambda each: each.sort_text or each.label)
    return [each.label for each in items if each.kind in kinds]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("##weather.get(‸", ["city", "unit", "when", "tags", '"max-results"']),
        ('##weather.get(unit="celsius",‸)', ["city", "when", "tags", '"max-results"']),
        ('##weather.get("Oslo",‸,when={"day":1})', ["unit", *UNITS, "tags", '"max-results"']),
        ('##weather.get("Oslo",un‸', ["unit"]),
        ('##weather.get("Oslo",unit=‸', UNITS),
        ('##weather.get("Oslo",unit="‸")', UNITS),
        ('##weather.get("Oslo",unit=f‸)', ['"fahrenheit"']),
        ('##weather.get("Oslo",unit=<"celsius"|‸', UNITS),
        ('##weather.get("Oslo",when={‸', ['"day"', '"late"']),
        ('##weather.get("Oslo",when={"day":1,"‸', ['"late"']),
        ('##weather.get("Oslo",tags=["sea",‸', ['"sea"', '"hill"']),
        ("##weather.get(7,‸", []),
    ],
)
def test_names_keys_and_values(call, expected):
    found = offered(with_tools(call), "parameter", "value")
    assert sorted(found) == sorted(expected) and found[:1] == expected[:1]


def test_a_call_closes_only_with_its_required_arguments():
    assert offered(with_tools('##weather.get(unit="celsius"‸'), "punctuation") == [","]
    assert set(offered(with_tools('##weather.get("Oslo"‸'), "punctuation")) == {",", ")"}
    assert offered(with_tools("##timer(1‸"), "punctuation") == [")"]


def test_only_variables_and_calls_that_fit():
    header = "vars: {good: [celsius, fahrenheit], bad: [celsius, kelvin]}"
    assert offered(with_tools('##weather.get("a",unit={{‸', header), "variable") == ["good"]
    names = offered(with_tools("##timer($$‸"), "function")
    assert "gcd" in names and "is_prime" not in names
    assert offered(with_tools("##weather.g‸"), "function") == ["weather.get"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("expect: call\nanswer: '##weather.get(\"a\",unit=‸'", UNITS),
        ("expect: call\nanswer: \"##weather.get('a',unit=‸)\"", ["'celsius'", "'fahrenheit'"]),
        ("expect: {one_of: [good, 'so: so']}\nanswer: ‸", ['"so: so"', "good"]),
    ],
)
def test_in_the_answer(header, expected):
    assert offered(with_tools("Hi", header), "value") == expected


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("unit=‸)", "unit='celsius')"),
        (r"unit=\"c‸", r"unit=\"celsius\""),
        (r"unit=\"c‸\")", r"unit=\"celsius\")"),
        (r"unit=\"‸\", tags=[\"sea\"])", r"unit=\"celsius\", tags=[\"sea\"])"),
    ],
)
def test_an_answer_with_escaped_quotes_completes(typed, result):
    template = with_tools("Hi", 'expect: call\nanswer: "##weather.get(\\"a b\\", @"')
    analysis, position = with_cursor(template.replace("@", typed))
    item = next(each for each in complete(analysis, position) if "celsius" in each.label)
    assert apply_edits(analysis.source.text, [Edit(item.range, item.text)]) == template.replace("@", result)


@pytest.mark.parametrize("answer", ['\n  - "##timer(1)"\n  - @', '["##timer(1)", @]'])
def test_an_item_of_an_answer_keeps_its_own_quotes(answer):
    template = with_tools("Hi", "expect: call\nanswer: " + answer.replace("@", "'##weather.get(unit=\"@\")'"))
    analysis, position = with_cursor(template.replace("@", "c‸"))
    edit = next(Edit(each.range, each.text) for each in complete(analysis, position))
    assert apply_edits(analysis.source.text, [edit]) == template.replace("@", "celsius")


@pytest.mark.parametrize("typed", [r"a\‸", r'a\", unit=\‸"celsius\")'])
def test_nothing_completes_inside_an_escape(typed):
    marked = with_tools("Hi", f'expect: call\nanswer: "##weather.get(\\"{typed}"')
    assert complete(*with_cursor(marked)) == []


def choosing(choice):
    return with_tools("Hi", f"expect: call\nconfig:\n  tool_choice: {choice}")


@pytest.mark.parametrize(
    "choice", ["@", "'@'", "{type: function, function: {name: @}}", "{tools: [{name: timer}, {name: @}]}"]
)
@pytest.mark.parametrize("name", ["weather.get", "weather_get"])
def test_a_chosen_tool_is_a_use(choice, name):
    analysis, position = with_cursor(choosing(choice.replace("@", MARK + name)))
    assert analysis.problems() == []
    assert definitions(analysis, position)[0].range.start.line == 1
    assert "forecast" in hover(analysis, position).page.text(True)
    renamed = apply_edits(analysis.source.text, rename(analysis, name_at(analysis, position).name, "sky"))
    assert renamed == choosing(choice.replace("@", "sky")).replace("weather.get", "sky")


def test_a_chosen_tool_completes_and_is_checked():
    expected = ["auto", "none", "required", "timer", "weather.get"]
    assert offered(choosing("‸"), "value") == expected
    assert all(promptls.check(choosing(each)) == [] for each in expected)
    assert offered(choosing("\n    function: {name: ‸}"), "value") == expected[3:]
    assert mended(choosing("tim‸mer")) == choosing("timer")
    assert mended(choosing("req‸uierd")) == choosing("required")


@pytest.mark.parametrize(
    "header", ["expect: call\nconfig:\n  tool_choice: >\n    ti‸mer", "expect: >\n  in‸t"]
)
def test_no_mend_takes_the_end_of_a_block_scalar(header):
    analysis, selection = with_selection(with_tools("Hi", header))
    assert analysis.problems()
    for fix in quick_fixes(analysis, selection):
        assert apply_edits(analysis.source.text, fix.edits).endswith("\n---\nHi")


@pytest.mark.parametrize("new_name", ["null", "auto"])
def test_a_chosen_tool_cannot_take_a_name_that_chooses_none(new_name):
    analysis, position = with_cursor(choosing("‸timer"))
    with pytest.raises(Unwritable):
        rename(analysis, name_at(analysis, position).name, new_name)


def test_a_choice_in_the_config_concerns_only_the_prompts_with_tools(project):
    source = with_tools("##ti‸mer(1)", "expect: call")
    made = project({"promptls.toml": 'config.tool_choice = "timer"', "b.prompt": "Hi", "a.prompt": source})
    edits = rename_everywhere(made.analyses, made.path, name_at(*made.at_cursor).name, "clock")
    assert {each.name for each in edits} == {"a.prompt", "promptls.toml"}


def test_a_slip_in_the_configs_choice_is_shown_in_the_prompt(project):
    source = with_tools("Hi‸", "expect: call")
    made = project({"promptls.toml": 'config.tool_choice = "timmer"', "a.prompt": source})
    assert [each.code for each in made.at_cursor[0].problems()] == ["unknown-function"]


def test_a_tool_that_the_config_chooses_is_renamed_there(project):
    config = 'expect = "call"\nconfig.tool_choice = "@"\nfunctions.@ = "(x: integer) -> integer"'
    made = project({"promptls.toml": config.replace("@", "twice"), "a.prompt": "##tw‸ice(1)"})
    edits = rename_everywhere(made.analyses, made.path, name_at(*made.at_cursor).name, "double")
    path = made.folder / "promptls.toml"
    assert apply_edits(path.read_text(), edits[path]) == config.replace("@", "double")


@pytest.mark.parametrize(
    "line", ["functions: ‸", "functions: [x.json, ‸]", "functions:\n  - ‸", "expect: {schema: ‸}"]
)
def test_paths_complete(project, line):
    made = project({"a.prompt": f"---\n{line}\n---\n", "t.json": "[]", "t.csv": ""})
    assert [each.label for each in complete(*made.at_cursor)] == ["t.json"]


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_following_completion_ends_in_a_clean_call(random):
    text = with_tools("##weather.get(")
    while not text.endswith(")"):
        items = complete(*with_cursor(text + MARK))
        items = [each for each in items if each.kind != "sigil" and each.label != "<"]
        if text[-1] not in "([{,=:":
            items = [each for each in items if each.kind == "punctuation"]
        item = random.choice(items)
        text = apply_edits(text, [Edit(item.range, item.text)])
    assert promptls.check(text) == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('##weath‸er.get("a")', ['unit?: "celsius" | "fahrenheit" = "celsius"', r"The \<b\>forecast"]),
        ('##weather.get("a",un‸it="celsius")', [r"Of \*all\* values.", 'Default: `"celsius"`', "optional"]),
        ('##weather.get("‸a")', ["`city: string`, required", "Its name.", "word"]),
        ('##weather.get("a",when={"d‸ay":1})', ["when.day: integer", "From 1.", "At least 1."]),
    ],
)
def test_hover_shows_the_schema(call, expected):
    text = hover(*with_cursor(with_tools(call))).page.text(True)
    assert [each for each in expected if each not in text] == []


@pytest.mark.parametrize(
    ("call", "parameter"),
    [
        ("##weather.get(‸", "city"),
        ('##weather.get(when={"day":‸', "when"),
        ('##weather.get(unit="celsius", ‸)', "city"),
        ('##weather.get("a", unit="celsius", ‸)', "when"),
        ('##weather.get("a", tags=[], unit="c‸', "unit"),
    ],
)
def test_signature_help_follows_names(call, parameter):
    found = signature_help(*with_cursor(with_tools(call)))
    assert found.label[slice(*found.parameters[found.active])].startswith(parameter)
    assert "Default" in found.parameter_pages[1].text(False)


def test_definition_goes_to_the_tool_in_its_file(project):
    text = json.dumps(TOOLS, indent=2)
    made = project({"a.prompt": "---\nfunctions: t.json\n---\n##ti‸mer(1)", "t.json": text})
    [(path, (start, end))] = definitions(*made.at_cursor)
    assert path.name == "t.json" and text.split("\n")[start.line][start.column : end.column] == "timer"
    assert [each.target for each in links(made.analysis)] == [path]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('##weather.get("a",un‸its="celsius")', '##weather.get("a",unit="celsius")'),
        ('##weather.get("a",unit="cel‸cius")', '##weather.get("a",unit="celsius")'),
        ('##weather.get("a",when={"day":1,"la‸t":true})', '##weather.get("a",when={"day":1,"late":true})'),
        ('##weather.get("a",when=‸{})', '##weather.get("a",when={"day":1})'),
        ("##timer(‸)", "##timer(minutes=1)"),
        ('##timer("‸5")', "##timer(5)"),
        ('##weather.g‸te("a")', '##weather.get("a")'),
    ],
)
def test_the_first_mend(before, after):
    analysis, span = with_selection(with_tools(before))
    fix = next(iter(quick_fixes(analysis, span)))
    assert apply_edits(with_tools(before.replace(MARK, "")), fix.edits()) == with_tools(after)


def test_every_feature_works_while_a_call_is_typed():
    call = '##weather.get({{c}}, when={"day": <1|$$add(1,2)>}, "max-results"=null, tags=[\'sea\'])'
    for cut in range(len(call) + 1):
        for rest in "", call[cut:]:
            run_every_feature(*with_selection(with_tools(call[:cut] + MARK + rest, "vars: {c: Oslo}")))


def mended(marked):
    fix = next(iter(quick_fixes(*with_selection(marked))))
    return apply_edits(marked.replace(MARK, ""), fix.edits())


def test_a_call_that_runs_is_offered_only_what_has_a_value():
    assert set(offered(with_shop("##pay(‸"), "sigil", "placeholder")) == {"$$", "##"}
    assert {"@int", "@@", "&&"} <= set(offered(with_shop("@@pay(‸"), "sigil", "placeholder"))


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ('##draw({"kind":"rect","w":1,"fi‸ll":true})', "Default: `false`"),
        ('##draw({"kind":"circle","r":1,"fi‸ll":true})', "Default: `true`"),
        ('##stamp(kind="rect",w=1,fi‸ll=true)', "Default: `false`"),
        ('##draw({"ki‸nd":"rect","w":1})', '"circle" | "rect"'),
    ],
)
def test_hover_goes_by_the_discriminator(call, expected):
    assert expected in hover(*with_cursor(with_shop(call))).page.text(True)


def test_a_discriminator_is_mended_to_the_nearest_value():
    assert mended(with_shop('##draw({"kind":"rec‸tt","w":1})')) == with_shop('##draw({"kind":"rect","w":1})')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"##search(‸)"', "\"##search(query='text')\""),
        ('["##slack.post(a‸l)"]', "[\"##slack.post('all')\"]"),
        ('"##slack.post(Bo‸bs)"', r'''"##slack.post(\"Bob's\")"'''),
        ("'##slack.post(Bo‸bs)'", """'##slack.post("Bob''s")'"""),
    ],
)
def test_a_mend_keeps_the_quotes_of_an_answer_whole(before, after):
    source = mended(with_shop("Go", f"expect: call\nanswer: {before}"))
    assert source == with_shop("Go", f"expect: call\nanswer: {after}") and promptls.check(source) == []


@pytest.mark.parametrize(
    "functions",
    ["\n  - name: a.b", ' [{type: function, function: {name: "a.b"}}]', " [{tools: [{name: a.b}]}]"],
)
def test_a_listed_tool_has_a_definition_and_is_renamed(functions):
    marked = f"---\nfunctions:{functions}\n---\n##a‸.b()"
    analysis, position = with_cursor(marked)
    [(path, span)] = definitions(analysis, position)
    assert path is None and analysis.source.slice(span) == "a.b"
    source = marked.replace(MARK, "")
    edits = rename(analysis, name_at(analysis, position).name, "c.d")
    assert apply_edits(source, edits) == source.replace("a.b", "c.d")


def test_a_tool_from_a_file_is_renamed_there(project):
    made = project({"a.prompt": "---\nfunctions: t.json\n---\n##ti‸mer(1)", "t.json": json.dumps(TOOLS)})
    name = name_at(*made.at_cursor).name
    with pytest.raises(Unwritable, match=r"from t\.json"):
        check_renameable(name, made.analysis.settings)
    with pytest.raises(Unwritable, match=r"from t\.json"):
        rename(made.analysis, name, "clock")
