"""The benchmarks keep running as the product changes. No time is asserted."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from strauss_kb.dispatch import table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")


def output_of(script, arguments):
    command = [sys.executable, Path(__file__).with_name(script), *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_speed_table_has_a_verdict_for_each_row():
    lines = output_of("speed.py", "--sizes 100 --runs 1").splitlines()[2:]
    rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    verdicts = {row[1]: row[5] for row in rows}
    assert {"CLI `query`", "CLI `write`", "`query` with no daemon"} <= verdicts.keys()
    assert set(verdicts.values()) <= {"met", "short"}


def test_growth_measures_every_verb():
    rows = output_of("growth.py", "--shapes 100 --runs 1")
    verbs = [command.name for command in table.commands() if not command.tool_only]
    verbs.append("watch")
    assert [verb for verb in verbs if not re.search(rf"^\| `{verb}[ `]", rows, re.M)] == []


def test_a_short_soak_loses_nothing():
    report = output_of("soak.py", "--seconds 4 --clients 8 --bases 2 --records 20 --pause 0")
    assert re.search(r"^0 errors; 0 of [1-9][\d,]* writes lost$", report, re.M)
