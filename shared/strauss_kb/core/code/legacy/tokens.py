"""The token stream behind an `ast` hash. Stored hashes depend on every quirk here."""

from strauss_kb.core.code.grammar import ENCODING, node_text, parse_encoded

# JavaScript's, which is not Python's.
WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def token_stream(language: str, text: str) -> str:
    """The leaves of `text` parsed on its own, less comments."""
    encoded = text.encode(ENCODING)
    tokens = []
    pending = [parse_encoded(language, encoded).root_node]
    while pending:
        node = pending.pop()
        if "comment" in node.type:
            continue
        if node.child_count:
            pending += reversed(node.children)
        elif token := node_text(node, encoded).strip(WHITESPACE):
            tokens.append(token)
    return " ".join(tokens)
