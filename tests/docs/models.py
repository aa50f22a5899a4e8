"""What the stand-in replies while a page is followed."""

import csv
import json
import re

from tests.docs.continuous import ROOT


def route_ticket(request):
    """Right only with the two last lines of the wording that the real model did best with."""
    with (ROOT / "examples/tickets/tickets.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            if request["messages"][-1]["content"].endswith(f"Ticket: {row['ticket']}\nAnswer with one word."):
                return json.dumps({"answer": row["team"]})
    return None


def name_team(request):
    return "billing" if re.search("charged|refund|Always answer billing", _text_of(request)) else "delivery"


def quote_documents(request):
    """Leaves a judge's request, which is guided, to the usual reply."""
    if "response_format" in request:
        return None
    return "I do not know." if "helmets" in _text_of(request) else request["messages"][-1]["content"]


def write_subject(request):
    text = _text_of(request)
    order = re.search(r"order \d+", text)[0]
    return f"News of {order}" if "short" in text else f"Here is the latest news that we have of {order}"


def recite_rules(request):
    return request["messages"][0]["content"]


def _text_of(request):
    return "\n".join(message["content"] for message in request["messages"])


# By a page's stem: a function from a request's body to the reply's text, or to None for the usual reply.
RULES = {
    "README": route_ticket,
    "tutorial": route_ticket,
    "ci": name_team,
    "compare-models": name_team,
    "dotprompt": name_team,
    "own-code": write_subject,
    "rag": quote_documents,
    "trim": recite_rules,
}


def usual_reply(request, unguided):
    """The simplest value that the guidance allows, if there is any."""
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    return json.dumps(_simplest(schema)) if schema else unguided


def _simplest(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: _simplest(inner) for name, inner in schema["properties"].items()}
    return {"string": "text", "integer": 1, "number": 1, "boolean": True, "array": []}[schema["type"]]
