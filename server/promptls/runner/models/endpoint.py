"""A model behind an OpenAI-compatible endpoint.

The tries are ours, since the official client would send again what timed out or found no credit.
"""

import copy
import json
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from promptls.extras import needing_extra
from promptls.language.config.sampling import SAMPLING_KEYS, is_extra
from promptls.language.protocols.openai import (
    error_in,
    failure_in,
    renamable,
    reply_in,
    request_body,
)
from promptls.language.reply import Reply, brief
from promptls.language.requests import Request
from promptls.runner.models.entries import heading_of
from promptls.runner.models.model import RunError
from promptls.runner.models.obeying import as_stored
from promptls.runner.models.own_headers import only_own_headers, secrets_in
from promptls.runner.models.retrying import LONGEST_WAIT_SECONDS, PassingFault, asked_wait, may_pass

OPENAI_URL = "https://api.openai.com/v1"
_NO_CREDIT = "Check the account's credit"
_ENDS_THE_RUN = {
    401: "Check the key, in OPENAI_API_KEY or the user settings",
    402: _NO_CREDIT,
    403: "Check the key and its rights",
    404: "Check the model's name, and the URL, which most often ends in /v1",
}
_ENDS_THE_RUN_ON_ITS_OWN_SERVER = {
    **_ENDS_THE_RUN,
    401: "Check `api_key_env` under {heading} in the user settings, and the key that it names",
    404: "Check `name`, `protocol` and `base_url` under {heading} in the user settings",
}
_SHORTEST_REAL_KEY = 8  # a shorter one, such as `none`, may be a word of a reply
_CONNECT_SECONDS = 15
FORMAT = "response_format"


class EndpointOptions(NamedTuple):
    url: str
    key: str | None
    concurrency: int
    timeout: float
    retries: int
    extra_body: Mapping[str, Any]
    sent_name: str | None = None  # the model's, if the user knows it by another
    own_headers: Mapping[str, str] | None = None  # None unless the server is this model's own


class Endpoint:
    """It speaks OpenAI's chat completions. Another protocol overrides the spelling."""

    batch_size = 1
    package = "openai"  # its client, and the extra that has it
    _can_rename = True
    _library: ModuleType
    _post: Callable[[Mapping[str, Any]], Any]

    def __init__(self, name: str, connection: EndpointOptions) -> None:
        url, key = connection.url, connection.key
        try:
            parts = urlsplit(url)
            is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url or not url.isprintable():
            raise RunError("the base URL must look like http://localhost:8000/v1")
        if key and not (key.isascii() and key.isprintable()):
            raise RunError("the key holds a character that is not printable ASCII")
        self.name, self.concurrency = name, connection.concurrency
        self.sent_name = connection.sent_name or name
        self._connection, self._parts = connection, parts
        self.ignored_settings: Collection[str] = ()
        self._droppable = [each for each in SAMPLING_KEYS if is_extra(each)]
        self.place = parts.netloc.rpartition("@")[2]
        self._takes_newer_names = False  # until it refuses an older one, which is what the file ships
        query_keys = [value for name, value in parse_qsl(parts.query) if re.search("(?i)key|token|sig", name)]
        headers = connection.own_headers or {}
        self._secrets = [each for each in (key, parts.password, *query_keys, *secrets_in(headers)) if each]
        self._header_values = [value for value in headers.values() if value]

    @property
    def identity(self) -> str:
        parts, extra = self._parts, self._connection.extra_body
        place = parts.scheme, self.place, parts.path.rstrip("/"), parts.query
        # Two entries may send one name, and differ only in their headers.
        names = dict.fromkeys([self.name, self.sent_name])
        return json.dumps([*place, *names, *([extra] if extra else [])], sort_keys=True)

    @property
    def url(self) -> str:
        """Without the credentials and the query, which may hold a key."""
        return f"{self._parts.scheme}://{self.place}{self._parts.path}"

    def as_judge(self) -> "Endpoint":
        """Reasoning models refuse a judge's temperature, and some servers the format of its verdict."""
        judge = copy.copy(self)
        judge._droppable = ["temperature", FORMAT]
        judge._connection = self._connection._replace(extra_body={})
        return judge

    def check(self, request: Request) -> None:
        """Only the server knows what it takes."""

    def body_of(self, request: Request) -> dict[str, Any]:
        """What is posted, apart from `--extra-body`."""
        return self._encoded(request.without(self._left_out(request)), self._renamed(request))

    def load(self) -> None:
        with needing_extra(self.package, "An endpoint"):
            import openai
        key, own_headers = self._connection.key, self._connection.own_headers
        options = self._client_options(openai)
        query, headers = options["default_query"], {}
        make_client: Callable[..., openai.OpenAI] = openai.OpenAI
        # An Azure deployment takes its key in another header, unless it is an Entra token, which has dots.
        is_deployment = "/openai/deployments/" in self._parts.path and "api-version" in query
        has_azure_key = is_deployment and "." not in (key or "")
        if own_headers is not None:
            key_header = {"api-key": f"{key}"} if has_azure_key else {"Authorization": f"Bearer {key}"}
            headers = only_own_headers(openai, key_header if key else {}, own_headers)
        elif has_azure_key:
            make_client = partial(openai.AzureOpenAI, api_version=query["api-version"])
        # The client insists on a key, though many servers want none.
        create = make_client(api_key=key or "none", **options).chat.completions.with_raw_response.create
        self._library = openai
        self._post = lambda body: create(
            model=self.sent_name, messages=[], extra_body=body, extra_headers=headers
        )

    def _client_options(self, library: ModuleType) -> dict[str, Any]:
        timeout = self._connection.timeout
        return {
            "base_url": self._parts._replace(query="", fragment="").geturl(),
            "default_query": dict(parse_qsl(self._parts.query, keep_blank_values=True)),
            "timeout": library.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            "max_retries": 0,
        }

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        for index, request in enumerate(requests):
            has_optional_format = FORMAT in self._droppable and FORMAT not in self.ignored_settings
            reply = self._with_tries(request)
            if has_optional_format and _may_be_of_the_format(reply):
                reply = self._without_the_format(request, is_refused=reply.status == "error")
            reply = as_stored(self._without_secrets(reply), request)
            if request.guidance and reply.status != "error" and not self._sends_guidance(request):
                reply = reply._replace(ignored_guidance=True)
            yield index, reply._replace(sent_model="" if self.sent_name == self.name else self.sent_name)

    def _left_out(self, request: Request) -> tuple[str, ...]:
        return tuple(name for name in request.config if name in self.ignored_settings)

    def _renamed(self, request: Request) -> dict[str, str]:
        return renamable(request.config) if self._takes_newer_names else {}

    def _encoded(self, request: Request, renamed: Mapping[str, str]) -> dict[str, Any]:
        return request_body(request, self.sent_name, renamed)

    def _sends_guidance(self, request: Request) -> bool:
        return True

    def _reply_in(self, answer: Mapping[str, Any]) -> Reply:
        return reply_in(answer)

    def _failure_in(self, body: object, status_code: int) -> Reply:
        return failure_in(body, status_code)

    def _without_the_format(self, request: Request, is_refused: bool) -> Reply:
        reply = self._with_tries(request.without([FORMAT]))
        if is_refused and reply.status == "ok":
            self.ignored_settings = {*self.ignored_settings, FORMAT}
        return reply._replace(left_out=(*reply.left_out, FORMAT))

    def _with_tries(self, request: Request) -> Reply:
        tries = 0
        while True:
            try:
                return self._send(request)
            except PassingFault as fault:
                tries += 1
                if tries > self._connection.retries and fault.ends_the_run:
                    raise self._stop(str(fault)) from None
                if tries > self._connection.retries:
                    return Reply("error", "", str(fault))
                time.sleep(fault.pause(tries))

    def _send(self, request: Request) -> Reply:
        """Raises PassingFault."""
        left_out, renamed = self._left_out(request), self._renamed(request)
        body = self._encoded(request.without(left_out), renamed)
        started = time.monotonic()
        try:
            response = self._post({**body, **self._connection.extra_body})
        except self._library.APIStatusError as error:
            is_complaint = (
                error.status_code in (400, 422)
                and self._failure_in(error.body, error.status_code).status == "error"
            )
            if is_complaint and self._learns_from(_complaint_in(error.body), body):
                return self._send(request)
            return self._refusal(error.body, error.status_code, error.response.headers)
        except self._library.APIError as error:
            cause = error.__cause__ or error
            if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
                raise PassingFault(f"cannot connect to {self.place}: {cause}", ends_the_run=True) from None
            # The server may still be at work, and will charge.
            if isinstance(error, self._library.APITimeoutError):
                return Reply("error", "", f"no response within {self._connection.timeout:g} s; see --timeout")
            raise PassingFault(f"the connection broke: {cause}") from None
        try:
            answer = json.loads(response.http_response.content)
            # A gateway that has sent 200 already puts the status into the body.
            code = error_in(answer).get("code") if isinstance(answer, dict) and "error" in answer else None
            if isinstance(code, int) or code == "insufficient_quota":
                return self._refusal(answer, code if isinstance(code, int) else 429, {})
            reply = self._reply_in(answer)
        except (ValueError, RecursionError) as error:
            is_no_json = isinstance(error, json.JSONDecodeError)
            raise PassingFault("the response is not JSON" if is_no_json else str(error)) from None
        # Any other field may hold a secret.
        extra = {
            name: value if name in SAMPLING_KEYS else None
            for name, value in self._connection.extra_body.items()
        }
        latency = round(time.monotonic() - started, 3)
        return reply._replace(latency=latency, left_out=left_out, renamed=renamed, extra_body=extra)

    def _learns_from(self, complaint: str, body: Mapping[str, Any]) -> bool:
        """Whether it names a setting that later requests can leave out, or spell another way."""
        if refused := [name for name in self._droppable if name in body and name in complaint]:
            self.ignored_settings = {*self.ignored_settings, *refused}
            return True
        is_renamed = re.search(r"max_completion_tokens|(?i:unsupported|not supported|unknown)", complaint)
        if self._can_rename and "max_tokens" in body and "max_tokens" in complaint and is_renamed:
            self._takes_newer_names = True
            return True
        return False

    def _refusal(self, body: object, status_code: int, headers: Mapping[str, str]) -> Reply:
        """Raises PassingFault or RunError, unless the fault is this request's own."""
        reply, error = self._failure_in(body, status_code), error_in(body)
        if reply.status != "error":
            return reply
        has_no_credit = "insufficient_quota" in (error.get("code"), error.get("type"))
        has_no_credit |= "credit balance is too low" in reply.detail  # Anthropic's, with a 400
        endings = _ENDS_THE_RUN if self._connection.own_headers is None else _ENDS_THE_RUN_ON_ITS_OWN_SERVER
        if advice := _NO_CREDIT if has_no_credit else endings.get(status_code):
            advice = advice.format(heading=heading_of(self.name))
            raise self._stop(f"{self.place} answered {reply.detail.rstrip('.')}", f". {advice}")
        if not may_pass(status_code):
            return reply
        wait = asked_wait(headers)
        if wait and wait > LONGEST_WAIT_SECONDS:
            raise self._stop(f"{self.place} answered {reply.detail}", f", and Retry-After: {wait:.0f}")
        raise PassingFault(reply.detail, wait)

    def _stop(self, reason: str, advice: str = "") -> RunError:
        return RunError(self._without_secrets(Reply("error", "", reason)).detail + advice)

    def _without_secrets(self, reply: Reply) -> Reply:
        """A server may quote the request's headers."""

        def hidden(text: str, is_detail: bool = False) -> str:
            for secret in self._secrets:
                if len(secret) >= _SHORTEST_REAL_KEY:
                    text = text.replace(secret, "[key]")
                elif is_detail:
                    text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
            for value in self._header_values if is_detail else ():
                # A value such as `400` must leave the status readable.
                text = re.sub(rf"(?<!\w)(?<!^HTTP ){re.escape(value)}(?!\w)", "[header]", text)
            return text

        return reply._replace(
            text=hidden(reply.text),
            detail=brief(hidden(reply.detail, is_detail=True)),
            served_model=hidden(reply.served_model),
            tool_calls=tuple(each._replace(arguments=hidden(each.arguments)) for each in reply.tool_calls),
        )


def _complaint_in(error: object) -> str:
    """Less the request itself, which some servers quote."""
    if isinstance(error, dict):
        return _complaint_in([each for key, each in error.items() if key not in ("input", "body", "request")])
    return " ".join(map(_complaint_in, error)) if isinstance(error, list) else str(error)


def _may_be_of_the_format(failure: Reply) -> bool:
    """A server that refuses a `response_format` does not always name it."""
    return failure.status != "refused" and bool(re.match(r"HTTP (?:400|415|422|500|501):", failure.detail))
