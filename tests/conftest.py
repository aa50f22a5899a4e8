import compileall
import gc
import os
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import promptls
from promptls.cli.main import GC_THRESHOLDS
from tests.projects import Project
from tests.stand_in import StandIn

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(*GC_THRESHOLDS)
    if hasattr(config, "workerinput"):  # the workers fill every core already
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    else:  # under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile it again
        compileall.compile_dir(Path(promptls.__file__).parent, quiet=2)


def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # many tests wait for a server, which would leave a core idle


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests stay for good


@pytest.fixture
def user_settings(tmp_path, monkeypatch):
    """The path of the user's settings. The developer's own endpoint and key are out of reach."""
    for name in "OPENAI_API_KEY", "OPENAI_BASE_URL":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/promptls").mkdir(parents=True)
    return tmp_path / "config/promptls/settings.toml"


@pytest.fixture
def endpoint(user_settings, monkeypatch):
    """A stand-in server, which the user's settings name."""
    # It speaks no TLS, and reading the system's certificates takes longer than most runs.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(user_settings.parent))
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
