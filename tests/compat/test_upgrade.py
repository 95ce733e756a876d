"""What an installation leaves on the machine does the next one no harm."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import strauss_kb
from compat.doors import User, recorded


def test_a_change_at_the_top_of_the_package_drops_the_cache(repo, env, tmp_path):
    """The hook shows whether the cache was read: it names a file's records only the first time."""
    package = shutil.copytree(Path(strauss_kb.__file__).parent, tmp_path / "site/strauss_kb")
    user = User(repo, env | {"PYTHONPATH": str(package.parent)})
    user.restore(recorded("workspace")["0.1.0"])
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": str(repo),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(repo / "NOTICE")},
    }

    def told():
        return "fact.no-grammar-file" in user.text("hook", "claude-code", stdin=event)

    assert (told(), told()) == (True, False)
    with (package / "__init__.py").open("a") as file:
        file.write("# The next version.\n")
    assert told()


def test_installed_systemd_units_still_have_something_to_run():
    """`daemon install` wrote `python -m strauss_kbd` into them."""
    assert find_spec("strauss_kbd.__main__")
