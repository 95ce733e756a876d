"""Which outline each kind of file gets."""

from functools import lru_cache
from importlib import import_module
from posixpath import basename

from strauss_kb.core.code.grammar import language_of
from strauss_kb.core.code.outlines.addresses import Addresses
from strauss_kb.core.code.outlines.outline import Outline

# Kind: a module of this folder with `outline(text, kind)`, and the endings of the files' names.
_KINDS = {
    "cpp": ("syntax", ".h"),  # a header may hold either language, and this grammar reads both
    "json": ("syntax", ".json .jsonc"),
    "toml": ("syntax", ".toml"),
    "sql": ("syntax", ".sql"),
    "hcl": ("syntax", ".hcl .tf .tfvars"),
    "css": ("syntax", ".css"),
    "graphql": ("syntax", ".graphql .gql"),
    "proto": ("syntax", ".proto"),
}
_FAMILIES = {"c": "cpp", "typescript": "javascript", "tsx": "javascript"}
_LARGE_TEXT = 64_000


@lru_cache(maxsize=4096)
def kind_of(path: str) -> str | None:
    name = f"/{basename(path).lower()}"
    listed = (kind for kind, (_, ends) in _KINDS.items() if name.endswith(tuple(ends.split())))
    return next(listed, None) or language_of(path)


def family_of(path: str) -> str:
    """Code moves only between files of one family."""
    kind = kind_of(path) or basename(path).rpartition(".")[2].lower()
    return _FAMILIES.get(kind, kind)


def outlined(path: str, text: str) -> Addresses:
    """Raises GrammarUnavailable, now or when the outline is used."""
    return (_large if len(text) > _LARGE_TEXT else _small)(kind_of(path), text)


def _outlined(kind: str | None, text: str) -> Addresses:
    text = text.removeprefix("\ufeff")
    if kind is None:
        return Addresses(Outline(text))
    module = import_module(f"{__package__}.{_KINDS.get(kind, ('syntax',))[0]}")
    return Addresses(module.outline(text, kind))


# A tree is dozens of times the size of its text, so few large ones are kept.
_small = lru_cache(maxsize=32)(_outlined)
_large = lru_cache(maxsize=2)(_outlined)
