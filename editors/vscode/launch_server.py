"""Starts the bundled server. `python -I -S` hides every other package, so none can clash with it."""

import runpy
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("packages")))
runpy.run_module("promptls", run_name="__main__")
