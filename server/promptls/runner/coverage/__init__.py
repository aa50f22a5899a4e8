"""Finds which units of a prompt its cases need, by sending the cases with units left out.

`measuring` has the run, `probing` turns the survey's probes into requests, and `describing` makes the
`outcome` of what came. That is plain data, which is stored, and which the editor and the page show.
"""
