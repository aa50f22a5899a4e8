"""A file that is found or made unasked is held to the rules for files."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from promptls.lsp.listing import FolderListing
from promptls.runner.worker.places import pages_beside

UNTIDY = "SECRET $$add( 1,2 )"
PROMPT = "---\nexpect: int\nanswer: 7\n---\nYou are a teacher. Add 3 and 4.\n"
REFUSED = [("../outside/x", "outside the project"), (".env", "hidden"), (".git/x", "hidden folder .git")]


@pytest.fixture(autouse=True)
def project(write):
    write("p/.git/HEAD", "")
    write("p/a.prompt", PROMPT)
    write("outside/other", "")


@pytest.fixture
def link(write):
    """Makes a link in the project, and gives its target."""

    def link(name, target, content=None):
        path = Path("p", name)
        path.parent.mkdir(exist_ok=True)
        if content is not None:
            write(path.parent / target, content)
        path.symlink_to(target)
        return path.parent / target

    return link


@pytest.mark.parametrize("command", ["run", "expand", "check", "check --fix", "fmt"])
@pytest.mark.parametrize(("target", "reason"), REFUSED)
def test_a_prompt_that_is_found_must_not_lead_away(cli, endpoint, link, command, target, reason):
    secret = link("y.prompt", target, UNTIDY)
    code, output, errors = cli(f"{command} p")
    assert code == 2 and "y.prompt: " in errors and reason in errors
    assert "SECRET" not in output + errors + str(endpoint.requests) and secret.read_text() == UNTIDY
    assert FolderListing([Path("p")]).paths() == [Path("p/a.prompt")]


def test_a_link_inside_the_project_or_named_by_the_user_is_followed(cli, link):
    inside, outside = link("sub/y.prompt", "../y.txt", UNTIDY), link("z.prompt", "../outside/z", UNTIDY)
    assert cli("fmt p/sub p/z.prompt")[0] == 0
    assert inside.read_text() == outside.read_text() == "SECRET $$add(1,2)"


@pytest.mark.parametrize(("name", "code"), [("promptls.toml", 1), ("pyproject.toml", 0)])
@pytest.mark.parametrize(("target", "reason"), REFUSED)
def test_a_config_must_not_lead_away(cli, write, link, name, code, target, reason):
    link(name, target, 'vars.x = "SECRET"\n[tool.promptls]\nvars.x = "SECRET"')
    write("p/a.prompt", "{{x}}")
    status, output, errors = cli("expand p/a.prompt")
    assert status == code and reason in errors and "SECRET" not in output + errors


def test_folders_can_share_a_config(cli, write, link):
    link("sub/promptls.toml", "../shared.toml", 'vars.x = "shared"')
    write("p/sub/b.prompt", "{{x}}")
    assert cli("expand p/sub/b.prompt")[:2] == (0, "shared\n")


def test_a_partial_that_leads_away_is_an_error(cli, write, link):
    link("_part.prompt", "../outside/x", "SECRET")
    write("p/a.prompt", "{{> part}}")
    code, output, errors = cli("expand p/a.prompt")
    assert code == 1 and "outside the project" in errors and "SECRET" not in output + errors


@pytest.mark.parametrize(
    "name", ["a.results.jsonl", "a.results.jsonl.pending", ".a.results.jsonl.lock", "a.report.html"]
)
@pytest.mark.parametrize("target", ["../outside/x", ".git/x"])
@pytest.mark.parametrize("content", ["", None])
def test_a_run_writes_through_no_link_that_leads_away(cli, endpoint, link, name, target, content):
    victim = link(name, target, content)
    code, _, errors = cli("run p/a.prompt")
    assert code == 2 and f"{name}: " in errors and "it is a link" in errors and not endpoint.requests
    assert (victim.read_text() if victim.exists() else None) == content
    assert pages_beside(Path("p/a.prompt")) == {}


def test_results_can_be_linked_inside_the_project_or_named(cli, endpoint, link):
    results, page = link("a.results.jsonl", "kept/r.jsonl", ""), link("a.report.html", "kept/r.html", "")
    assert cli("run p/a.prompt")[0] == 0 and results.read_text() and page.read_text()
    named = link("named.jsonl", "../outside/r.jsonl", "")
    assert cli("run p/a.prompt --results p/named.jsonl")[0] == 0 and named.read_text()


def test_results_that_are_a_pipe_are_not_waited_for(cli, endpoint):
    os.mkfifo("p/a.results.jsonl")
    assert "no regular file" in cli("report p/a.prompt")[2]


def test_a_baseline_in_a_folder_must_not_lead_away(cli, endpoint, link):
    cli("run p/a.prompt")
    link("base/a.results.jsonl", "../../outside/x", Path("p/a.results.jsonl").read_text())
    code, _, errors = cli("report p/a.prompt --baseline p/base")
    assert code == 2 and "outside the project" in errors
    assert cli("report p/a.prompt --baseline p/base/a.results.jsonl")[0] == 0


@pytest.mark.parametrize(("most_bytes", "name"), [(50, "a.results.jsonl"), (4000, "a.report.html")])
def test_a_failed_write_names_its_file(endpoint, most_bytes, name):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes}, {most_bytes}))"
    program = f"{limit}\nfrom promptls.cli.main import main\nraise SystemExit(main(['run', 'p/a.prompt']))"
    done = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    assert done.returncode == 2 and f"p/{name}" in done.stderr and "Traceback" not in done.stderr
