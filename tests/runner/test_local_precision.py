"""When a local model computes in bfloat16. It is decided without torch."""

import pytest

from promptls.runner.models import local_precision
from promptls.runner.models.local_precision import precision_on_cpu

SAVED = '{"torch_dtype": "bfloat16"}'


@pytest.mark.parametrize(
    ("processor", "config", "wanted", "expected"),
    [
        ("processor\t: 0\nflags\t\t: avx2 avx512_bf16 sha_ni\n", SAVED, "auto", "bfloat16"),
        ("flags\t: amx_bf16\n", '{"dtype": "bfloat16"}', "auto", "bfloat16"),
        ("flags\t: avx512_bf16\n", SAVED, "float32", "float32"),
        ("flags\t: avx2 avx512f\n", SAVED, "auto", "float32"),
        ("Features\t: asimd bf16\n", SAVED, "auto", "float32"),
        (None, SAVED, "auto", "float32"),
        ("flags\t: avx512_bf16\n", '{"dtype": "float32"}', "auto", "float32"),
        ("flags\t: avx512_bf16\n", '{"dtype": "float16"}', "auto", "float32"),
        ("flags\t: avx512_bf16\n", "[]", "auto", "float32"),
        ("flags\t: avx512_bf16\n", "{", "auto", "float32"),
        ("flags\t: avx512_bf16\n", None, "auto", "float32"),
    ],
)
def test_it_takes_the_instructions_and_weights_saved_in_it(
    tmp_path, monkeypatch, processor, config, wanted, expected
):
    for name, text in ("cpuinfo", processor), ("config.json", config):
        if text is not None:
            (tmp_path / name).write_text(text)
    monkeypatch.setattr(local_precision, "_PROCESSOR_FACTS", tmp_path / "cpuinfo")
    assert precision_on_cpu(tmp_path / "config.json", wanted) == expected
