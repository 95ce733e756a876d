"""Vue and Svelte files: the definitions of their scripts, and the lines of all else."""

import re

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.outlines.embedded import EmbeddedOutline
from strauss_kb.core.code.outlines.listed import digests_of
from strauss_kb.core.code.outlines.outline import Definition, Digests, Leaf, Outline
from strauss_kb.core.code.outlines.syntax import SyntaxOutline

_SCRIPT = re.compile(
    r"""<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^<>"'])*+)(?<!/)>(.*?)(?:</script|\Z)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\b(?:lang|type)=["']?(?:(?:text|application)/)?(\w+)""")
_LANGUAGES = {
    **dict.fromkeys(("js", "jsx", "javascript", "module", "babel"), "javascript"),
    **dict.fromkeys(("ts", "typescript"), "typescript"),
    "tsx": "tsx",
}
_INDENTATION_COUNTS = re.compile(
    r"""<pre\b|<textarea\b|white-?space|\blang=["']?+(?!ts|js|s?css|less|postcss|typescript)"""
)


class ComponentOutline(EmbeddedOutline):
    def __init__(self, text: str, kind: str) -> None:
        code, markup, languages, position = list[str](), list[str](), {"javascript"}, 0
        self._scripts: list[tuple[str, str]] = []
        for match in _SCRIPT.finditer(text):
            stated = _ATTRIBUTE.search(match[1] or "")
            language = _LANGUAGES.get(stated[1] if stated else "js")
            if match[2] and language:
                before = text[position : match.start(2)]
                code += ("\n" * before.count("\n") or ";" * bool(code), match[2])
                markup += (before, "\n" * match[2].count("\n"))
                languages.add(language)
                self._scripts.append((match[2], language))
                position = match.end(2)
        self._markup = "".join([*markup, text[position:]])
        widest = next(each for each in ("tsx", "typescript", "javascript") if each in languages)
        super().__init__(text, SyntaxOutline("".join(code), widest), range(1, text.count("\n") + 2))

    def _other_lines(self) -> list[Leaf]:
        lines = Outline(self._markup).leaves(None)
        if _INDENTATION_COUNTS.search(self._markup):
            return lines
        return [each._replace(text=each.text.lstrip()) for each in lines]

    def whole(self) -> Digests:
        """Each script by itself, as it matters which of them a statement is in."""
        scripts = [SyntaxOutline(*script).whole().form for script in self._scripts]
        return Digests(digest([*scripts, digests_of(self._other_lines()).form]))

    def leaves(self, within: Definition | None) -> list[Leaf]:
        if within:
            return super().leaves(within)
        code = super().leaves(None) if self._scripts else []
        return sorted(self._other_lines() + code, key=lambda leaf: leaf.start)


outline = ComponentOutline
