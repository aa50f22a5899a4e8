"""`fmt` and `check --fix`."""

import os
import stat
from pathlib import Path

import pytest

UNTIDY = "\ufeffa  b $$add( 1,  2 )\r\n##sum([1, 2]) `$$f( 1 )`\rend\n"
TIDY = "\ufeffa  b $$add(1, 2)\r\n##sum([1,2]) `$$f( 1 )`\rend\n"


@pytest.mark.parametrize("command", ["fmt", "check --fix"])
def test_a_file_keeps_its_mark_line_ends_mode_and_links(cli, write, command):
    write("real/a.txt", UNTIDY)
    os.chmod("real/a.txt", 0o640)
    Path("a.prompt").symlink_to("real/a.txt")
    assert cli(command)[0] == 0
    assert Path("real/a.txt").read_bytes() == TIDY.encode()
    assert stat.S_IMODE(os.stat("a.prompt").st_mode) == 0o640
    assert Path("a.prompt").is_symlink()
    assert os.listdir("real") == ["a.txt"]


@pytest.mark.parametrize("command", ["fmt", "check --fix"])
def test_a_failed_write_loses_nothing(cli, write, monkeypatch, command):
    def fail(handle):
        raise OSError(28, "No space left on device")

    write("a.prompt", UNTIDY)
    monkeypatch.setattr(os, "fsync", fail)
    code, _, errors = cli(command)
    assert code == 2
    assert "a.prompt: error: not changed: No space left on device" in errors
    assert Path("a.prompt").read_bytes() == UNTIDY.encode()
    assert os.listdir() == ["a.prompt"]


def test_check_only_reports(cli, write):
    write("a.prompt", UNTIDY)
    write("b.prompt", TIDY)
    assert cli("fmt --check") == (1, "Would format a.prompt\n", "")
    assert Path("a.prompt").read_bytes() == UNTIDY.encode()
    assert cli("fmt --check b.prompt") == (0, "", "")


def test_standard_input_goes_to_standard_output(cli):
    assert cli("fmt -", UNTIDY) == (0, TIDY, "")
    assert cli("check --fix -", UNTIDY)[0] == 2


def test_fix_reports_what_is_left(cli, write):
    write("a.prompt", "$$add( 1,2) $$addd(1,2)")
    code, output, _ = cli("check --fix")
    assert (code, Path("a.prompt").read_text()) == (1, "$$add(1,2) $$addd(1,2)")
    assert output.startswith("a.prompt:1:14: error[unknown-function]")
