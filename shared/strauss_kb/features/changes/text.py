"""What `check` reports, and its forms for people and GitHub Actions."""

import os
import posixpath
from pathlib import Path

from strauss_kb.core.format.finding import Finding, Severity
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.verb.command import Result

MAX_DEAD_ANCHORS_SHOWN = 50


class CheckFinding(Result):
    severity: Severity
    check: str
    concept_id: str
    message: str
    file: str
    line: int
    now: str | None = None
    grade: str | None = None
    bundle_path: str | None = None  # with --all-bases

    @classmethod
    def of(cls, found: Finding, base: Path, root: Path) -> "CheckFinding":
        file = os.path.relpath(base / (found.file or f"{found.concept_id}.md"), root)
        what = found.severity, found.check, found.concept_id, flatten(found.note)
        return cls(*what, file, found.line or 1, found.now, found.grade)

    @property
    def tag(self) -> str:
        return "light" if self.grade == "light" and self.check == "changed" else self.check


class Checked(Result):
    ok: bool
    record_count: int
    anchors_checked: int
    anchors_unstamped: int
    errors: int
    warnings: int
    findings: list[CheckFinding]
    folder: str = "."  # where the findings' paths start, from the repository's root

    @classmethod
    def of_all(cls, parts: list["Checked"]) -> "Checked":
        """A fault in a manifest is found from every base under it, and told once."""
        once = {(f.file, f.line, f.concept_id, f.message): p for p in parts for f in p.findings}
        findings = [
            f
            for part in parts
            for f in part.findings
            if once[f.file, f.line, f.concept_id, f.message] is part
        ]
        errors = sum(finding.severity == "error" for finding in findings)
        return cls(
            ok=not errors,
            record_count=sum(part.record_count for part in parts),
            anchors_checked=sum(part.anchors_checked for part in parts),
            anchors_unstamped=sum(part.anchors_unstamped for part in parts),
            errors=errors,
            warnings=len(findings) - errors,
            findings=findings,
            folder=parts[0].folder,
        )

    def from_top(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path))

    def for_reading(self) -> tuple[list[CheckFinding], list[str]]:
        """Warnings of anchors that were never watched must not bury the rest."""
        dead = [f for f in self.findings if f.check == "unresolved" and f.severity == "warning"]
        if len(dead) <= MAX_DEAD_ANCHORS_SHOWN:
            return self.findings, []
        rest = [f for f in self.findings if f.check != "unresolved" or f.severity != "warning"]
        more = len(dead) - MAX_DEAD_ANCHORS_SHOWN
        left_out = f"Unstamped anchors that point at nothing: {more:,} more, which --json lists."
        return rest + dead[:MAX_DEAD_ANCHORS_SHOWN], [left_out]

    @property
    def summary(self) -> str:
        unstamped = counted(self.anchors_unstamped, "anchor")
        return (
            f"{counted(self.errors, 'error')}, {counted(self.warnings, 'warning')} in "
            f"{counted(self.record_count, 'record')} and {counted(self.anchors_checked, 'anchor')}."
        ) + bool(self.anchors_unstamped) * (
            f" Not watched: {unstamped} with no stamp; see `strauss-kb anchor-resolve --all`."
        )


def as_text(result: Checked) -> str:
    shown, left_out = result.for_reading()
    rows = (
        flatten(f"{f.severity}: {f.file}:{f.line}: {f.concept_id}: {f.message} [{f.tag}]")
        for f in shown
    )
    return "\n".join([*rows, *left_out, result.summary])


def as_github(result: Checked) -> str:
    rows = (
        f"::{f.severity} file={_escaped(result.from_top(f.file), ':,')},line={f.line},"
        f"title={_escaped(f'{f.concept_id} ({f.tag})', ':,')}::{_escaped(f.message)}"
        for f in result.findings
    )
    return "\n".join([*rows, result.summary])


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in "%\r\n" or c in also else c for c in text)
