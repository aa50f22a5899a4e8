"""What the stand-in replies while a page is followed."""

import csv
import json

from tests.docs.continuous import ROOT


def route_ticket(request):
    """Right only with the two last lines of the wording that the real model did best with."""
    with (ROOT / "examples/tickets/tickets.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            if request["messages"][-1]["content"].endswith(f"Ticket: {row['ticket']}\nAnswer with one word."):
                return json.dumps({"answer": row["team"]})
    return None


# By a page's stem: a function from a request's body to the reply's text, or to None for the usual reply.
RULES = {"README": route_ticket, "tutorial": route_ticket}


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
