"""What `check` reports, and its forms for people, GitHub Actions and code scanners."""

import msgspec

from strauss_kb.core.format.finding import Severity
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.verb.command import Result


class CheckFinding(Result):
    severity: Severity
    check: str
    concept_id: str
    message: str
    file: str
    line: int
    now: str | None = None
    grade: str | None = None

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
    rows = (
        flatten(f"{f.severity}: {f.file}:{f.line}: {f.concept_id}: {f.message} [{f.tag}]")
        for f in result.findings
    )
    return "\n".join([*rows, result.summary])


def as_github(result: Checked) -> str:
    rows = (
        f"::{f.severity} file={_escaped(f.file, ':,')},line={f.line},"
        f"title={_escaped(f'{f.concept_id} ({f.tag})', ':,')}::{_escaped(f.message)}"
        for f in result.findings
    )
    return "\n".join([*rows, result.summary])


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in "%\r\n" or c in also else c for c in text)


def as_sarif(result: Checked) -> str:
    from urllib.parse import quote

    rules = [{"id": check} for check in sorted({f.check for f in result.findings})]
    results = [
        {
            "ruleId": f.check,
            "level": f.severity,
            # Brackets would be read as a link.
            "message": {
                "text": f"{f.concept_id}: {f.message}".replace("[", r"\[").replace("]", r"\]")
            },
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(f.file)},
                        "region": {"startLine": f.line},
                    }
                }
            ],
        }
        for f in result.findings
    ]
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": {"name": "strauss-kb", "rules": rules}}, "results": results}],
    }
    return msgspec.json.format(msgspec.json.encode(log), indent=2).decode()
