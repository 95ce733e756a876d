import pytest

from compat.doors import User


@pytest.fixture
def user(repo, env, shared_daemon):
    return User(repo, env, shared_daemon)
