"""An editable install finds data files in the checkout, so only a wheel shows one is missing."""

import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def carried(tmp_path_factory):
    builders = pytest.importorskip("hatchling.builders.wheel", reason="hatchling is not installed")
    [wheel] = builders.WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


def test_every_file_of_the_source_packages_is_in_the_wheel(carried):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = {
        str(file.relative_to(package.parent))
        for name in settings["tool"]["importlinter"]["root_packages"]
        for package in ROOT.glob(f"*/{name}")
        for file in package.rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {Path(name).suffix for name in wanted} >= {".scm", ".js", ".json", ".zsh", ".md"}
    assert wanted - carried == set()


def test_the_units_and_the_licence_are_in_the_wheel(carried):
    units = {f"strauss_kb_clients/systemd/{file.name}" for file in (ROOT / "systemd").iterdir()}
    assert units and units <= carried
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in carried)
