import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.codemap.map import code_map_of
from strauss_kb.engine import Engine


@pytest.fixture
def map_of(env):
    """The map of a folder: from a new process's engine, unless one is given."""

    def code_map(root, engine=None, **variables):
        caller = Caller(str(root), env={"HOME": env["HOME"]} | variables)
        with (engine or Engine()).request(caller) as request:
            return code_map_of(request)

    return code_map
