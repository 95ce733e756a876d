"""A person at a real terminal."""

import os
import pty
import select
import subprocess

from support.environment import program


class Person:
    def __init__(self, kb, *argv):
        self.screen, (self._fd, theirs) = "", pty.openpty()
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = subprocess.Popen(
            [program("strauss-kb"), *argv], cwd=kb.root, env=kb.env | {"TERM": "xterm"}, **ends
        )
        os.close(theirs)
        self._read = 0

    def sees(self, text):
        while (at := self.screen.find(text, self._read)) < 0:
            assert select.select([self._fd], [], [], 60)[0], self.screen
            self.screen += os.read(self._fd, 4096).decode(errors="replace")
        self._read = at + len(text)

    def answers(self, question, keys):
        self.sees(question)
        os.write(self._fd, keys.encode())
