"""The package works away from its checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, text=True, **options
    ).stdout


def test_a_wheel_built_from_the_sdist_holds_all_that_it_needs(tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    assert {each.name.split("-")[0] for each in (tmp_path / "site").iterdir()} == {"promptls"}

    program = "import promptls; print(promptls.__file__, promptls.expand('$$add(<1|2>,3)'))"
    output = python("-c", program, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
    assert output.strip() == f"{tmp_path / 'site' / 'promptls' / '__init__.py'} ['4', '5']"


def test_the_library_loads_no_protocol_code():
    program = (
        "import sys, promptls; promptls.check('<a|b>'); print(*{each.split('.')[0] for each in sys.modules})"
    )
    loaded = set(python("-c", program).split())
    assert "promptls" in loaded
    assert not loaded & {"pygls", "lsprotocol"}


def test_loading_a_prompt_imports_nothing_slow_that_it_does_not_need(tmp_path):
    path = tmp_path / "a.prompt"
    path.write_text("---\ninput: {schema: {a: string}}\n---\n{{#if a}}{{a}}{{/if}}")
    program = "import sys, promptls; promptls.load(sys.argv[1]).messages(a='b'); print(*sys.modules)"
    loaded = set(python("-c", program, path).split())
    assert "yaml" in loaded
    assert not loaded & {"decimal", "promptls.language.functions.table"}


def test_the_examples_are_clean():
    assert (
        python("-m", "promptls", "check", "--strict", "--format", "json", ROOT / "examples").strip() == "[]"
    )
