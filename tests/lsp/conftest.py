import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.lsp.raw_client import RawClient

SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "promptls", "serve", "--stdio"])


@pytest_lsp.fixture(config=SERVER, params=["visual-studio-code", "neovim@v0.11.0"])
async def client(lsp_client: LanguageClient, request):
    """The real server, driven with the capabilities that a real editor announces."""
    result = await lsp_client.initialize_session(types.InitializeParams(client_capabilities(request.param)))
    lsp_client.server_capabilities = result.capabilities
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def raw():
    client = RawClient()
    yield client
    client.close()
