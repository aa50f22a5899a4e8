"""Files and configs as people really save them."""

import pytest

import promptls


@pytest.mark.parametrize(
    "header",
    [
        "---\nvars:\n\u00a0\u00a0x: [1, 2]\n---",
        "---\nvars:\n\u3000x: [1, 2]\n---",
        "---\nvars:\u00a0{x: [1, 2]}\n---",
        "---\nsplit：lines\n---",
        "%% a note\n---\nvars:\n  x: [1, 2]\n---",
    ],
)
def test_front_matter_that_is_not_read_says_so(header):
    assert any(each.code == "front-matter" for each in promptls.check(f"{header}\n{{{{x}}}}"))


@pytest.mark.parametrize("name", ["नाम", "ชื่อ", "имя", "名前", "cafe\u0301"])
def test_names_in_other_scripts(name):
    assert promptls.expand(f"---\nvars:\n  {name}: [{{{name}: a}}]\n---\n{{{{{name}.{name}}}}}") == ["a"]


def test_utf_16_without_a_mark_is_refused(cli, write):
    write("a.prompt", "<a|b>".encode("utf-16-le"))
    assert cli("expand a.prompt") == (2, "", "a.prompt:1:1: error: not UTF-8 text; save the file as UTF-8\n")


def test_configs(cli, write):
    write("a.prompt", "{{x}}")
    write("pyproject.toml", b"# caf\xe9\n[project]")
    assert cli("expand a.prompt") == (0, "{{x}}\n", "")
    write("promptls.toml", "\ufeff[tool.promptls.vars]\r\nx = 1")
    assert "belongs in pyproject.toml" in cli("expand a.prompt")[2]
    write("promptls.toml", "\ufeff[vars]\r\nx = 1")
    assert cli("expand a.prompt") == (0, "1\n", "")


@pytest.mark.parametrize("flags", ["", "--sample 1"])
def test_a_variant_cannot_grow_without_bound(cli, write, flags):
    write("a.prompt", "---\nvars:\n  x: " + "a" * 100_000 + "\n---\n" + "{{x}} " * 1000)
    code, output, errors = cli(f"expand a.prompt {flags}")
    assert (code, output) == (1, "") and "limit of 32,000,000 characters" in errors
