"""Who is asking. Entry points fill this in; nothing below them reads the process's own state."""

from typing import Annotated

from msgspec import Meta, Struct


class Terminal(Struct, frozen=True, forbid_unknown_fields=True):
    """Present when standard output is a terminal."""

    columns: Annotated[int, Meta(ge=1, le=10_000)] = 80
    color: bool = True


class Caller(Struct, frozen=True, forbid_unknown_fields=True):
    cwd: Annotated[str, Meta(pattern=r"^/[^\x00]*$", description="An absolute path.")]
    actor: str = "unknown"
    umask: Annotated[int, Meta(ge=0, le=0o777)] = 0o022
    terminal: Terminal | None = None
    env: dict[str, str] = {}
