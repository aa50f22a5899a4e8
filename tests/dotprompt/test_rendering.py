"""With the matrix off, a template gives the messages that npm's dotprompt gives."""

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

import promptls
from tests.dotprompt.reference import trimmed
from tests.dotprompt.templates import INPUT, MATRIX_OFF, Writer
from tests.language.template.test_whitespace import WHITESPACE


@settings(max_examples=100, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_load_gives_the_references_messages(reference, tmp_path_factory, random):
    writer = Writer(random)
    source = f"---\n{MATRIX_OFF}{INPUT}---\n{writer.template()}"
    values = writer.values()
    note(f"{source}\n{writer.partials}\n{values}")
    prompt = promptls.load(writer.save(tmp_path_factory.mktemp("case"), source, values))
    assert trimmed(prompt.messages(**values)) == reference.messages(source, values, writer.partials)


@settings(max_examples=30, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_a_row_of_cases_gives_the_messages_that_load_gives(tmp_path_factory, random):
    writer = Writer(random)
    writer.history = lambda: writer.tag("messages history")
    source = f"---\n{MATRIX_OFF}{INPUT}cases: cases.jsonl\n---\n{writer.template()}"
    values = writer.values()
    note(f"{source}\n{writer.partials}\n{values}")
    prompt = promptls.load(writer.save(tmp_path_factory.mktemp("case"), source, values))
    assert [variant.messages for variant in prompt.variants()] == [prompt.messages(**values)]


@pytest.mark.parametrize(("body", "text"), WHITESPACE)
def test_the_cases_of_whitespace_are_the_references(reference, body, text):
    [message] = reference.messages(body, {"yes": True, "no": False})
    assert message["content"] == text
