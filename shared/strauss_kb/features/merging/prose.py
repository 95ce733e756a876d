"""Merging a record's body. Only two edits to one sentence conflict."""

import re
from typing import NamedTuple

from strauss_kb.core.format.body import is_generated_line
from strauss_kb.core.format.three_way import as_set
from strauss_kb.core.git.repository import Git

_SENTENCE = re.compile(r".+?(?:[.!?](?= )|\n|\Z)|\n")


class Prose(NamedTuple):
    text: str
    is_clean: bool


def merged_prose(git: Git, base: str, ours: str, theirs: str) -> Prose:
    plain = Prose(*git.merge_text(base, ours, theirs))
    if plain.is_clean:
        return plain
    written, generated = zip(*map(_apart, (base, ours, theirs)), strict=True)
    text, is_clean = git.merge_text(*map(_one_sentence_a_line, written))
    if not is_clean:
        return plain
    lines = as_set(*generated) or []
    footnotes = "\n".join(line for line in lines if line.startswith("[^"))
    blocks = [_rejoined(text).rstrip("\n"), *(line for line in lines if not line.startswith("[^"))]
    return Prose("\n\n".join(filter(None, [*blocks, footnotes])) + "\n", True)


def _apart(body: str) -> tuple[str, list[str]]:
    """What people wrote, and the link sentences and footnotes, which are sets."""
    blocks = re.split(r"\n{2,}(?=\S)", body.rstrip("\n"))
    generated = [each for each in blocks if all(map(is_generated_line, each.split("\n")))]
    if not generated:
        return body.rstrip("\n") + "\n", []
    written = "\n\n".join(each for each in blocks if each not in generated)
    return written + "\n", [line for each in generated for line in each.split("\n")]


def _one_sentence_a_line(text: str) -> str:
    """Git takes changes to neighbouring lines for a conflict, so a rule stands between each two."""
    return "".join(f"s{each.replace(chr(10), chr(1))}\n-\n" for each in _SENTENCE.findall(text))


def _rejoined(text: str) -> str:
    return "".join(line[1:] for line in text.split("\n") if line[:1] == "s").replace("\1", "\n")
