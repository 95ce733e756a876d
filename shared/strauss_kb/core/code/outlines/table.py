"""Which outline each kind of file gets."""

import re
from functools import lru_cache
from importlib import import_module
from posixpath import basename

from strauss_kb.core.code.grammar import forget_trees, language_of
from strauss_kb.core.code.outlines.addresses import Addresses
from strauss_kb.core.code.outlines.outline import Outline

# Kind: a module of this folder with `outline(text, kind)`, and the endings of the files' names.
# An ending that starts with `/` is a whole name. The first row that fits wins.
_KINDS = {
    "cpp": ("syntax", ".h"),  # a header may hold either language, and this grammar reads both
    "css": ("syntax", ".css"),
    "graphql": ("syntax", ".graphql .gql"),
    "proto": ("syntax", ".proto"),
    "bash": ("syntax", ".sh .bash .zsh"),
    "bats": ("bats", ".bats"),
    "hcl": ("hcl", ".hcl .tf .tfvars"),
    "sql": ("sql", ".sql .ddl .pgsql"),
    "package": ("json_keys", "/package.json"),
    "json": ("json_keys", ".json .jsonc"),
    "yaml": ("yaml_keys", ".yaml .yml"),
    "toml": ("toml_keys", ".toml /pipfile"),
    "ini": ("ini_keys", ".ini .cfg"),
    "env": ("ini_keys", ".env"),
    "properties": ("ini_keys", ".properties"),
    "markdown": ("markdown", ".md .markdown"),
    "make": ("make", "/makefile /gnumakefile .mk"),
    "docker": ("docker", "/dockerfile /containerfile .dockerfile .containerfile"),
    "notebook": ("notebook", ".ipynb"),
    "component": ("component", ".vue .svelte"),
}
_ENDINGS = {kind: tuple(endings.split()) for kind, (_, endings) in _KINDS.items()}
# For a name that no ending explains, such as `Dockerfile.dev`.
_BEGINNINGS = {"/dockerfile.": "docker", "/containerfile.": "docker", "/.env.": "env"}
_FAMILIES = {
    **dict.fromkeys(("typescript", "tsx", "component"), "javascript"),
    "c": "cpp",
    "notebook": "python",
    "bats": "bash",
    "package": "json",
}
_SHELL_SCRIPT = re.compile(r"\ufeff?#![^\n]{0,80}[/ ](?:ba|da|k|z)?sh\s")
_LARGE_TEXT = 64_000


@lru_cache(maxsize=4096)
def kind_of(path: str) -> str | None:
    name = f"/{basename(path).lower()}"
    by_ending = (kind for kind, endings in _ENDINGS.items() if name.endswith(endings))
    by_beginning = (kind for start, kind in _BEGINNINGS.items() if name.startswith(start))
    return next(by_ending, None) or language_of(path) or next(by_beginning, None)


def family_of(path: str) -> str:
    """Code moves only between files of one family."""
    kind = kind_of(path) or basename(path).rpartition(".")[2].lower()
    return _FAMILIES.get(kind, kind)


def outlined(path: str, text: str) -> Addresses:
    """Raises GrammarUnavailable, now or when the outline is used."""
    kind = kind_of(path) or ("bash" if _SHELL_SCRIPT.match(text) else None)
    return (_large if len(text) > _LARGE_TEXT else _small)(kind, text)


def forget_outlines() -> None:
    """For a worker, which seldom comes back to a file."""
    _small.cache_clear()
    _large.cache_clear()
    forget_trees()


def _outlined(kind: str | None, text: str) -> Addresses:
    text = text.removeprefix("\ufeff")
    if kind is None:
        return Addresses(Outline(text))
    module = import_module(f"{__package__}.{_KINDS.get(kind, ('syntax',))[0]}")
    return Addresses(module.outline(text, kind))


# A tree is dozens of times the size of its text, so few large ones are kept.
_small = lru_cache(maxsize=12)(_outlined)
_large = lru_cache(maxsize=2)(_outlined)
