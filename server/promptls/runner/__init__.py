"""Sends variants to models and says which wording wins.

An `experiment` has a `run` for each of its `models`. `planning` says what to send, `results` keeps the
replies and the record, `scoring` gives each reply a verdict, and `reports` counts and draws those, with
`statistics`. `worker` is a run for the editor.
"""
