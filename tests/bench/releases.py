"""The successive releases of a project, as in `pypi:rich:rich` or `npm:mobx:src`."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from published import fetch

_ENDINGS = {"pypi": (".py",), "npm": (".ts", ".tsx")}
_NOT_SOURCE = re.compile(r"(^|/)(__)?tests?(__)?/|\.d\.ts$")
_FETCHED_AT_ONCE = 8


def _numbers(version):
    return [*map(int, version.split("."))]


def _versions(kind, name):
    """Oldest first, with no previews."""
    if kind == "npm":
        listed = json.loads(subprocess.check_output(["npm", "view", name, "versions", "--json"]))
    else:
        pip = Path(sys.executable).with_name("uv"), "tool", "run", "pip", "index", "versions", name
        said = subprocess.check_output(pip, text=True, stderr=subprocess.DEVNULL)
        listed = re.search("Available versions: (.*)", said)[1].split(", ")
    return sorted((each for each in listed if re.fullmatch(r"[\d.]+", each)), key=_numbers)


def _sources(kind, name, folder, version):
    try:
        root = fetch(f"{kind}:{name}{'@' if kind == 'npm' else '=='}{version}")
    except SystemExit:
        print(f"{name} {version} cannot be fetched", file=sys.stderr)
        return {}
    paths = (p for p in (root / folder).rglob("*") if p.name.endswith(_ENDINGS[kind]))
    named = {path.relative_to(root).as_posix(): path for path in sorted(paths)}
    return {name: p.read_text("utf-8") for name, p in named.items() if not _NOT_SOURCE.search(name)}


def releases(project, first, steps):
    """Each one's sources by path. A release that changes none of them is no step."""
    kind, name, folder = project.split(":")
    versions = [each for each in _versions(kind, name) if _numbers(each) >= _numbers(first)]
    found = []
    with ThreadPoolExecutor(_FETCHED_AT_ONCE) as pool:
        while versions and len(found) <= steps:
            batch, versions = versions[:_FETCHED_AT_ONCE], versions[_FETCHED_AT_ONCE:]
            fetched = pool.map(lambda version: _sources(kind, name, folder, version), batch)
            for version, files in zip(batch, fetched, strict=True):
                if files and (not found or files != found[-1][1]):
                    found.append((version, files))
    return found[: steps + 1]
