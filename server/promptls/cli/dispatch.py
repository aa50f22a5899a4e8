"""Chooses the subcommand, and imports only that one."""

from argparse import ArgumentParser
from importlib import import_module

from promptls.cli.exit_status import ExitStatus
from promptls.version import __version__

COMMANDS = {
    "check": "Report the mistakes in prompt files",
    "fmt": "Remove the extra spaces inside calls",
    "expand": "Print the variants of prompts",
    "render": "Print each variant as a reply, with its ## calls run",
    "tokens": "Print each variant's tokens and their categories",
    "run": "Send each variant to a model, and report which wording wins",
    "report": "Score stored replies, or the output of a batch",
    "coverage": "Find which lines of a prompt its cases need, and which do harm",
    "pin": "Print a file reduced to its best wording",
    "verify": "Print the typed answer that a reply holds",
    "functions": "List the built-in functions",
    "grammar": "Print a Lark grammar of valid calls, or of a reply type",
    "serve": "Run the language server on standard input and output",
}


def run_command(command_line: list[str], status: ExitStatus) -> None:
    name, rest = _overview().parse_args(command_line[:1]).command, command_line[1:]
    command = import_module(f"promptls.cli.commands.{name}")
    # An abbreviated flag would stop working when a later release adds one that starts the same.
    parser = ArgumentParser(prog=f"promptls {name}", description=f"{COMMANDS[name]}.", allow_abbrev=False)
    command.add_arguments(parser)
    # Intermixed parsing lets flags stand between paths, but it loses a `--`.
    parse = parser.parse_args if "--" in rest else parser.parse_intermixed_args
    command.run(parse(rest), status)


def _overview() -> ArgumentParser:
    parser = ArgumentParser(
        prog="promptls",
        description="Check, expand and run .prompt files.",
        usage="promptls [-h] [--version] COMMAND ...",
        epilog="`promptls COMMAND --help` lists a command's options.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"promptls {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
