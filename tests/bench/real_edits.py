"""Edits that change what code does, many of which look like formatting."""

import ast
import re
from collections import defaultdict

from strauss_kb.core.code.grammar import ENCODING, encoded, node_text, parse

_SWAPS = "+ -,- +,* /,< <=,> >=,<= <,>= >,+= -=,== !=,!= ==,=== ==,!== !=,&& ||,|| &&,and or,or and"
OPERATORS = dict(pair.split() for pair in _SWAPS.split(","))
BOOLEANS = {"True": "False", "False": "True", "true": "false", "false": "true"}
_RANKS = {"||": 1, "or": 1, "&&": 2, "and": 2, "==": 3, "!=": 3, "+": 4, "-": 4, "*": 5, "/": 5}
_BLOCKS = ("block", "compound_statement", "statement_block")
_GOVERNORS = ("if_statement", "for_statement", "while_statement", "foreach_statement")
_JUMPS = ("return_expression", "break_expression", "continue_expression")
_CONTENTS = ("string_content", "string_fragment", "interpreted_string_literal_content")
_CONTENTS += ("line_str_text", "quoted_content")
_ARGUMENTS = ("argument_list", "arguments", "value_arguments")
_BINARY = ("additive_", "multiplicative_", "comparison_expr", "equality_", "conjunction_", "disj")
_TRIES = 4


def _code(node):
    return [child for child in node.named_children if not child.is_extra]


def _rank(node):
    operator = node.child_by_field_name("operator")
    return operator and node.child_by_field_name("left") and _RANKS.get(operator.type)


def _is_binary(node):
    return node.child_by_field_name("left") or node.type.startswith(_BINARY)


def _of_tokens(node, text):
    """The kind and the new text of each."""
    parent = node.parent
    is_mark = not node.is_named or node.type.endswith(("operator_identifier", "_operator"))
    if is_mark and text in OPERATORS and _is_binary(parent):
        yield "operator", OPERATORS[text]
    elif text in BOOLEANS and node.type not in _CONTENTS:
        yield "boolean", BOOLEANS[text]
    elif node.type in _CONTENTS:
        yield "string text", f"z{text}"
        if not parent.type.startswith("bare_"):  # in `%w[a b]`, a space is layout
            yield "string space", f"{text} "
    elif node.type == "string":  # in Scala it has no parts
        yield "string space", re.sub('^("""|")', r"\1 ", text)
    elif text.isdecimal() and node.is_named:
        yield "number", f"{text}1"
    elif node.type.endswith("identifier") or node.type in (
        "name",
        "constant",
        "value_name",
        "word",
    ):
        yield "name", f"z{text}"
        if text.swapcase() != text and node.type != "name":
            yield "case of a name", text.swapcase()
    elif node.type == "preproc_arg":
        yield "macro body", f"1 + {text}"
    elif node.type == "heredoc_content" and re.search(r"\w \w", text):
        yield "heredoc space", re.sub(r"(\w) (\w)", r"\1  \2", text, count=1)
    elif node.type == "simple_symbol":
        yield "symbol to string", f'"{text[1:]}"'


def _of_nodes(node, text, language, data):
    parts = _code(node)
    texts = [node_text(part, data) for part in parts[:3]]
    if node.type in _ARGUMENTS and len(parts) == 2 and text[0] == "(":
        if "".join(texts[0].split()) != "".join(texts[1].split()):
            yield "swap arguments", f"({texts[1]}, {texts[0]})"
    elif node.type.startswith("parenthesized_") and len(parts) == 1:
        if (_rank(node.parent) or 0) > (_rank(parts[0]) or 9):
            yield "drop parentheses", text[1:-1]
    elif node.type == "pair" and language == "ruby" and len(parts) == 2:
        if re.fullmatch(r"""(["'])\w+\1""", texts[0]) and node.children[1].type == "=>":
            yield "string key to symbol", f"{texts[0]}: {texts[1]}"
    elif node.type == "string" and language in ("ruby", "php") and re.search(r"\\n|#\{", text):
        other = {"'": '"', '"': "'"}.get(text[0])
        is_special = "\\\\" not in text and (language == "ruby" or "\\n" in text)
        if other and other not in text and is_special:
            yield "quotes that matter", f"{other}{text[1:-1]}{other}"
    elif node.type in ("expression_statement", "return_statement") and parts:
        yield "drop statement", "pass" if language == "python" else "{}"
        is_script = language in ("javascript", "typescript")
        if is_script and node.type == "return_statement" and node.parent.type in _BLOCKS:
            yield "break after return", text.replace("return", "return\n", 1)
    elif node.type == "call_expression" and node.parent.type == "statements":
        yield "drop statement", ""
    elif node.type == "control_structure_body" and text[0] == "{" and parts and _code(parts[0])[1:]:
        yield "drop braces that matter", text[1:-1]
    elif node.type == "block" and language == "rust" and parts:
        last = parts[-1]
        gives_value = node.parent.child_by_field_name("return_type")
        if gives_value and last.type.endswith("_expression") and last.type not in _JUMPS:
            at = len(data[node.start_byte : last.end_byte].decode(ENCODING))
            yield "semicolon on a value", f"{text[:at]};{text[at:]}"


def _of_blocks(node, language, data):
    """Moves the end of an `if` or a loop. Gives the kind, a range of bytes and the new text."""
    governors = ("if_expression", "while_expression") if language == "scala" else _GOVERNORS
    if node.type not in governors or node.child_by_field_name("alternative"):
        return
    body, following = _code(node)[-1], node.next_named_sibling
    inside = _code(body) if body.type in _BLOCKS else []
    if language == "python":
        if len(inside) > 1 and inside[-1].start_point.row == inside[-1].end_point.row:
            shift = inside[-1].start_point.column - node.start_point.column
            yield "dedent", inside[-1].start_byte - shift, inside[-1].start_byte, ""
        return
    text = node_text(body, data)
    if following and following.type.endswith("_statement") and node.parent.type != node.type:
        taken = f"{text[:-1] if inside else '{' + text}\n{node_text(following, data)}\n}}"
        if inside or body.type == "expression_statement":
            yield "braces take in a statement", body.start_byte, following.end_byte, taken
    if len(inside) > 1:
        yield "drop braces that matter", body.start_byte, body.end_byte, text[1:-1]


def _as_written(node, language, data):
    """Kotlin is parsed after a respelling, which keeps the rows but not the columns."""
    if language != "kotlin":
        return [node]
    pending, rows = [parse(language, data.decode(ENCODING)).root_node], _rows(node)
    for each in pending:
        pending += (c for c in each.children if _rows(c)[0] <= rows[0] and rows[1] <= _rows(c)[1])
    return [each for each in pending if (each.type, _rows(each)) == (node.type, rows)][:1]


def _rows(node):
    return node.start_point.row, node.end_point.row


def _options(defined, language, data):
    found, pending = defaultdict(list), _as_written(defined.content.node, language, data)
    while pending:
        node = pending.pop()
        is_docstring = node.type == "expression_statement" and "string" in node.children[0].type
        is_own = node in defined.content.names or (
            language == "kotlin" and node_text(node, data) == defined.name
        )
        is_prose = "comment" in node.type or node.type in ("preproc_region", "preproc_endregion")
        if is_prose or is_docstring or is_own:
            continue
        pending += node.children
        text = node_text(node, data)
        edits = _of_nodes(node, text, language, data) if node.children else _of_tokens(node, text)
        for kind, new in edits:
            found[kind].append((node.start_byte, node.end_byte, new))
        for kind, *edit in _of_blocks(node, language, data):
            found[kind].append(edit)
    return found


def _is_valid(language, before, after):
    if language != "python":
        return not parse(language, after).root_node.has_error or (
            parse(language, before).root_node.has_error
        )
    try:
        ast.parse(after)
    except SyntaxError:
        return False
    return True


def edited(text, language, defined, chance, seen):
    """The kind of one edit to the definition, and the file after it. Rare kinds go first."""
    text = text.removeprefix("\ufeff")  # as the outline's offsets leave it out
    data = encoded(text)
    options = _options(defined, language, data)
    for kind in sorted(options, key=lambda kind: (seen[kind], kind)):
        for start, end, new in chance.sample(options[kind], min(_TRIES, len(options[kind]))):
            after = data[:start].decode(ENCODING) + new + data[end:].decode(ENCODING)
            if after != text and _is_valid(language, text, after):
                return kind, after
    return None, text
