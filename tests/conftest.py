import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support import (  # noqa: E402
    CliKb,
    Daemon,
    DirectKb,
    Repo,
    SocketKb,
    hermetic_env,
    short_directory,
    stop_daemons,
)

SAMPLES = Path(__file__).resolve().parents[2] / "shared/samples"
# So that editing the source while tests run does not end their daemons.
STEADY = ("--check-seconds", "3600")

# A shell starts background jobs with Ctrl-C ignored, which the processes under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def env(tmp_path_factory, monkeypatch):
    """The variables of a scratch user, also put in `os.environ`. The daemon is off."""
    with short_directory() as runtime:
        variables = hermetic_env(tmp_path_factory.mktemp("home"), runtime)
        for name in os.environ.keys() - variables.keys():
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield variables
        stop_daemons(runtime)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def repo(env, tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("no samples beside the repository")
    return SAMPLES


@pytest.fixture
def daemon(env):
    """A daemon of this test's own, at the default socket."""
    with Daemon(env, *STEADY) as running:
        yield running


@pytest.fixture(scope="session")
def shared_daemon(tmp_path_factory):
    """One daemon for a worker's tests. It has another home than any of its callers."""
    home = tmp_path_factory.mktemp("daemon-home")
    with short_directory() as runtime, Daemon(hermetic_env(home, runtime), *STEADY) as running:
        yield running


@pytest.fixture
def direct(repo, env):
    """A user in `repo`, with the engine in process."""
    return DirectKb(repo.path, env)


@pytest.fixture(params=["direct", "socket", "cli"])
def kb(request, repo, env):
    """A user in `repo`, once for each route."""
    if request.param == "direct":
        return DirectKb(repo.path, env)
    route = SocketKb if request.param == "socket" else CliKb
    return route(repo.path, env, request.getfixturevalue("shared_daemon"))
