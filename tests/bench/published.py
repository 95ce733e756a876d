"""Published source code for the benchmarks, fetched once with the registries' own tools.

A package is `KIND:NAME[:FOLDER]`, as in `pypi:click==8.1.7`, `sdist:pythonnet==3.0.3:src`,
`npm:rxjs@7.8.1:src`, `deb:ruby-rack`, `debsrc:scala-xml` or `conda:openjdk=17`. For `debsrc`, apt
needs `deb-src` among its sources.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_UV = Path(sys.executable).with_name("uv")
STORE = Path(os.environ.get("STRAUSS_KB_BENCH_STORE", f"{tempfile.gettempdir()}/strauss-kb-bench"))


def _run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def _pypi(name, into):
    _run(
        _UV,
        "pip",
        "install",
        "--no-deps",
        "--only-binary",
        ":all:",
        "--target",
        ".",
        name,
        cwd=into,
    )


def _sdist(name, into):
    """pip runs the package's build backend, to learn its version."""
    only_source = "--no-binary", name.partition("==")[0]
    _run(_UV, "tool", "run", "pip", "download", "--no-deps", *only_source, name, cwd=into)
    _untar(next(into.glob("*.tar.gz")))


def _npm(name, into):
    _untar(into / json.loads(_run("npm", "pack", "--json", name, cwd=into))[0]["filename"])


def _untar(archive):
    _run("tar", "xf", archive, "--strip-components=1", cwd=archive.parent)
    archive.unlink()


def _deb(name, into):
    _run("apt-get", "download", name, cwd=into)
    (archive,) = into.glob("*.deb")
    _run("dpkg-deb", "--extract", archive, ".", cwd=into)
    archive.unlink()


def _debsrc(name, into):
    _run("apt-get", "source", "--download-only", name, cwd=into)
    _untar(min(into.glob("*.orig.tar.*")))  # and not its signature


def _conda(name, into):
    _run(
        "micromamba",
        "create",
        "-yq",
        "--no-deps",
        "-c",
        "conda-forge",
        "-p",
        into / "env",
        name,
        cwd=into,
    )


_KINDS = {
    "pypi": _pypi,
    "sdist": _sdist,
    "npm": _npm,
    "deb": _deb,
    "debsrc": _debsrc,
    "conda": _conda,
}


def fetch(package):
    """Its folder. A JDK's `src.zip` is unpacked as `src`."""
    kind, name, *inside = package.split(":")
    folder = STORE / re.sub(r"[^\w.@=-]", "_", f"{kind}-{name}")
    if not folder.exists():
        STORE.mkdir(exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=STORE))
        _KINDS[kind](name, scratch)
        for archive in [each for each in scratch.rglob("src.zip") if each.is_file()][:1]:
            shutil.unpack_archive(archive, scratch / "src")
        scratch.rename(folder)
    return folder.joinpath(*inside)


def files_in(package, *endings, most_bytes=200_000):
    found = (each for each in fetch(package).rglob("*") if each.name.endswith(endings))
    return sorted(
        f for f in found if f.is_file() and not f.is_symlink() and f.stat().st_size <= most_bytes
    )
