"""Some servers report as their own failure what the model got wrong. Asking again would hide that."""

import re

from promptls.language.reply import Reply

_OUT_OF_TOKENS = re.compile(
    r"""could[ ]not[ ]finish[ ]the[ ]message[ ]because[ ]max_tokens  # OpenAI
  | max[ ]completion[ ]tokens[ ]reached[ ]before  # Groq""",
    re.IGNORECASE | re.VERBOSE,
)
_MALFORMED = re.compile(
    r"""malformed_function_call | unexpected_tool_call  # Gemini's finish reasons
  | error[ ]parsing[ ]tool[ ]call  # Ollama
  | tool_use_failed | json_validate_failed  # Groq's codes, and then its messages, which stored rows hold
  | failed[ ]to[ ](?:call[ ]a[ ]function|generate[ ]JSON|validate[ ]JSON)\.[ ]please[ ]adjust
  | tool[ ]call[ ]validation[ ]failed | tool[ ]choice[ ]is[ ]\w+,[ ]but[ ]model
  | HTTP[ ]400:[ ]failed[ ]to[ ]parse[ ]tool[ ]call[ ]arguments""",
    re.IGNORECASE | re.VERBOSE,
)


def blamed(reply: Reply, also_said: str = "") -> Reply:
    """An error that is the model's fault becomes a failed reply. `also_said` is the server's too."""
    if reply.status != "error":
        return reply
    said = f"{reply.detail} {also_said}"
    if _OUT_OF_TOKENS.search(said):
        return reply._replace(status="truncated")
    return reply._replace(status="malformed") if _MALFORMED.search(said) else reply
