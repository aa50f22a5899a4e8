"""Writes one wording as a plain Dotprompt file. `export` is the way in."""
