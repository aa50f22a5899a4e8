import pytest

from promptls.analysis.file import Analysis
from promptls.ide.bound import bound_at
from promptls.syntax.text import Position
from tests.cursors import with_cursor

HEAD = "---\ninput:\n  schema:\n    flag: boolean\n    docs(array): {title: string}\n---\n"


@pytest.mark.parametrize(
    ("body", "openers"),
    [
        ("‸{{#each docs}}{{title}}{{/each}}", []),
        ("{{#each do‸cs}}{{title}}{{/each}}", []),
        ("{{#each docs}}‸{{title}}{{/each}}", ["each"]),
        ("{{#each docs}}{{title}}{{/each}}‸", []),
        ("{{#if flag}}\n{{#each docs}}\n\nplain‸\n{{/each}}{{/if}}", ["if", "each"]),
        ("{{#each docs}}\n{{else if fl‸ag}}\n{{/each}}", []),
    ],
)
def test_the_scope_at_the_cursor(body, openers):
    assert [frame.opener for frame in bound_at(*with_cursor(HEAD + body)).scope] == openers


def test_the_node_is_bound_before_a_long_file_is_settled():
    filler = "{{#if title}}x{{else}}y{{/if}}\n{{!-- {{/each}} --}}\n%% {{/each}}\n" * 400
    text = f"{HEAD}{{{{#if flag}}}}\n===\n{{{{#each docs}}}}\n{filler}{{{{title}}}}\n{{{{/each}}}}"
    position = Position(text.count("\n") - 1, 3)
    lazy = Analysis(text, lazily=True)
    lazy.look_ahead(position.line)
    found = bound_at(lazy, position)
    assert not lazy.is_settled
    assert found.node.source == ("docs", None, "title")
    assert found.scope == bound_at(Analysis(text), position).scope
