"""What can go wrong in building an index."""


class GrammarError(ValueError):
    """The grammar is malformed, or uses a construct (named in the message) that cannot be indexed exactly."""
