"""A model behind Anthropic's Messages protocol. Its tries and its secrets are those of any endpoint."""

import json
import re
from collections.abc import Mapping
from typing import Any

from promptls.extras import needing_extra
from promptls.language.protocols import anthropic as protocol
from promptls.language.reply import Reply
from promptls.language.requests import Request
from promptls.runner.models.endpoint import FORMAT, Endpoint, EndpointOptions
from promptls.runner.models.model import RunError
from promptls.runner.models.own_headers import only_own_headers

ANTHROPIC_URL = "https://api.anthropic.com"


class AnthropicEndpoint(Endpoint):
    """Only `[models.NAME]` leads here, so the server is always the model's own."""

    package = "anthropic"
    _can_rename = False

    def __init__(self, name: str, connection: EndpointOptions) -> None:
        super().__init__(name, connection)
        # The client adds this itself, and the URL of an OpenAI endpoint has it.
        self._parts = self._parts._replace(path=re.sub(r"/v1(/messages)?/?$", "", self._parts.path))
        self.ignored_settings = protocol.UNKNOWN_SETTINGS

    @property
    def identity(self) -> str:
        return json.dumps([self.package, super().identity])

    def check(self, request: Request) -> None:
        try:
            protocol.encoded_conversation(request.messages)
        except ValueError as reason:
            raise RunError(f"{self.name} cannot run this prompt. {reason}") from None

    def load(self) -> None:
        with needing_extra(self.package, "Anthropic's protocol"):
            import anthropic
        key = self._connection.key
        # Given a key, the client looks for no credentials of its own.
        client = anthropic.Anthropic(api_key=key or "none", **self._client_options(anthropic))
        headers = only_own_headers(
            anthropic, client.auth_headers if key else {}, self._connection.own_headers or {}
        )
        create = client.messages.with_raw_response.create
        self._library = anthropic
        self._post = lambda body: create(
            model=self.sent_name, max_tokens=1, messages=[], extra_body=body, extra_headers=headers
        )

    def _left_out(self, request: Request) -> tuple[str, ...]:
        left_out = super()._left_out(request)
        has_format = FORMAT in request.config and FORMAT not in left_out
        return (*left_out, FORMAT) if has_format and not protocol.output_schema(request) else left_out

    def _encoded(self, request: Request, renamed: Mapping[str, str]) -> dict[str, Any]:
        return protocol.request_body(request, self.sent_name)

    def _sends_guidance(self, request: Request) -> bool:
        return request.tools is not None or protocol.output_schema(request) is not None

    def _reply_in(self, answer: Mapping[str, Any]) -> Reply:
        return protocol.reply_in(answer)

    def _failure_in(self, body: object, status_code: int) -> Reply:
        return protocol.failure_in(body, status_code)
