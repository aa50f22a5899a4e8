"""`{{> name}}`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptls
from promptls.language.fragments import MAX_INCLUDE_DEPTH
from tests.projects import Project


def with_fragments(body, header="", **fragments):
    names = ", ".join(f"{name}: _{name}.prompt" for name in fragments)
    files = {f"_{name}.prompt": text for name, text in fragments.items()}
    return {"a.prompt": f"---\ninclude: {{{names}}}\n{header}---\n{body}", **files}


MATRICES = st.recursive(
    st.sampled_from(["one", "two {{v}}", "($$add(1,<2|3>))", '{{role "system"}}s']),
    lambda inner: st.tuples(inner, inner).flatmap(
        lambda pair: st.sampled_from(["<{}|{}>", "{}[ {}]", "{}\n{}"]).map(lambda form: form.format(*pair))
    ),
    max_leaves=3,
)


@given(MATRICES, MATRICES, st.sampled_from(["@ and @", "<@|no>[ @]", "{{v}}@"]))
def test_a_fragment_gives_what_its_text_would(tmp_path_factory, outer, inner, body):
    header = "vars: {v: [x, y]}\n"
    files = with_fragments(body.replace("@", "{{> f}}"), header, f=f"\n{outer} {{{{> g}}}}\n\n", g=inner)
    analysis = Project(tmp_path_factory.mktemp("fragments"), files).analysis
    included, written = (
        analysis.variants(),
        promptls.variants(f"---\n{header}---\n" + body.replace("@", f"{outer} {inner}")),
    )
    assert included.count == written.count == analysis.counts(next(analysis.document.prompts())).variants
    for ours, theirs in zip(included.sample(8, seed=0), written.sample(8, seed=0), strict=True):
        assert (ours.text, ours.messages, ours.tokens(), ours.vars) == (
            theirs.text,
            theirs.messages,
            theirs.tokens(),
            theirs.vars,
        )
    assert included.count > 500 or list(included.texts()) == [each.text for each in written]


def test_choices_carry_the_fragments_path(project):
    variants = project(with_fragments("<a|b> {{> f}}{{> f}}", f="%% note\n<c|d>")).analysis.variants()
    assert [(each.path, each.line, each.text) for each in variants[1].choices] == [
        (None, 4, "a"),
        ("_f.prompt", 2, "c"),
        ("_f.prompt", 2, "d"),
    ]
    assert len({each.id for each in variants}) == len({each.wording for each in variants}) == 8


def test_a_wording_changes_with_the_fragments_that_it_takes(project):
    old, new = (
        [each.wording for each in project(with_fragments("Hi[ {{> f}}]", f=text)).analysis.variants()]
        for text in "xy"
    )
    assert old[0] != new[0] and old[1] == new[1]


def test_a_use_is_text_in_code_and_after_a_backslash(project):
    assert project(with_fragments("`{{> f}}` \\{{> f}} {{>f}}", f="x")).texts == ["`{{> f}}` {{> f}} x"]


def test_a_mistake_is_shown_in_the_fragment_and_once_at_its_use(project):
    analysis = project(with_fragments("{{> f}}\n===\nSound", f="{{> g}}", g="\n<a|b\n$$nope(1)")).analysis
    [at_use] = analysis.problems()
    assert at_use.message == "In _g.prompt, line 2: This choice has no closing `>` (and 1 more)"
    assert [(each.file.path.name, each.code) for each in analysis.problems_elsewhere()] == [
        ("_g.prompt", "unclosed-choice"),
        ("_g.prompt", "unknown-function"),
    ]
    assert [len(analysis.errors(span)) for span in analysis.document.prompts()] == [1, 0]


def test_a_late_failure_names_the_fragment(project):
    variants = project(with_fragments("\n {{> f}}", f="##division(1,0)")).analysis.variants()
    with pytest.raises(promptls.PromptError, match=r"line 5, column 2: In _f\.prompt, line 1"):
        variants[0].render()


def chain(length, text):
    return {f"f{n}": text.replace("@", f"{{{{> f{n + 1}}}}}") for n in range(length - 1)} | {
        f"f{length - 1}": "<a|b>"
    }


@pytest.mark.parametrize(
    ("fragments", "cause"),
    [
        ({"f0": "{{> f1}}", "f1": "{{> f2}}", "f2": "{{> f1}}"}, "_f1.prompt → _f2.prompt → _f1.prompt"),
        (chain(MAX_INCLUDE_DEPTH + 1, "@"), f"limit of {MAX_INCLUDE_DEPTH}"),
        (chain(20, "@@"), f"limit of {MAX_INCLUDE_DEPTH}"),
        (chain(10, "@" * 10), "limit of 32,000,000 characters"),
        (chain(10, "@" * 4), "limit of 200,000 pieces"),
        (chain(4, "<a|" * 80 + "@" + ">" * 80), "limit of 200 levels"),
        ({"f0": "a\n===\nb"}, "a second starts on line 3"),
        ({"f0": "---\nvars: {}\n---\nb"}, "it has front matter"),
    ],
)
def test_what_is_refused(project, fragments, cause):
    analysis = project(with_fragments("{{> f0}}", **fragments)).analysis
    [error] = analysis.errors()
    assert cause in error.message
    assert analysis.counts(next(analysis.document.prompts())).variants == 1


def test_the_deepest_chain_works(project):
    assert project(with_fragments("{{> f0}}", **chain(MAX_INCLUDE_DEPTH, "@"))).texts == ["a", "b"]


def test_a_variable_that_only_a_fragment_uses_is_used(project):
    made = project(with_fragments("{{> f}}", "vars: {x: 1}\ninputs: [y, z]\n", f="{{x}}{{y}}", g=""))
    assert [each[2] for each in made.problems] == ["`g` is never used", "`z` is never used"]


def test_an_undeclared_use_is_the_file_beside_the_prompt_or_else_text(project):
    made = project({"a.prompt": "{{> intro}} {{> other}} `{{> intro}}` \\{{> intro}}", "_intro.prompt": "Hi"})
    assert made.problems == []
    assert made.texts == ["Hi {{> other}} `{{> intro}}` {{> intro}}"]


def test_a_prompt_reads_only_the_projects_fragments_that_it_uses(project):
    config = '[include]\nf = "_f.prompt"\ng = "_g.prompt"\nh = "_h.prompt"\ngone = "_gone.prompt"\n'
    files = {"_f.prompt": "{{> g}}", "_g.prompt": "a", "_h.prompt": "b", "b.prompt": "{{> gone}}"}
    made = project({"promptls.toml": config, "a.prompt": "{{> f}}", **files})
    analysis = made.analysis
    assert list(analysis.variants().texts()) == ["a"]
    read = {file.path.name for file in analysis.surroundings.reader.dependencies.read_files}
    assert read == {"promptls.toml", "_f.prompt", "_g.prompt"}
    survey = made.analyses.survey
    assert survey.includers_of(made.folder / "_g.prompt") == [made.path]
    assert survey.includers_of(made.folder / "_h.prompt")  # unused, and still no prompt of its own
    [problem] = made.analyses.of(made.folder / "b.prompt").problems()
    assert problem.message == "Cannot use `_gone.prompt`, from promptls.toml: there is no such file"
