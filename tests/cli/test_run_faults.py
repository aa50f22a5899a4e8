"""Whatever the server or the user does to a run, no reply is lost and none is asked for twice."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.stand_in import PATIENCE, completion
from tests.stored_rows import stored_rows

pytestmark = pytest.mark.usefixtures("endpoint", "sums")
SERVER_ERROR = (500, {"message": "overheated"}, {"Retry-After-Ms": 1})
FAULTS = {
    "HTTP 429: slow down": (429, {"message": "slow down"}, {}),
    "HTTP 500: overheated": SERVER_ERROR,
    "no response within 1 s": "hang",
    "the connection broke": "broken",
    "the response is not JSON": "cut",
    "quota gone": {"error": {"message": "quota gone"}},
    "no finished chat completion": {"choices": []},
    "insufficient_system_resource": completion("7", "insufficient_system_resource"),
}


@pytest.mark.parametrize("reason", [each for each in FAULTS if FAULTS[each] != "hang"])
def test_a_fault_is_retried(cli, endpoint, reason):
    endpoint.script = [FAULTS[reason]]
    code, output, _ = cli("run a.prompt --timeout 1")
    assert code == 0 and "2/4 passed" in output and len(endpoint.requests) == 5


@pytest.mark.parametrize("reason", FAULTS)
def test_a_lasting_fault_is_recorded_and_counts_in_no_rate(cli, endpoint, reason):
    endpoint.script = [FAULTS[reason]]
    code, output, _ = cli("run a.prompt --timeout 1 --retries 0 --concurrency 1")
    assert code == 2 and "1/3 passed" in output and reason in output
    code, output, _ = cli("run a.prompt")
    assert code == 0 and "2/4 passed" in output and endpoint.texts[4:] == endpoint.texts[:1]


def test_retry_after_is_honoured(cli, endpoint):
    endpoint.script = [(429, {}, {"Retry-After": 1})]
    assert cli("run a.prompt --concurrency 1")[0] == 0
    assert endpoint.requests[1]["at"] - endpoint.requests[0]["at"] >= 1


@pytest.mark.parametrize(("fault", "sent"), [((401, {}, {}), 1), ((404, {}, {}), 1), (SERVER_ERROR, 10)])
def test_a_hopeless_run_stops_and_reports_what_it_has(cli, endpoint, fault, sent):
    endpoint.script = [None, *[fault] * 20]
    code, output, errors = cli("run a.prompt --repeat 5 --concurrency 1 --retries 0")
    assert code == 2 and f"HTTP {fault[0]}" in errors and "19 of 20 have no reply yet" in errors
    assert "1/1 passed" in output and len(endpoint.requests) == 1 + sent


def test_a_server_that_is_down(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        code, _, errors = cli(f"run a.prompt --retries 0 --base-url http://{place}/v1")
    assert code == 2 and f"cannot connect to {place}" in errors


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_after_a_kill_only_the_missing_are_sent(cli, sums, endpoint, sent, code):
    sums("<a|b|c> <teacher|pirate|cook>")
    endpoint.script = [None] * 5 + ["hang"] * 2
    process = subprocess.Popen(
        [sys.executable, "-m", "promptls", "run", "a.prompt", "--concurrency", "2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    endpoint.wait_for_requests(7)
    process.send_signal(sent)
    assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1] and process.returncode == code
    assert "3/9 passed" in cli("run a.prompt")[1]
    assert len(endpoint.texts[7:]) == 4 and not set(endpoint.texts[7:]) & set(endpoint.texts[:5])


def up_to_the_last_reply(path):
    return b"".join(path.read_bytes().splitlines(keepends=True)[:-1])


def test_a_half_written_line_costs_only_itself(cli, endpoint):
    cli("run a.prompt")
    (path := Path("a.results.jsonl")).write_bytes(up_to_the_last_reply(path)[:-40])
    assert "a.results.jsonl:5 is cut off" in cli("report a.prompt")[1]
    assert "1 to send" in cli("run a.prompt")[2] and "0 to send" in cli("run a.prompt")[2]
    assert json.loads(path.read_text().splitlines()[-2])["status"] == "ok"


def test_a_very_long_wait_stops_the_run_and_is_named(cli, endpoint):
    endpoint.script = [(429, {}, {"Retry-After": 3600})]
    code, _, errors = cli("run a.prompt --concurrency 1 --retries 0")
    assert code == 2 and "Retry-After: 3600" in errors and len(endpoint.requests) == 1


def start(*flags):
    command = [sys.executable, "-m", "promptls", "run", "a.prompt", *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_slow_request_is_sent_once(cli, sums, endpoint):
    sums("sloth")
    assert cli("run a.prompt --timeout 0.5")[0] == 2 and len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "fault", [(429, {"code": "insufficient_quota"}, {}), (402, {}, {}), {"error": {"code": 402}}]
)
def test_without_credit_a_run_stops_at_once(cli, endpoint, fault):
    endpoint.respond = lambda _: fault
    code, _, errors = cli("run a.prompt --concurrency 1")
    assert code == 2 and "credit" in errors and len(endpoint.requests) == 1


def test_a_second_run_waits_and_pays_for_nothing(endpoint):
    go_on = threading.Event()
    endpoint.respond = lambda _: go_on.wait(PATIENCE) and completion("7")
    first = start()
    endpoint.wait_for_requests(1)
    second = start()
    assert any("Waiting for another run" in line for line in second.stderr)
    go_on.set()
    assert all("4/4 passed" in each.communicate(timeout=PATIENCE)[0] for each in (first, second))
    assert len(endpoint.requests) == 4 and not Path("a.results.jsonl.pending").exists()


def test_a_reply_is_safe_before_it_is_scored(cli, sums, endpoint):
    endless = "checks: [{regex: '^(a|aa)+$'}]"
    sums("Go", endless)
    endpoint.respond = lambda _: completion("a" * 80 + "b")
    process, pending = start(), Path("a.results.jsonl.pending")
    deadline = time.monotonic() + PATIENCE
    while not (pending.exists() and pending.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.02)
    process.kill()
    process.communicate()
    sums("Go", "checks: [{contains: b}]")
    assert "1/1 passed" in cli("report a.prompt")[1] and "1/1 passed" in cli("run a.prompt")[1]
    assert len(endpoint.requests) == 1 and not pending.exists()
    assert [row["outcome"] for row in stored_rows()] == ["passed"]


@pytest.mark.parametrize("kept", [None, -40])
def test_a_tail_of_nul_bytes_loses_no_other_row(cli, endpoint, kept):
    cli("run a.prompt")
    (path := Path("a.results.jsonl")).write_bytes(up_to_the_last_reply(path)[:kept] + bytes(4096))
    assert "2/4 passed" in cli("run a.prompt")[1] and "2/4 passed" in cli("report a.prompt")[1]
    assert len(endpoint.requests) == (5 if kept else 4)


def test_a_hole_of_nul_bytes_costs_only_its_row(cli, endpoint):
    cli("run a.prompt")
    first_record, _, rest = (path := Path("a.results.jsonl")).read_bytes().partition(b"\n")
    path.write_bytes(first_record + b"\n" + bytes(100) + rest[100:])
    assert "2/4 passed" in cli("run a.prompt")[1] and len(endpoint.requests) == 5
