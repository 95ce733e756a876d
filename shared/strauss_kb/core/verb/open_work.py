"""A piece of open work, as workflow state hands it to a brief or the context block."""

from strauss_kb.core.format.text import flatten, headline
from strauss_kb.core.verb.command import Result


class Work(Result):
    kind: str
    id: str
    path: str
    status: str | None
    title: str | None = None
    claimed_by: str | None = None
    needs: list[str] = []
    blocked: str | None = None

    def __str__(self) -> str:
        status, title = headline(self.status or "open"), headline(self.title or "")
        parts = [
            f"- {self.kind} {self.id} [{status}] {title}",
            self.claimed_by and f"claimed by {headline(self.claimed_by)}",
            self.blocked and f"blocked: {headline(self.blocked)}",
            f"needs {headline(', '.join(self.needs))}" if self.needs else None,
        ]
        return flatten(" · ".join(part for part in parts if part))
