"""What a file says it imports, from a scan that steps over comments and strings."""

import re
from collections.abc import Callable, Iterator
from sys import intern

_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_C_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"

_GAP = r"(?:[ \t]|\\\n)"
_PYTHON = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
    rf"|{_QUOTED}"
    rf"|[\n;:][ \t]*+(?:from\b{_GAP}*+(?P<module>[\w.]+){_GAP}*)?\bimport\b{_GAP}*+"
    r"(?P<names>\((?:[\w\s,]++|#[^\n]*+)*+|(?:[\w.,* \t]++|\\\n)*+)",
    re.S,
)

_SPACE = rf"(?:\s++|{_C_COMMENT})*+"
_SCRIPT = (
    rf"{_C_COMMENT}|{_QUOTED}|`"
    # A slash starts a regular expression only where a value may stand.
    r"|(?:[(,=:\[!&|?;]|=>|return)\s*+/(?![/*])(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/"
    rf"|(?:from(?<![\w$.]from)|import(?<![\w$.]import)(?:\s*+\()?|require(?<![\w$.]require)\s*+\()"
    rf"""{_SPACE}["'](?P<module>[^"'\n]++)["']"""
)
_OUTSIDE_TEMPLATE = re.compile(_SCRIPT, re.S)
_INSIDE_TEMPLATE = re.compile(_SCRIPT + "|[{}]", re.S)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+(\$\{|`|)", re.S)

_GO = re.compile(rf'{_C_COMMENT}|["`](?P<module>[^"`\n]*+)["`]|(?P<word>\w++)', re.S)


def _python(text: str) -> Iterator[str]:
    """`import a.b` gives `a.b`, and `from a import b` gives `a:b`."""
    text = "\n" + text
    last = text.rfind("import")
    for found in _PYTHON.finditer(text):
        if found.start() > last:
            return
        if found["names"]:
            for item in re.sub(r"#.*|[(\\]", " ", found["names"]).split(","):
                for name in item.split()[:1]:
                    yield f"{found['module']}:{name}" if found["module"] else name


def _script(text: str) -> Iterator[str]:
    last = max(map(text.rfind, ("from", "import", "require")))
    opened: list[str] = []  # each `${` of a template, and the braces inside it
    at = 0
    while at <= last and (
        found := (_INSIDE_TEMPLATE if opened else _OUTSIDE_TEMPLATE).search(text, at)
    ):
        at, token = found.end(), found[0]
        if found["module"]:
            yield found["module"]
        elif token == "{":
            opened.append(token)
        elif token == "`" or (token == "}" and opened.pop() == "${"):
            rest = _TEMPLATE_TEXT.match(text, at)
            assert rest
            at = rest.end()
            if rest[1] == "${":
                opened.append("${")


def _go(text: str) -> Iterator[str]:
    """Before the first declaration, every string is an import."""
    for found in _GO.finditer(text):
        if found["word"] in ("func", "type", "var", "const"):
            return
        if found["module"]:
            yield found["module"]


_SCANNERS: dict[str | None, Callable[[str], Iterator[str]]] = {
    "python": _python,
    "javascript": _script,
    "typescript": _script,
    "tsx": _script,
    "go": _go,
}


def specifiers(language: str | None, data: bytes) -> tuple[str, ...]:
    if language not in _SCANNERS:
        return ()
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return tuple(map(intern, dict.fromkeys(_SCANNERS[language](text))))  # most files share them
