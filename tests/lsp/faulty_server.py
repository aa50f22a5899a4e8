"""The real server, with a hover that prints and raises, and a definition that reports what is held."""

import sys

from promptls.ide import hover
from promptls.lsp import routes
from promptls.lsp.server import serve


def broken_hover(analysis, position):
    print("a stray line", flush=True)
    raise ZeroDivisionError("made to fail")


def held(session, file, parameters):
    return len(session.connection._request_futures) + len(session.connection._running)


hover.hover = broken_hover
routes._FOR_AN_OPEN_FILE["textDocument/definition"] = held
sys.exit(serve())
