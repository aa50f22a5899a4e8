"""A project's own Python, for `python` checks and scores.

`trust` says whether it may run, `functions` gives its results, and `process` runs it in `host`.
"""
