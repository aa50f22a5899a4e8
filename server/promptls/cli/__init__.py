"""The command line. docs/cli.md describes it."""
