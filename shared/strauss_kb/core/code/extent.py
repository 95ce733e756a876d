"""The lines of a whole definition, which for C or a long constant are more than the hash covers."""

from strauss_kb.core.code.fingerprint_extent import find_node, pieces_of
from strauss_kb.core.code.fingerprint_rules import rules_for
from strauss_kb.core.code.grammar import ENCODING, parse
from strauss_kb.core.code.source import SourceFile


def whole_lines(source: SourceFile, symbol: str) -> tuple[int, int] | None:
    if not (source.language and source.fingerprint(symbol)):
        return None
    rules, data = rules_for(source.language), source.text.encode(ENCODING)
    node = find_node(source, symbol, parse(source.language, source.text).root_node, data, rules)
    nodes = [piece[0] for piece in pieces_of(node, data, rules)] if node else []
    if not nodes:
        return None
    start, end = min(n.start_point for n in nodes), max(n.end_point for n in nodes)
    return start.row + 1, end.row + bool(end.column)
