import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.lsp.raw_client import RawClient

SERVER = ClientServerConfig(server_command=[sys.executable, "-m", "promptls", "serve", "--stdio"])
EDITORS = ["visual-studio-code", "neovim@v0.11.0"]


async def _session(lsp_client: LanguageClient, request):
    """The real server, driven with the capabilities that a real editor announces."""
    result = await lsp_client.initialize_session(types.InitializeParams(client_capabilities(request.param)))
    lsp_client.server_capabilities = result.capabilities
    yield
    await lsp_client.shutdown_session()


client = pytest_lsp.fixture(config=SERVER, params=EDITORS)(_session)
shared_client = pytest_lsp.fixture(config=SERVER, params=EDITORS, scope="module")(_session)


@pytest.fixture
def raw():
    client = RawClient()
    yield client
    client.close()
