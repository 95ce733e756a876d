"""The definition that a name in prose means, where the repository has only one."""

import re
from collections.abc import Sequence
from posixpath import basename

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.symbols import symbols_in
from strauss_kb.core.format.anchor import Anchor

MAX_FILES_PARSED = 12  # for one name
_KEYWORD = r"\b(?:class|def|fn|func|function|type|struct|interface|enum|trait|const|module) +"
_NO_KEYWORD = r"^(?![ \t]*(?:import|from|use|return)\b)[\w \t*()]*\b"


def only_definition(chain: tuple[str, ...], mentioning: Sequence[SourceFile]) -> Anchor | None:
    found = {
        Anchor(source.path, symbol.address)
        for source in _may_define(chain[-1], mentioning)
        for symbol in symbols_in(source) or ()
        if symbol.chain[-len(chain) :] == chain and not symbol.local
    }
    return found.pop() if len(found) == 1 else None


def _may_define(name: str, sources: Sequence[SourceFile]) -> Sequence[SourceFile]:
    """Few enough to parse. None, where too many seem to define it."""
    named = {each for each in sources if name in basename(each.path)}
    for before in (_NO_KEYWORD, _KEYWORD):
        if len(sources) > MAX_FILES_PARSED:
            defining = re.compile(rf"(?:{_KEYWORD}|{before}){re.escape(name)}\b", re.M)
            sources = [each for each in sources if each in named or defining.search(each.text)]
    return sources if len(sources) <= MAX_FILES_PARSED else ()
