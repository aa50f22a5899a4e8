"""A pygls server that does nothing: the least that a server built on it can cost."""

from pygls.lsp.server import LanguageServer

if __name__ == "__main__":
    LanguageServer("idle", "0").start_io()
