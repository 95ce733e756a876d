"""What a format's module must say for `import` to read a folder of it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from strauss_kb.features.exchange.formats.original import INDEXES, Original

_NOT_DECISIONS = ("agents", "claude", "gemini", "contributing", "license", "code-of-conduct")


def _template_or_index(original: Original) -> str | None:
    words = re.findall(r"[a-z]+", original.name.lower())
    # 0007-email-template.md is a decision; 0000-template.md is not.
    only_that = set(words) <= {"template", "adr", "madr", "decision", "record", "rfc", "kep"}
    in_templates = "templates" in Path(original.file).parts
    if ("template" in words and (only_that or not original.number)) or (
        in_templates and not original.number
    ):
        return "a template"
    if not original.number and "-".join(words) in _NOT_DECISIONS:
        return "instructions for contributors"
    is_first = not original.number.strip("0-")
    return "an index" if is_first and original.name.lower().strip("_") in INDEXES else None


class Format(NamedTuple):
    name: str
    title: str
    fits: Callable[[list[Original]], bool]  # given all the files of a folder
    why_skipped: Callable[[Original], str | None] = _template_or_index
    typed: bool = False  # a file gives its type and its facts in frontmatter


def pages_of(found: list[Original]) -> list[Original]:
    return [each for each in found if each.stem.lower() not in INDEXES]
