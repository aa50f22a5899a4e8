"""A file is read again exactly when it has changed."""

import os

from promptls.workspace.files import Files


def test_an_edit_that_keeps_the_size_is_seen_by_the_files_times(tmp_path):
    path, files = tmp_path / "t.csv", Files()
    path.write_text("one")
    os.utime(path, (1000, 1000))  # a clock may not tick between two writes
    first = files.read(path)
    assert files.read(path) is first
    path.write_text("two")
    assert (first.content, files.read(path).content) == (b"one", b"two")
