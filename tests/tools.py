"""A few tools, and sources that declare them."""

import json


def closed(required=(), **properties):
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


WEATHER = closed(
    ["city"],
    city={"type": "string", "description": "Its name."},
    unit={"enum": ["celsius", "fahrenheit"], "default": "celsius", "description": "Of *all* values."},
    when=closed(
        ["day"], day={"type": "integer", "minimum": 1, "description": "From 1."}, late={"type": "boolean"}
    ),
    tags={"type": "array", "items": {"enum": ["sea", "hill"]}},
    **{"max-results": {"type": ["integer", "null"]}},
)
TOOLS = [
    {"name": "weather.get", "description": "The <b>forecast</b>.", "inputSchema": WEATHER},
    {"name": "timer", "inputSchema": closed(["minutes"], minutes={"type": "integer", "maximum": 180})},
]
FUNCTIONS = f"functions: {json.dumps(TOOLS)}"


def with_tools(body, header=""):
    return f"---\n{FUNCTIONS}\n{header}\n---\n{body}"


CIRCLE = closed(
    ["kind", "r"], r={"type": "integer"}, kind={"const": "circle"}, fill={"type": "boolean", "default": True}
)
RECT = closed(
    ["kind", "w"], w={"type": "integer"}, kind={"const": "rect"}, fill={"type": "boolean", "default": False}
)
SHOP = [
    {
        "name": "pay",
        "parameters": closed(["id"], id={"type": "integer"}, sum={"type": "number", "maximum": 3.3}),
    },
    {"name": "get_time"},
    {"name": "search", "parameters": closed(["query"], query={"type": "string"})},
    {"name": "slack.post", "parameters": closed(["to"], to={"enum": ["all", "Bob's"]}, cc={"type": "array"})},
    {"name": "draw", "parameters": closed(["shape"], shape={"oneOf": [CIRCLE, RECT]})},
    {"name": "stamp", "parameters": {"anyOf": [CIRCLE, RECT]}},
]
SHOP_FUNCTIONS = f"functions: {json.dumps(SHOP)}"


def with_shop(body, header=""):
    """OpenAI would refuse `stamp`, which is here for its union."""
    return f"---\n{SHOP_FUNCTIONS}\n{header}\nignore: [refused-tools]\n---\n{body}"
