"""A change and its claims, as text."""

from collections.abc import Iterator

from strauss_kb.core.drift.unsettled import NO_FILE_FITS, Claim, CodeChange
from strauss_kb.core.format.text import few, flatten, headline

MAX_CLAIMS_SHOWN = 20


def heading(change: CodeChange) -> str:
    return flatten(f"{change.grade}: {change.anchor} {change.what}")


def remarks(change: CodeChange) -> Iterator[str]:
    if change.urgent:
        yield flatten(f"First because {change.urgent}.")
    if change.note:
        yield change.note + " This is the code now:" * bool(change.code)
    if change.candidates:
        yield flatten(f"It may now be {few(change.candidates)}.")


def claim_line(claim: Claim) -> str:
    why = f" · why: {headline(claim.why)}" if claim.why and claim.why != claim.title else ""
    why += "".join(f" · a side of the merge said: {headline(each)}" for each in claim.accepted)
    return f"{claim.concept_id} [{claim.standing}] {headline(claim.title or '(untitled)')}{why}"


def next_step(change: CodeChange) -> str:
    from shlex import quote

    if change.grade in ("light", "moved"):
        return f"strauss-kb settle {'--moved' if change.grade == 'moved' else '--light --holds'}"
    place = "FOLDER/" if change.note == NO_FILE_FITS else "FILE#SYMBOL"
    how = f"--to {place}" if change.grade == "gone" or change.names_nothing else "--holds"
    return flatten(f"strauss-kb settle --at {quote(change.anchor)} {how} --reason WHY")


def change_lines(change: CodeChange, shown: dict[str, str]) -> Iterator[str]:
    """`shown` remembers each diff, so that none is printed twice."""
    yield from (heading(change), *remarks(change))
    code = change.diff or change.code or ""
    if code and shown.setdefault(code, change.anchor) != change.anchor:
        yield flatten(f"The diff is that of {shown[code]}, above.")
    elif code:
        yield from (f"    {line}" for line in code.split("\n"))
    yield from (f"- {claim_line(each)}" for each in change.records[:MAX_CLAIMS_SHOWN])
    if rest := change.records[MAX_CLAIMS_SHOWN:]:
        yield f"- and {len(rest)} more; --json has all"
