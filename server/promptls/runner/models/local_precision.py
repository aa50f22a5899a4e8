"""Whether a local model computes in bfloat16 on this processor.

A reply's name depends on the answer, so it is found without torch, which is slow to import.
"""

import json
from pathlib import Path

AUTO, FLOAT32 = CPU_PRECISIONS = ("auto", "float32")
BFLOAT16 = "bfloat16"
_PROCESSOR_FACTS = Path("/proc/cpuinfo")
_BFLOAT16_INSTRUCTIONS = frozenset({"avx512_bf16", "amx_bf16"})


def precision_on_cpu(model_config: Path, wanted: str) -> str:
    """FLOAT32 or BFLOAT16. `wanted` is one of CPU_PRECISIONS. No weight is ever rounded."""
    if wanted == AUTO and has_bfloat16_instructions() and _saved_precision(model_config) == BFLOAT16:
        return BFLOAT16
    return FLOAT32


def has_bfloat16_instructions() -> bool:
    """Without them, it is slower than float32. Only Linux lists them in a file."""
    try:
        with _PROCESSOR_FACTS.open(encoding="utf-8", errors="replace") as lines:
            flags = next((line for line in lines if line.startswith("flags")), "")
    except OSError:
        return False
    return not _BFLOAT16_INSTRUCTIONS.isdisjoint(flags.split())


def _saved_precision(model_config: Path) -> object:
    try:
        config = json.loads(model_config.read_bytes())
    except (OSError, ValueError):
        return None  # loading the model will say what is wrong
    return config.get("dtype") or config.get("torch_dtype") if isinstance(config, dict) else None
