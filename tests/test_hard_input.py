"""Hard input gets a right result, or a refusal that names the limit. `make hard-input` times it."""

import pytest

import promptls
from tests.hard_inputs import CASES, FULL_SIZE, WAYS

SMALL = 3000


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"huge-arguments"}))
def test_every_way_through_the_product_copes(name):
    content = CASES[name](SMALL)
    for way in ("library", "check", "sample", "editor"):
        list(WAYS[way](content) or ())


def test_the_calls_of_a_line_share_its_limit():
    call = "$$sum([" + "1," * 35_000 + "1])"
    assert promptls.check(call) == []
    [refusal] = promptls.check(f"{call} {call}")
    assert (refusal.code, refusal.column) == ("limit-exceeded", len(call) + 2)


def test_a_line_is_refused_at_its_first_tag_too_many():
    line = "{{! a }}" * 20_000
    assert promptls.check(line) == []
    [refusal] = promptls.check(line + "{{#if a}}b{{/if}}")
    assert (refusal.code, refusal.column) == ("limit-exceeded", len(line) + 1)
    assert "20,000 tags" in refusal.message


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        *((f"nested-{each}", "200") for each in ("choices", "optionals", "calls", "lists", "yaml")),
        *((f"line-{each}", "120,000") for each in ("repeats", "list", "spaced-list", "open-list")),
        ("line-calls", "20,000"),
        ("yaml-aliases", "1,000,000"),
        ("yaml-merges", "1,000,000"),
        ("yaml-wide-merges", "1,000,000"),
    ],
)
def test_a_refusal_names_the_limit(name, limit):
    [refusal] = [each for each in promptls.check(CASES[name](FULL_SIZE)) if each.severity == "error"]
    assert refusal.code == "limit-exceeded"
    assert limit in refusal.message


@pytest.mark.parametrize(("name", "limit"), [("text", "32,000,000"), ("json", "32,000,000")])
def test_loops_that_would_make_gigabytes_name_the_limit(name, limit):
    with pytest.raises(promptls.PromptError, match=limit):
        promptls.expand(CASES[f"loops-of-{name}"](FULL_SIZE // 2))


@pytest.mark.parametrize(
    ("inside", "limit"),
    [
        ("$$add(1,1)", "20,000 calls"),
        ("{{media url=../url}}", "100 MiB"),
        ("{{messages ../chat}}", "32,000,000"),
    ],
)
def test_a_loop_cannot_repeat_what_is_costly_without_end(inside, limit, tmp_path):
    path = tmp_path / "a.prompt"
    header = "---\ninput: {schema: {items: any, url: string, chat: any}}\n---\n"
    path.write_text(header + "{{#each items}}" + inside + "{{/each}}")
    long = "A" * 10**6
    given = {"url": f"data:image/png;base64,{long}", "chat": [{"role": "user", "content": long}]}
    assert promptls.load(path).messages(items=[1, 2], **given)
    with pytest.raises(ValueError, match=limit):
        promptls.load(path).messages(items=[1] * 20_001, **given)


def test_huge_arguments_fail_only_by_a_bound():
    codes = {each.code for each in promptls.check(CASES["huge-arguments"](100_000))}
    assert "evaluation-failed" in codes
    assert codes <= {"evaluation-failed", "argument-type"}


@pytest.mark.parametrize("name", ["line-prose", "line-angles", "line-backslashes", "unclosed-backticks"])
def test_text_without_syntax_comes_out_whole(name):
    text = CASES[name](100_000)
    assert promptls.expand(text) == [text]


@pytest.mark.parametrize("name", ["variants-choices", "variants-calls", "variants-variables"])
def test_two_to_the_600_is_counted(name):
    assert promptls.variants(CASES[name](FULL_SIZE)).count == 2**600
