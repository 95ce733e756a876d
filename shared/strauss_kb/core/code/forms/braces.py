"""Braces for each `if`, `else` and loop that has none, in the tokens of C and its kin.

Adding them is safer than dropping them, as no `else` changes hands and no scope is lost.
"""

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_HEADS = frozenset({"if", "for", "foreach", "while", "switch"})
_NOT_IN_A_SIMPLE_STATEMENT = _HEADS | {"else", "do", "try", "case", ")", "]", "}"}
_LEADING_WORDS = frozenset(
    [
        "return",
        "goto",
        "throw",
        "delete",
        "new",
        "break",
        "continue",
        "await",
        "yield",
        "assert",
        "co_return",
        "co_yield",
    ]
)


def with_braces(tokens: list[str]) -> list[str]:
    """Where the end of a statement is in doubt, as it is after some macros, it gets none."""
    if _HEADS.isdisjoint(tokens) or (closers := _closers(tokens)) is None:
        return tokens
    padded = [*tokens, "", "", ""]
    ends: dict[int, int] = {}  # of the statement that starts at an index
    rests: dict[int, int] = {}  # of the simple statement that goes on from there
    bodies = []
    for at in reversed(range(len(tokens))):
        token, after = tokens[at], closers.get(at, at) + 1
        if token == ";":
            rests[at] = after
        elif after in rests and _goes_on(token, padded[at - 1]):
            rests[at] = rests[after]
        body = _body(padded, at, closers)
        end = ends.get(body, 0)
        if token == "{":
            ends[at] = after
        elif not body:
            if at in rests and not _may_be_two(padded, at, closers):
                ends[at] = rests[at]
        elif end:
            if padded[body] not in ("{", ";"):
                bodies.append((body, end))
            if token == "do" or (token == "if" and padded[end] == "else"):
                end = ends.get(end + (token == "if"), 0)
            if end and token != "else" and not (token == "if" and padded[end].endswith("\n")):
                ends[at] = end
    before: dict[int, list[str]] = {}
    for start, end in bodies:
        before.setdefault(start, []).append("{")
        before.setdefault(end, []).append("}")
    return [
        each for at, token in enumerate(padded) for each in (*before.get(at, ()), token) if each
    ]


def _closers(tokens: list[str]) -> dict[int, int] | None:
    """By the index of each opening bracket. None if they do not pair up."""
    closers, opened = {}, []
    for at, token in enumerate(tokens):
        if token in _CLOSERS:
            opened.append(at)
        elif token in (")", "]", "}"):
            if not opened or _CLOSERS[tokens[opened[-1]]] != token:
                return None
            closers[opened.pop()] = at
    return None if opened else closers


def _body(tokens: list[str], at: int, closers: dict[int, int]) -> int:
    """Where the statement that this token governs begins, or 0."""
    if tokens[at] in ("else", "do"):
        return at + 1
    if tokens[at] not in _HEADS:
        return 0
    opener = at + 1 + (tokens[at + 1] == "constexpr")
    return closers[opener] + 1 if tokens[opener] == "(" else 0


def _goes_on(token: str, last: str) -> bool:
    if token == "{":
        return last in ("=", "return", "]", ">", "->", "=>")
    return token not in _NOT_IN_A_SIMPLE_STATEMENT and not token.endswith("\n")


def _may_be_two(tokens: list[str], at: int, closers: dict[int, int]) -> bool:
    """`LOCK(a) b();` may be two statements, or one."""
    if not tokens[at].isidentifier() or tokens[at] in _LEADING_WORDS:
        return False
    following = closers[at + 1] + 1 if tokens[at + 1] == "(" else at + 1
    return tokens[following].isidentifier()
