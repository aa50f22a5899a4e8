"""A model behind an OpenAI-compatible endpoint.

The tries are ours, since the official client would send again what timed out or found no credit.
"""

import copy
import json
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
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
from promptls.runner.models.model import RunError
from promptls.runner.models.retrying import LONGEST_WAIT_SECONDS, PassingFault, asked_wait, may_pass

OPENAI_URL = "https://api.openai.com/v1"
_NO_CREDIT = "Check the account's credit"
_ENDS_THE_RUN = {
    401: "Check the key, in OPENAI_API_KEY or the user settings",
    402: _NO_CREDIT,
    403: "Check the key and its rights",
    404: "Check the model's name, and the URL, which most often ends in /v1",
}
_SHORTEST_REAL_KEY = 8  # a shorter one, such as `none`, may be a word of a reply
_CONNECT_SECONDS = 15
_FORMAT = "response_format"


class Connection(NamedTuple):
    url: str
    key: str | None
    concurrency: int
    timeout: float
    retries: int
    extra_body: Mapping[str, Any]


def _complaint_in(error: object) -> str:
    """Less the request itself, which some servers quote."""
    if isinstance(error, dict):
        return _complaint_in([each for key, each in error.items() if key not in ("input", "body", "request")])
    return " ".join(map(_complaint_in, error)) if isinstance(error, list) else str(error)


def _may_be_of_the_format(failure: Reply) -> bool:
    """A server that refuses a `response_format` does not always name it."""
    return failure.status != "refused" and bool(re.match(r"HTTP (?:400|415|422|500|501):", failure.detail))


class Endpoint:
    batch_size = 1

    def __init__(self, name: str, connection: Connection) -> None:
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
        self.sent_name = name
        self._connection, self._parts = connection, parts
        self.ignored_settings: Collection[str] = ()
        self._droppable = [each for each in SAMPLING_KEYS if is_extra(each)]
        self.place = parts.netloc.rpartition("@")[2]
        self._takes_newer_names = False  # until it refuses an older one, which is what the file ships
        query_keys = [value for name, value in parse_qsl(parts.query) if re.search("(?i)key|token|sig", name)]
        self._secrets = [each for each in (key, parts.password, *query_keys) if each]

    @property
    def identity(self) -> str:
        parts, extra = self._parts, self._connection.extra_body
        place = parts.scheme, self.place, parts.path.rstrip("/"), parts.query
        return json.dumps([*place, self.name, *([extra] if extra else [])], sort_keys=True)

    @property
    def url(self) -> str:
        """Without the credentials and the query, which may hold a key."""
        return f"{self._parts.scheme}://{self.place}{self._parts.path}"

    def as_judge(self) -> "Endpoint":
        """Reasoning models refuse a judge's temperature, and some servers the format of its verdict."""
        judge = copy.copy(self)
        judge._droppable = ["temperature", _FORMAT]
        judge._connection = self._connection._replace(extra_body={})
        return judge

    def check(self, request: Request) -> None:
        """Only the server knows what it takes."""

    def load(self) -> None:
        with needing_extra("openai", "An endpoint"):
            import openai
        timeout, query = self._connection.timeout, dict(parse_qsl(self._parts.query, keep_blank_values=True))
        make_client: Callable[..., openai.OpenAI] = openai.OpenAI
        # An Azure deployment takes its key in another header, unless it is an Entra token, which has dots.
        is_deployment = "/openai/deployments/" in self._parts.path and "api-version" in query
        if is_deployment and "." not in (self._connection.key or ""):
            make_client = partial(openai.AzureOpenAI, api_version=query["api-version"])
        self._client = make_client(
            base_url=self._parts._replace(query="", fragment="").geturl(),
            default_query=query,
            # The client insists on a key, though many servers want none.
            api_key=self._connection.key or "none",
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=0,
        )

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        for index, request in enumerate(requests):
            has_optional_format = _FORMAT in self._droppable and _FORMAT not in self.ignored_settings
            reply = self._with_tries(request)
            if has_optional_format and _may_be_of_the_format(reply):
                reply = self._without_the_format(request, is_refused=reply.status == "error")
            yield index, self._without_secrets(reply).unwrapped(request.guidance)

    def _without_the_format(self, request: Request, is_refused: bool) -> Reply:
        reply = self._with_tries(request.without([_FORMAT]))
        if is_refused and reply.status == "ok":
            self.ignored_settings = {*self.ignored_settings, _FORMAT}
        return reply._replace(left_out=(*reply.left_out, _FORMAT))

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
        import openai

        left_out = tuple(name for name in request.config if name in self.ignored_settings)
        renamed = renamable(request.config) if self._takes_newer_names else {}
        body = request_body(request.without(left_out), self.name, renamed)
        started = time.monotonic()
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self.name, messages=[], extra_body={**body, **self._connection.extra_body}
            )
        except openai.APIStatusError as error:
            is_complaint = (
                error.status_code in (400, 422)
                and failure_in(error.body, error.status_code).status == "error"
            )
            if is_complaint and self._learns_from(_complaint_in(error.body), body):
                return self._send(request)
            return self._refusal(error.body, error.status_code, error.response.headers)
        except openai.APIError as error:
            cause = error.__cause__ or error
            if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
                raise PassingFault(f"cannot connect to {self.place}: {cause}", ends_the_run=True) from None
            if isinstance(error, openai.APITimeoutError):  # the server may still be at work, and will charge
                return Reply("error", "", f"no response within {self._connection.timeout:g} s; see --timeout")
            raise PassingFault(f"the connection broke: {cause}") from None
        try:
            answer = json.loads(response.content)
            # A gateway that has sent 200 already puts the status into the body.
            code = error_in(answer).get("code") if isinstance(answer, dict) and "error" in answer else None
            if isinstance(code, int) or code == "insufficient_quota":
                return self._refusal(answer, code if isinstance(code, int) else 429, {})
            reply = reply_in(answer)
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
        if "max_tokens" in body and "max_tokens" in complaint and is_renamed:
            self._takes_newer_names = True
            return True
        return False

    def _refusal(self, body: object, status_code: int, headers: Mapping[str, str]) -> Reply:
        """Raises PassingFault or RunError, unless the fault is this request's own."""
        reply, error = failure_in(body, status_code), error_in(body)
        if reply.status != "error":
            return reply
        has_no_credit = "insufficient_quota" in (error.get("code"), error.get("type"))
        if advice := _NO_CREDIT if has_no_credit else _ENDS_THE_RUN.get(status_code):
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
            return text

        return reply._replace(
            text=hidden(reply.text),
            detail=brief(hidden(reply.detail, is_detail=True)),
            served_model=hidden(reply.served_model),
            tool_calls=tuple(each._replace(arguments=hidden(each.arguments)) for each in reply.tool_calls),
        )
