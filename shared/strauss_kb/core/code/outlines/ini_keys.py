"""Files of `key = value` lines: INI, `.env` and Java's properties."""

import re

from strauss_kb.core.code.outlines.outline import Outline
from strauss_kb.core.code.outlines.values import Entry, ValueOutline, mapping, scalar

# Each matches a comment, a section's heading, or a key with all the lines of its value.
_STATEMENTS = {
    "ini": r"""^(?P<indent>[ \t]*+)(?: [#;].* | \[(?P<section>.+)][ \t]*(?:[#;].*)?$
        | (?P<key>\S[^=:\n]*+) (?P<sign>[=:]?) (?P<value>.*
          (?:(?:\n[ \t]*+(?:[#;].*+)?+)*?\n(?P=indent)[ \t]++[^#;\s].*+)*+) )""",
    "env": r"""^[ \t]*+(?: \#.* | (?P<export>export[ \t]++)? (?P<key>\S[^=\n]*+) (?P<sign>=?)
        (?P<value> (?:[ \t]*+(?:"(?:[^"\\]|\\[\s\S])*+"|'[^']*+'))?
          (?:"[^"\n]*+"|'[^'\n]*+'|[^ \t\n]|[ \t]++(?!\#))*+ ) .* )""",
    "properties": r"""^[ \t]*+(?: [#!].* | (?P<key>(?:\\.|\S)(?:\\.|[^\s=:])*+) [ \t]*+[=:]?[ \t]*+
        (?P<value>(?:\\[\s\S]|.)*+) )""",
}


def _text(written: str, kind: str) -> str:
    if kind == "properties":
        return re.sub(r"(\\.)|\\\n[ \t]*", lambda match: match[1] or "", written)
    if kind == "env":
        simple = re.fullmatch(r"""(["']?)([\w./:@,+-]*)\1[ \t]*""", written)
        return simple[2] if simple else written
    first, *rest = (row.strip() for row in written.split("\n"))
    return "\n".join([first, *(row for row in rest if row and row[0] not in "#;")])


def outline(text: str, kind: str) -> Outline:
    sections: list[tuple[re.Match[str] | None, list[Entry]]] = [(None, [])]
    ordered = kind == "env" and "$" in text  # a value can use those before it
    for match in re.finditer(_STATEMENTS[kind], text, re.MULTILINE | re.VERBOSE):
        parts = match.groupdict()
        if parts.get("section"):
            sections.append((match, []))
        elif parts["key"]:
            is_bare = parts.get("sign") == ""
            ordered |= is_bare  # it may be a script, as many a `.cfg` is
            type_name = "bare" if is_bare else "exported" if parts.get("export") else "string"
            value = scalar(type_name, _text(parts["value"], kind))
            sections[-1][1].append(Entry(parts["key"].rstrip(), value, *match.span()))
    top = sections[0][1]
    for heading, entries in sections:
        if heading:
            value, end = mapping(entries, ordered=ordered), entries[-1].end if entries else 0
            top.append(Entry(heading["section"], value, heading.start(), end or heading.end()))
    return ValueOutline(text, mapping(top, ordered=ordered))
