"""The one error of building an index."""


class GrammarError(ValueError):
    """The grammar is malformed, or uses a construct (named in the message) that cannot be indexed exactly."""
