"""The whitespace that tags remove. tests/dotprompt holds the same cases to Handlebars."""

import promptls
from tests.test_cases import cases


@cases("whitespace", named_by="body")
def test_whitespace(case):
    assert promptls.expand("---\nvars: {yes: true, no: false}\n---\n" + case["body"]) == [case["text"]]


def test_a_tilde_on_a_role_takes_the_whitespace_on_its_side():
    assert promptls.expand('a {{~role "user"~}} b') == ['a{{~role "user"~}}b']
