"""Run the real agent runtimes against a scripted model, with no network.

See docs/guides/agents.md.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from runtimes.place import Place
from runtimes.programs import PROGRAMS
from runtimes.scenes import scenes_for

RECORDED = Path(__file__).with_name("recorded")
RECORDED_SCENES = ("loop", "guard", "subagent")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"any of {', '.join(PROGRAMS)}; default all")
    parser.add_argument("--scene", action="append", help="only this scene")
    parser.add_argument("--record", action="store_true", help="keep the payloads for the tests")
    default = Path.home() / ".cache/strauss-kb-runtimes"
    parser.add_argument("--packages", type=Path, default=default, help="where npm installs them")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.programs) - PROGRAMS.keys():
        parser.error(f"no such program: {', '.join(unknown)}")
    programs, packages = [PROGRAMS[n] for n in options.programs or PROGRAMS], options.packages
    if not options.isolated:
        for program in programs:
            install(program, packages / program.name)
        return again_with_no_network()
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "there is a route out"
    passed = [
        play(program, scene, packages.resolve(), options.record)
        for program in programs
        for scene in scenes_for(program)
        if not options.scene or scene.__name__ in options.scene
    ]
    print(f"{sum(passed)} of {len(passed)} passed")
    return 0 if passed and all(passed) else 1


def install(program, folder):
    manifest = folder / "node_modules" / program.package / "package.json"
    if not manifest.exists() or json.loads(manifest.read_text())["version"] != program.version:
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
        wanted = f"{program.package}@{program.version}"
        subprocess.run(["npm", "install", "--prefix", folder, *quiet, wanted], check=True)


def again_with_no_network():
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    inside = [*unshare, "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"]).returncode:
        return "The runtimes run only in a network namespace, which needs Linux's unshare and ip."
    return subprocess.run([*inside, sys.executable, *sys.argv, "--isolated"]).returncode


def play(program, scene, packages, record):
    folder, title = Path(tempfile.mkdtemp(prefix="kb", dir="/tmp")), scene.__name__
    place = Place(folder, program, packages)
    try:
        scene(place)
    except (AssertionError, subprocess.TimeoutExpired):
        print(f"FAILED  {program.name} {program.version} {title}: see {folder}", flush=True)
        traceback.print_exc(limit=-1)
        return False
    finally:
        place.close()
    if record and title in RECORDED_SCENES:
        lines = [cleaned(call, place) for call in place.hook_calls()]
        place.put(RECORDED / f"{program.name}.{title}.jsonl", "".join(lines))
    shutil.rmtree(folder, ignore_errors=True)
    print(f"passed  {program.name} {program.version} {title}", flush=True)
    return True


def cleaned(call, place):
    """One line, without this machine's paths, or the bulk that no hook reads."""
    payload = call["payload"]
    del call["answer"]
    for key in payload.keys() & {"tool_response", "tool_result"}:
        payload[key] = {}
    for key in filter(lambda key: "transcript" in key.lower(), payload):
        payload[key] = "/transcript"
    text = json.dumps(call).replace(str(place.repo), "{ROOT}")
    return re.sub(re.escape(str(place.folder)) + r'[^"\s\\]*', "/elsewhere", text) + "\n"


if __name__ == "__main__":
    sys.exit(main())
