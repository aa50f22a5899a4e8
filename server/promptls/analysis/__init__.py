"""The checks, and the one analysis that the CLI, the library and the server share."""
