"""Reads the JSON or YAML files that hold tools and schemas."""

import json
import re
from collections.abc import Mapping

from promptls.language.data import Base, DataError
from promptls.language.files import BadFile, File
from promptls.language.json_reading import plain_json_in
from promptls.language.types.schema import type_from_schema
from promptls.language.types.shapes import Json, Type
from promptls.language.types.signature import Function
from promptls.language.types.tools import tools_in
from promptls.language.variables import plain_json
from promptls.language.yaml_text import read_yaml


def read_tools(file: File) -> Mapping[str, Function]:
    try:
        return tools_in(_content(file))
    except ValueError as reason:
        raise BadFile(str(reason)) from None


def has_next_page(file: File) -> bool:
    """Whether its tools are a page of MCP's list that is not the last."""
    return "nextCursor" in file.text and bool(_mcp_page(file).get("nextCursor"))


def is_mcp_page(file: File) -> bool:
    """Whether it could continue a list of MCP's."""
    tools = _mcp_page(file).get("tools")
    return isinstance(tools, list) and all(isinstance(tool, dict) and "inputSchema" in tool for tool in tools)


def read_schema(file: File) -> tuple[Json, Type]:
    schema = _content(file)
    try:
        return schema, type_from_schema(schema)
    except ValueError as reason:
        raise BadFile(str(reason)) from None


def name_span(file: File, tool: str) -> tuple[int, int]:
    """Where a tool is named in its file's text."""
    spellings = "|".join(re.escape(each) for each in {tool, json.dumps(tool)[1:-1]})
    found = re.search(rf"""(?<![\w-])name["']?\s*:\s*["']?({spellings})(?![\w.-])""", file.text)
    return found.span(1) if found else (0, 0)


def _content(file: File) -> Json:
    suffix, text = file.path.suffix.lower(), file.text
    if suffix not in (".json", ".yaml", ".yml"):
        raise BadFile("it must be .json or .yaml")
    if not text.strip():
        raise BadFile("it is empty")
    if suffix == ".json":
        return plain_json_in(text)
    try:
        data = read_yaml(text, Base()).data
    except DataError as error:
        line = text.count("\n", 0, error.offset) + 1
        raise BadFile(f"line {line}: {error.message}") from None
    return plain_json(data) if data else None


def _mcp_page(file: File) -> Mapping[str, Json]:
    content = _content(file)
    page = content.get("result", content) if isinstance(content, dict) else None
    return page if isinstance(page, dict) else {}
