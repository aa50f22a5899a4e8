"""Sends variants to a model and scores the replies.

`choosing` picks the `model`, which is an `endpoint` or `local`. `run` makes a `request` for each variant of a
`prompt_file`, has `sending` ask for those that `results` lacks, and hands the replies to `scoring`. `report`
counts the verdicts and `page` draws them. `batch` and `stored` serve replies that were made elsewhere or
earlier, and `worker` is a run for the editor.
"""
