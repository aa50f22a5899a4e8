import os
import subprocess
from pathlib import Path

import pytest

from tests.dotprompt.reference import Reference

HERE = Path(__file__).parent
INSTALLED = HERE.parents[1] / "build/dotprompt"


@pytest.fixture(scope="session")
def reference():
    """npm's dotprompt, in one Node process for all tests."""
    if not (INSTALLED / "installed").exists():
        pytest.fail("npm's dotprompt is not installed. Run: make build/dotprompt/installed", pytrace=False)
    with subprocess.Popen(
        ["node", HERE / "reference.cjs"],
        env={**os.environ, "NODE_PATH": str(INSTALLED / "node_modules")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        yield Reference(process)
