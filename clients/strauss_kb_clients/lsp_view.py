"""The result of `annotate`, in the shapes and positions of the Language Server Protocol."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types as lsp

from strauss_kb.features.editors.annotate import About, Anchored, Annotations
from strauss_kb.features.editors.places import Place

REASSESS = "strauss-kb.reassess"
REBASELINE = "strauss-kb.rebaseline"
OPEN = "strauss-kb.open"
SHOW = "strauss-kb.showChange"
ACCEPT_LIGHT = "strauss-kb.acceptLight"
FOLLOW = "strauss-kb.followMove"
HOLDS = "strauss-kb.holds"
RETIRE = "strauss-kb.retire"

_SEVERITY = {
    "error": lsp.DiagnosticSeverity.Error,
    **dict.fromkeys(("warning", "changed", "gone"), lsp.DiagnosticSeverity.Warning),
}


@dataclass
class View:
    found: Annotations
    lines: list[str]
    units: Callable[[str], int]  # the length of a text in the negotiated encoding

    def diagnostics(self) -> list[lsp.Diagnostic]:
        drift = [
            _diagnostic(self._first_line(each.place), its.kind, f"{its.grade}: {its.message}")
            for each in self.found.anchored
            if (its := each.drift)
        ]
        return drift + [
            _diagnostic(self._range(each.place), each.check, each.note, each.severity)
            for each in self.found.findings
        ]

    def lenses(self) -> list[lsp.CodeLens]:
        return [
            lsp.CodeLens(
                self._first_line(each.place),
                self._command(_headline(each.record, each), OPEN, each),
            )
            for each in self.found.anchored
        ]

    def hover(self, at: lsp.Position) -> lsp.Hover | None:
        texts = [
            _described(each.record, each)
            for each in self.found.anchored
            # A whole file's record would otherwise answer every hover in it.
            if at.line + 1 == each.place.line or (not each.whole_file and _spans(each, at, at))
        ] + [
            _described(each.record)
            for each in self.found.mentions
            if each.record and self._holds(each.place, at)
        ]
        return lsp.Hover(_literal("\n\n".join(texts))) if texts else None

    def definitions(self, at: lsp.Position) -> list[lsp.Location]:
        return [
            lsp.Location(Path(each.target).as_uri(), lsp.Range(start, start))
            for each in self.found.mentions
            if self._holds(each.place, at)
            for start in [lsp.Position(each.target_line - 1, 0)]
        ]

    def actions(self, within: lsp.Range) -> list[lsp.Command]:
        """Bare commands, the one form of code action that every client takes."""
        commands = {
            command.title: command
            for each in self.found.anchored
            if _spans(each, within.start, within.end)
            for command in self._remedies(each)
        }
        return list(commands.values())

    def _remedies(self, anchored: Anchored) -> Iterator[lsp.Command]:
        drift, id_ = anchored.drift, anchored.record.concept_id
        if not drift or drift.kind == "unchecked":
            return
        titles = {SHOW: f"Show the change under {id_}"}
        if drift.grade == "moved":
            titles[FOLLOW] = f"Follow the moved code of {id_}"
        elif drift.grade == "light":
            titles[ACCEPT_LIGHT] = f"Accept the light change under {id_}"
        else:
            if drift.acceptable:
                titles[HOLDS] = f"Say why {id_} still holds"
            titles[RETIRE] = f"Say why {id_} is retired"
        for name, title in titles.items():
            yield self._command(f"{title} ({anchored.anchor})", name, anchored, anchored.anchor)

    def _command(self, title: str, name: str, anchored: Anchored, *more: str) -> lsp.Command:
        arguments = [self.found.workspace, anchored.bundle_path, anchored.record.concept_id, *more]
        return lsp.Command(title=title, command=name, arguments=arguments)

    def _holds(self, place: Place, at: lsp.Position) -> bool:
        span = self._range(place)
        return span.start <= at <= span.end

    def _first_line(self, place: Place) -> lsp.Range:
        if place.end_line > place.line:
            place = Place(place.line, place.column, place.line, len(self.lines[place.line - 1]) + 1)
        return self._range(place)

    def _range(self, place: Place) -> lsp.Range:
        return lsp.Range(
            self._position(place.line, place.column),
            self._position(place.end_line, place.end_column),
        )

    def _position(self, line: int, column: int) -> lsp.Position:
        return lsp.Position(line - 1, self.units(self.lines[line - 1][: column - 1]))


def _spans(anchored: Anchored, start: lsp.Position, end: lsp.Position) -> bool:
    return anchored.place.line <= end.line + 1 and start.line + 1 <= anchored.place.end_line


def _diagnostic(where: lsp.Range, code: str, message: str, level: str = "") -> lsp.Diagnostic:
    severity = _SEVERITY.get(level or code, lsp.DiagnosticSeverity.Information)
    return lsp.Diagnostic(where, message, severity=severity, code=code, source="strauss-kb")


def _headline(record: About, anchored: Anchored | None) -> str:
    drift = f", drift: {anchored.drift.grade}" if anchored and anchored.drift else ""
    return f"{record.concept_id} [{record.standing}{drift}] {record.title or ''}".rstrip()


def _described(record: About, anchored: Anchored | None = None) -> str:
    lines = [
        _headline(record, anchored),
        record.why and f"why: {record.why}",
        record.replaced_by and f"replaced by: {', '.join(record.replaced_by)}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _literal(text: str) -> lsp.MarkupContent:
    """A code block, since some editors render plain text as markdown all the same.

    No line starts with a record's own text, so none can close the fence.
    """
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, f"```text\n{text}\n```")
