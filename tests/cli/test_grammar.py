import pytest

from promptls.guide import call_grammar, expect_grammar


def test_the_built_in_functions_and_a_reply_type(cli):
    assert cli("grammar") == (0, call_grammar(), "")
    assert cli("grammar --expect list[int]") == (0, expect_grammar("list[int]"), "")


def test_the_functions_of_a_file(cli, write):
    write("a.prompt", '---\nfunctions: {now: "() -> integer"}\n---\n##now()')
    expected = call_grammar({"now": "() -> integer"}, built_ins=False, sigils=["##"], depth=1)
    assert cli("grammar a.prompt --declared-only --sigil ## --depth 1") == (0, expected, "")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--depth 0", "from 1 to 20"),
        ("--declared-only", "no function is declared"),
        ("--expect int --depth 2", "no other argument"),
        ("absent.prompt", "absent.prompt"),
    ],
)
def test_refusals(cli, arguments, reason):
    code, output, errors = cli(f"grammar {arguments}")
    assert (code, output) == (2, "")
    assert reason in errors
