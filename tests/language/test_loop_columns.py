"""A loop that is filled column by column gives what it would round by round."""

from collections import OrderedDict
from enum import IntEnum

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptls

HEADER = "---\ninput: {schema: {items: any, name: any}}\n---\n"
BODY = "{{@index}} {{@key}} {{a}}, {{b.c}} {{../name}}\n"
Level = IntEnum("Level", "LOW")
VALUES = st.sampled_from(
    [st.text("ab \n"), st.integers(), st.sampled_from(["a", 1, True, None, 2.0, Level.LOW])]
)


def item(values):
    inner = st.fixed_dictionaries({"c": values})
    return st.fixed_dictionaries({"a": values, "b": inner})


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    """A block in the second one's loop keeps it from being filled at once."""
    path, loaded = tmp_path_factory.mktemp("loops") / "a.prompt", []
    for dash in "-", "{{#if true}}-{{/if}}":
        path.write_text(HEADER + "{{#each items}}" + dash + BODY + "{{/each}}")
        loaded.append(promptls.load(path))
    return loaded


def outcome(prompt, **values):
    try:
        return prompt.messages(**values)
    except ValueError as error:
        return str(error)


@given(
    items=VALUES.flatmap(lambda values: st.lists(item(values), min_size=4, max_size=6)),
    odd=st.sampled_from([[], [{"a": "x"}], ["x"], [OrderedDict(a="x", b={"c": 1})]]),
    is_object=st.booleans(),
)
def test_both_ways_agree(prompts, items, odd, is_object):
    items = {f"k{number}": each for number, each in enumerate(items + odd)} if is_object else items + odd
    at_once, one_by_one = (outcome(prompt, items=items, name="N") for prompt in prompts)
    assert at_once == one_by_one


@pytest.mark.parametrize("count", [4, 1000, 1001])
def test_every_round_is_there(prompts, count):
    items = [{"a": f"a{number}", "b": {"c": -number}} for number in range(count)]
    [message] = prompts[0].messages(items=items, name="N")
    assert message["content"].splitlines() == [f"-{n} {n} a{n}, {-n} N" for n in range(count)]
