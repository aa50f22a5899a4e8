"""What a local model is shown, by what its chat template can do."""

import pytest

from promptls.language.messages import Message
from promptls.language.requests import Request
from promptls.runner.models.local_chat import prompt_text
from promptls.runner.models.local_template import ChatTemplate, TemplateRefusal
from tests.models.tiny import tiny_model, tiny_tokenizer

HI = [Message("user", "Hi")]
TOOLS = [
    {"type": "function", "function": {"name": "find", "parameters": {"type": "object", "properties": {}}}}
]
OUR_WAY = "To call a tool, write ##"
MISTRAL = "[TOOL_CALLS]{{ call.name }}[ARGS]{{ call.arguments | tojson }}"
QWEN = (
    "<function={{ call.name }}>{% for key, value in call.arguments.items() %}<parameter={{ key }}>"
    "{{ value if value is string else value | tojson }}</parameter>{% endfor %}</function>"
)
REFUSES_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('No system') }}{% endif %}"
DROPS_SYSTEM = "{% set messages = messages | rejectattr('role', 'eq', 'system') | list %}"


def source(start="", tool="{{ tool | tojson }}", call="", opening="", lead_in=""):
    return (
        start + "{% for tool in tools or [] %}{% set tool = tool.function %}" + tool + "{% endfor %}"
        "{% for message in messages %}({{ message.role }})"
        "{% if message.role == 'assistant' %}" + lead_in + "{% endif %}{{ message.content }}"
        "{% for call in message.tool_calls or [] %}{% set call = call.function %}" + call + "{% endfor %}"
        "<|end|>{% endfor %}{% if add_generation_prompt %}(assistant)" + opening + "{% endif %}"
    )


def template(**parts):
    return ChatTemplate(tiny_tokenizer(source(**parts), ["[TOOL_CALLS]", "[ARGS]", "<|call|>"]))


@pytest.mark.parametrize(
    ("call", "is_native"),
    [
        (MISTRAL, True),
        (QWEN, True),
        ("<|call|>{{ call | tojson }}", True),
        ("to={{ call.name }}<|call|>{{ call.arguments | tojson }}", False),
        ("{{ call.name }}()", False),
        ("{{ 1 + call.name }}", False),
        ("", False),
    ],
)
def test_a_call_that_cannot_be_read_is_asked_for_our_way(call, is_native):
    text = prompt_text(template(call=call), HI, TOOLS, is_guided=False)
    assert '"find"' in text and (OUR_WAY not in text) == is_native


def test_a_reply_keeps_the_special_tokens_of_a_call():
    assert template().reply_text("[TOOL_CALLS]find[ARGS]{}<|call|>") == "[TOOL_CALLS]find[ARGS]{}"


def test_a_description_is_added_only_where_one_is_needed():
    needy = template(call=QWEN, tool="{{ tool.name + ': ' + tool.description }}")
    assert prompt_text(needy, HI, TOOLS, is_guided=False).startswith("find: (user)")
    assert "description" not in prompt_text(template(call=QWEN), HI, TOOLS, is_guided=False)


@pytest.mark.parametrize(
    ("start", "role"), [("", "system"), (REFUSES_SYSTEM, "user"), (DROPS_SYSTEM, "user")]
)
def test_our_listing_goes_where_the_template_shows_it(start, role):
    text = prompt_text(template(start=start), HI, TOOLS, is_guided=True)
    assert text.startswith(f"({role}){OUR_WAY}") and text.endswith("Hi<|end|>(assistant)")


def test_an_authors_system_message_is_not_moved():
    with pytest.raises(TemplateRefusal, match="No system"):
        prompt_text(template(start=REFUSES_SYSTEM), [Message("system", "Be brief"), *HI], [], is_guided=False)


@pytest.mark.parametrize(
    ("opening", "lead_in", "end"),
    [
        ("<think>\n", "<think>\n\n</think>\n\n", "<think>\n\n</think>\n\n"),
        ("<think>\n", "", "<think>\n</think>\n"),
        ("[THINK]", "", "[THINK][/THINK]"),
        ("", "<|channel|>final<|message|>", "<|channel|>final<|message|>"),
        ("<think></think>", "", "<think></think>"),
        ("", "<think></think>", ""),
        ("", " ", ""),
    ],
)
def test_a_guided_answer_starts_outside_the_reasoning(opening, lead_in, end):
    chat = template(opening=opening, lead_in=lead_in)
    assert prompt_text(chat, HI, [], is_guided=True) == f"(user)Hi<|end|>(assistant){end}"
    assert prompt_text(chat, HI, [], is_guided=False) == f"(user)Hi<|end|>(assistant){opening}"


def test_a_judge_needs_no_system_message_and_answers_outside_the_reasoning(tmp_path):
    judge = tiny_model(tmp_path, "llama", source(start=REFUSES_SYSTEM, opening="<think>")).as_judge()
    judge.load()
    tokens = judge._encoded(Request([Message("system", "Judge."), *HI], {}))
    assert judge._tokenizer.decode(tokens) == "(user)Judge.\n\nHi<|end|>(assistant)<think></think>"
