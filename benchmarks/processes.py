"""The programs that are measured, and how they are started."""

import os
import re
import sys
from pathlib import Path

_HERE = Path(__file__).absolute().parent
_JSON_PACKAGE = _HERE.parent / "build/json-server/node_modules/vscode-langservers-extracted"

PROMPTLS = (str(Path(sys.executable).with_name("promptls")),)
OUR_SERVER = (*PROMPTLS, "serve")
JSON_SERVER = ("node", str(_JSON_PACKAGE / "bin/vscode-json-language-server"), "--stdio")
IDLE_SERVER = (sys.executable, str(_HERE / "idle_server.py"))
BARE_PARSE = (sys.executable, str(_HERE / "bare_parse.py"))

# As on a user's machine: output is buffered, and compiled modules are kept.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
}


def megabytes(process_id: int, field: str) -> float:
    """From Linux: `VmRSS` is the resident size, and `VmHWM` its peak."""
    status = Path(f"/proc/{process_id}/status").read_text()
    [kibibytes] = re.findall(rf"{field}:\s*(\d+)", status)
    return int(kibibytes) * 1024 / 1e6
