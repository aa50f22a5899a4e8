import pytest

from promptls.cli.main import main
from tests.models.serving import MODEL
from tests.stored_rows import stored_rows


@pytest.fixture
def run(user_settings, tmp_path):
    user_settings.write_text('cpu_precision = "float32"')  # so that no reply depends on the processor

    def run(prompt, *flags):
        if isinstance(prompt, str):
            (path := tmp_path / "a.prompt").write_text(prompt)
        (results := tmp_path / "results.jsonl").unlink(missing_ok=True)
        places = ["--results", results, "--html", tmp_path / "report.html"]
        arguments = ["run", path if isinstance(prompt, str) else prompt, "--model", MODEL, *places, *flags]
        assert main(list(map(str, arguments))) == 0
        return stored_rows(results)

    return run
