"""Two branches of one base, and real git to join them."""

import os
import subprocess

PAY = "def charge(cents):\n    low = 1\n    a = b = 0\n    c = 0\n    high = 100\n    return low\n"
LOW, HIGH = PAY.replace("= 1\n", "= 2\n"), PAY.replace("100", "200")
BODY = "Charges have a floor. They have a ceiling too. Both are in cents."


def holds(reason):
    return f"settle fact.a --holds --reason {reason}"


def sentence(old, new):
    return lambda kb: kb.path("fact.a").write_text(kb.path("fact.a").read_text().replace(old, new))


class Team:
    def __init__(self, kb, repo):
        self.kb, self.repo = kb, repo

    def start(self, *steps):
        self.repo.write("pay.py", PAY)
        self.kb.write(
            "fact",
            "a",
            tags=["old"],
            anchors=[{"file": "pay.py", "symbol": "charge"}],
            sections={"Claim": BODY},
        )
        self.kb.write("open-question", "q")
        self.take("anchor-resolve --all", *steps)

    def take(self, *steps):
        """A step is pay.py's new text, a command line or a function."""
        for step in steps:
            if callable(step):
                step(self.kb)
            elif "\n" in step:
                self.repo.write("pay.py", step)
            else:
                self.kb.text(*step.split())
        self.repo.commit()

    def diverge(self, one, two):
        for name, steps in (("one", one), ("two", two)):
            self.repo.git("switch", "--quiet", "--create", name, "main")
            self.take(*steps)

    def join(self, *how, env=None):
        """What git and the driver said."""
        done = subprocess.run(
            ["git", *(how or ("merge", "one"))],
            cwd=self.repo,
            env=env,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr

    @property
    def conflicts(self):
        names = self.repo.git("diff", "--name-only", "--diff-filter=U").split()
        return [os.path.basename(name) for name in names]

    def as_the_merge_button(self):
        self.repo.write(".git/info/attributes", "* merge=text\n")
