"""Print how many published decision documents `import` reads rightly, wrongly and not at all.

The labels are model-labelled, from each file's own text. A file that states no status is proposed.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from published import fetch

NOT_DECISIONS = ("index", "readme", "template", "nxep-template")
# Each log's usual status, then the others by how their files' names start.
LOGS = {
    "sdist:openedx-authz==1.35.0:docs/decisions": (
        "draft",
        {"accepted": "0001 0002 0003 0004 0014", "proposed": "0027"},
    ),
    "sdist:openedx-filters==3.16.0:docs/decisions": ("draft", {"accepted": "0001 0002 0003 0008"}),
    "sdist:edx-event-bus-redis==1.1.2:docs/decisions": ("accepted", {"proposed": "0001"}),
    "sdist:networkx==3.4.2:doc/developer/nxeps": ("accepted", {"draft": "nxep-0003 nxep-0004"}),
    "sdist:tuf==5.1.0:docs/adr": ("accepted", {"proposed": "0002 0005 0006 0010"}),
    "sdist:adr-viewer==1.4.0:doc/adr": ("accepted", {"superseded": "0003"}),
    "sdist:adrpy-ai==0.1.0:doc/adr": ("accepted", {"superseded": "ADR0003"}),
}


def statuses_in(folder):
    command = [Path(sys.executable).with_name("strauss-kb"), "import", folder, "--dry-run"]
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run([*command, "--json"], cwd=scratch, stdout=subprocess.PIPE)
    return {row["file"]: row["status"] for row in json.loads(done.stdout)["imported"]}


def main():
    os.environ["PIP_IGNORE_REQUIRES_PYTHON"] = "1"  # only their documents are used
    total = Counter()
    for package, (usual, others) in LOGS.items():
        folder, tally = fetch(package), Counter()
        found = statuses_in(folder)
        for name in sorted(path.name for path in folder.iterdir() if path.is_file()):
            if Path(name).stem.lower() in NOT_DECISIONS and name not in found:
                continue
            labels = (s for s, starts in others.items() if name.startswith(tuple(starts.split())))
            label, status = next(labels, usual), found.get(name)
            tally["right" if status == label else "wrong" if status else "refused"] += 1
            tally["wrongly current"] += status == "accepted" != label
        print(package, dict(tally))
        total.update(tally)
    print("all", dict(total))


if __name__ == "__main__":
    main()
