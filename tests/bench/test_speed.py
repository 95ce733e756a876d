"""The benchmark keeps running as the product changes. No time is asserted."""

import subprocess
import sys
from pathlib import Path


def test_the_table_has_a_verdict_for_each_row():
    script = Path(__file__).with_name("speed.py")
    done = subprocess.run(
        [sys.executable, script, "--sizes", "100", "--runs", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    rows = [[cell.strip() for cell in line.split("|")] for line in done.stdout.splitlines()[2:]]
    verdicts = {row[1]: row[5] for row in rows}
    assert {"CLI `query`", "CLI `write`", "`query` with no daemon"} <= verdicts.keys()
    assert set(verdicts.values()) <= {"met", "short"}
