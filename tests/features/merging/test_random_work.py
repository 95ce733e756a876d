"""A few seeds of the simulation. tests/bench/merges.py runs many."""

import pytest

from support.branches import Simulation


@pytest.mark.parametrize("mode", ["driver", "merge button, init --team"])
@pytest.mark.parametrize("seed", range(3))
def test_random_work_merges_whole_and_unread_code_is_never_green(tmp_path, env, seed, mode):
    assert Simulation(tmp_path / "repo", env, seed, mode).run()["merges"]
