"""The example that compares two temperatures and two servers by a Python score."""

import csv
import json
import shutil
import threading
from pathlib import Path

from tests.stand_in import StandIn, completion

EXAMPLE = Path(__file__).parents[2] / "examples" / "subject-lines"


def write_subjects(server, slips):
    """It names the key words, except in the first `slips` cases, or when it is hot."""
    with (EXAMPLE / "messages.csv").open() as table:
        rows = list(csv.DictReader(table))

    def respond(text):
        number, row = next((number, row) for number, row in enumerate(rows) if row["message"] in text)
        is_good = number >= slips and not server.requests[-1]["temperature"]
        return completion(row["key_words"] if is_good else "Hello")

    server.respond = respond


def test_its_page_names_the_best_and_the_cheapest_as_good(cli, endpoint, user_settings):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    with StandIn() as large:
        threading.Thread(target=large.serve_forever, args=[0.01], daemon=True).start()
        write_subjects(endpoint, slips=1)
        write_subjects(large, slips=0)
        settings = Path("settings.toml").read_text().replace("http://127.0.0.1:8081/v1", endpoint.url)
        user_settings.write_text(settings.replace("http://127.0.0.1:8082/v1", large.url))
        code, output, _ = cli("run subject.prompt --trust --concurrency 1 --format json")
        large.shutdown()
    found = json.loads(output)
    assert code == 0 and len(endpoint.requests) == len(large.requests) == 64
    best = next(each["best"] for each in found["models"] if each["model"] == found["decision"]["model"])
    assert (found["decision"]["model"], best["vars"], best["score"]) == (
        "large",
        {"config.temperature": 0},
        1,
    )
    assert found["cheapest"]["model"] == "small"
    assert found["cheapest"]["wording"][:8] in Path("subject.report.html").read_text()
