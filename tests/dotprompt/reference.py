"""Talks to npm's dotprompt, and puts its messages into our form."""

import json


class Reference:
    def __init__(self, process):
        self._process = process

    def render(self, source, values, partials=None):
        """All that it gives. A `history` among the values is passed as the earlier messages."""
        inputs = {name: value for name, value in values.items() if name != "history"}
        history = [
            {"role": message["role"].replace("assistant", "model"), "content": [{"text": message["content"]}]}
            for message in values.get("history", [])
        ]
        request = {"source": source, "partials": partials, "input": inputs, "messages": history}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        assert "error" not in answer, f"{answer['error']}\n{source}"
        return answer

    def messages(self, source, values, partials=None):
        rendered = self.render(source, values, partials)["messages"]
        return trimmed(
            {"role": message["role"].replace("model", "assistant"), "content": _content(message["content"])}
            for message in rendered
        )


def trimmed(messages):
    """Without empty messages, and without whitespace at the edges of the others."""
    stripped = (
        {**message, "content": message["content"].strip()} if isinstance(message["content"], str) else message
        for message in messages
    )
    return [message for message in stripped if message["content"]]


def _content(parts):
    content, text = [], ""
    for part in parts:
        text += part.get("text", "")
        if "media" in part:
            content += [*_text_parts(text), {"type": "image_url", "image_url": {"url": part["media"]["url"]}}]
            text = ""
    return [*content, *_text_parts(text)] if content else text


def _text_parts(text):
    return [{"type": "text", "text": text.strip()}] if text.strip() else []
