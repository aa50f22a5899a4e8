import threading

import pytest
from hypothesis import HealthCheck, settings

from tests.projects import Project
from tests.stand_in import StandIn

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def user_settings(tmp_path, monkeypatch):
    """The path of the user's settings. The developer's own endpoint and key are out of reach."""
    for name in "OPENAI_API_KEY", "OPENAI_BASE_URL":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/promptls").mkdir(parents=True)
    return tmp_path / "config/promptls/settings.toml"


@pytest.fixture
def endpoint(user_settings):
    """A stand-in server, which the user's settings name."""
    with StandIn() as server:
        user_settings.write_text(f'base_url = "{server.url}"\nmodel = "stand-in"\n')
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def other_endpoint():
    """A second stand-in, which nothing names yet."""
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def project(tmp_path):
    """Writes files, given by name, into a folder of their own."""
    return lambda files: Project(tmp_path / "project", files)
