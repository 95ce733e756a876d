"""The template, style, scripts and data as one file, whose policy lets nothing else run or load."""

import hashlib
from base64 import b64encode
from html import escape
from importlib.resources import files
from string import Template

import msgspec

from strauss_kb.features.report.contents import Contents

BANNER = b"<!doctype html>\n<!-- Written by strauss-kb report"
_STYLES = ("frame.css", "parts.css", "record.css")
_SCRIPTS = (
    *("base.js", "theme.js", "dates.js", "words.js", "search.js", "parts.js", "graph.js"),
    *("record.js", "attention.js", "records.js", "files.js", "timeline.js", "place.js"),
    "routes.js",
)


def page(contents: Contents) -> bytes:
    style, script = _read(*_STYLES), _stemmer() + _read(*_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hashed(style)}; script-src {_hashed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    # With no `<` in it, no text can end the element that holds the data.
    data = msgspec.json.encode(contents).decode().replace("<", "\\u003c")
    parts = {"name": escape(contents.name), "policy": policy, "style": style, "script": script}
    return Template(_read("page.html")).substitute(parts, data=data).encode()


def _stemmer() -> str:
    """npm's porter2 1.1.0, as published. Its licence travels in every page."""
    licence, code = _read("vendor/porter2.LICENSE"), _read("vendor/porter2.js")
    return (
        f"/* porter2\n{licence}*/\nconst porter2 = {{}};\n((exports) => {{\n{code}}})(porter2);\n"
    )


def _read(*names: str) -> str:
    assets = files(__package__) / "assets"
    return "\n".join((assets / name).read_text("utf-8") for name in names)


def _hashed(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
