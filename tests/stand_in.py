"""An OpenAI-compatible server on loopback that fails on demand. As a program, it prints its URL."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 60  # only ends a test that would hang


def completion(content, reason="stop", **message):
    choice = {"index": 0, "finish_reason": reason, "message": {"content": content, **message}}
    return {"object": "chat.completion", "model": "stand-in", "choices": [choice]}


def anthropic_message(*blocks, reason="end_turn", **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    about = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-x-20260101"}
    usage = {"input_tokens": 10, "output_tokens": 2}
    return {**about, "content": content, "stop_reason": reason, "usage": usage, **fields}


def by_wording(text):
    """Right only for a teacher, and silent for a sloth. Riddles spoil a hard sum."""
    if "sloth" in text:
        return "hang"
    is_spoiled = "riddles" in text and "hard" in text
    return completion("3 + 4 = 7" if "teacher" in text and not is_spoiled else "It is 8.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        about = {"key": self.headers["Authorization"], "path": self.path}
        about |= {"azure_key": self.headers["api-key"]} if "api-key" in self.headers else {}
        headers = {name.lower(): value for name, value in self.headers.items()}
        action = server.action_for(body | about, headers)
        if action == "hang":
            server.released.wait()
        elif action in ("broken", "cut"):
            self._send(200, b'{"choices": [{"mess', {"Content-Length": 500} if action == "broken" else {})
        elif isinstance(action, tuple):
            status, error, headers = action
            self._send(status, json.dumps({"error": error}).encode(), headers)
        else:
            self._send(200, json.dumps(action).encode(), {})

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Each request takes the next action of `script`, or else what `respond` gives for its text."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script, self.respond = [], [], by_wording
        self.headers = []  # of each request
        self.changed, self.released = threading.Condition(), threading.Event()

    @property
    def texts(self):
        return [each["messages"][0]["content"] for each in self.requests]

    def action_for(self, request, headers):
        with self.changed:
            self.requests.append({**request, "at": time.monotonic()})
            self.headers.append(headers)
            action = self.script.pop(0) if self.script else None
            self.changed.notify_all()
        return action or self.respond(request["messages"][0]["content"])

    def wait_for_requests(self, count):
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.requests) >= count, PATIENCE)


if __name__ == "__main__":
    print((server := StandIn()).url, flush=True)
    server.serve_forever()
