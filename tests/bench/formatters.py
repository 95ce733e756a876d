"""Real formatters, under settings that a package is unlikely to have used.

clang-format, black and prettier come from PyPI and npm, and google-java-format through Maven.
rustfmt, gofmt and rubocop must be on the PATH.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from published import STORE, fetch

_RUFF = [Path(sys.executable).with_name("ruff"), "format", "-q", "--isolated", "--no-cache"]
_GOOGLE = "com.google.googlejavaformat:google-java-format:1.22.0:jar:all-deps"
_RUBOCOP = """
AllCops: {NewCops: disable, SuggestExtensions: false, TargetRubyVersion: 3.1}
Layout/LineLength: {Max: 60}
Layout/IndentationWidth: {Width: 4}
Layout/DotPosition: {EnforcedStyle: trailing}
Style/StringLiterals: {EnforcedStyle: %s}
Style/HashSyntax: {EnforcedStyle: %s}
Style/TrailingCommaInHashLiteral: {EnforcedStyleForMultiline: comma}
"""
_COPS = (
    "Layout,Style/StringLiterals,Style/StringLiteralsInInterpolation,Style/HashSyntax,"
    "Style/QuotedSymbols,Style/TrailingCommaInHashLiteral,Style/BlockDelimiters,"
    "Style/NumericLiterals,Style/PercentLiteralDelimiters,Style/MultilineIfThen"
)


def _installed(name, *command):
    folder = STORE / f"tool-{name}"
    if not folder.exists():
        folder.mkdir(parents=True)
        if subprocess.run(command, cwd=folder, capture_output=True).returncode:
            shutil.rmtree(folder)
            sys.exit(f"{' '.join(command)} failed")
    return folder


def _clang(style):
    program = fetch("pypi:clang-format==19.1.7") / "clang_format/data/bin/clang-format"
    return [program, "-i", f"--style={{BasedOnStyle: {style}}}"]


def _prettier(options):
    packages = "prettier@3.6.2", "@prettier/plugin-php@0.24.0"
    modules = _installed("prettier", "npm", "install", "--prefix=.", *packages) / "node_modules"
    plugin = f"--plugin={modules}/@prettier/plugin-php/src/index.mjs"
    return [modules / ".bin/prettier", "--write", "--no-config", plugin, *options.split()]


def _google(options):
    copy = "mvn", "-q", "dependency:copy", f"-Dartifact={_GOOGLE}", "-DoutputDirectory=."
    return ["java", "-jar", *_installed("java", *copy).glob("*.jar"), "-i", *options.split()]


def _rubocop(styles):
    config = STORE / f"rubocop-{styles.replace(' ', '-')}.yml"
    config.write_text(_RUBOCOP % tuple(styles.split()))
    return ["rubocop", "-a", "--cache=false", "-c", config, "--only", _COPS]


def _black(options):
    needs = "black==24.10.0"
    return [_RUFF[0].with_name("uv"), "tool", "run", needs, "-q", "-W1", *options.split()]


def _rustfmt(options):
    """A file at a time through standard input, or it would follow `mod` lines."""
    script = (
        f'for f; do rustfmt --edition 2021 --config {options} <"$f" >"$f~" && mv "$f~" "$f"; done'
    )
    return ["sh", "-c", script, "sh"]


def _plain(command):
    return command.split()


_C = [
    (_clang, "GNU, ColumnLimit: 60, InsertBraces: true"),
    (_clang, "Chromium, ColumnLimit: 140, RemoveBracesLLVM: true"),
]
_SCRIPT = [
    (_prettier, "--print-width=50 --no-semi --single-quote --use-tabs --arrow-parens=avoid"),
    (_prettier, "--print-width=160 --trailing-comma=none --quote-props=consistent"),
]
STYLES = {
    "c": _C,
    "cpp": _C,
    "java": [(_google, "--aosp"), (_clang, "Mozilla, ColumnLimit: 70, InsertBraces: true")],
    "php": [
        (_prettier, "--print-width=60 --php-version=8.2"),
        (_prettier, "--print-width=140 --single-quote --brace-style=1tbs --php-version=7.0"),
    ],
    "python": [
        (
            lambda more: [*_RUFF, *more.split()],
            "--line-length=50 --config=format.quote-style='single'",
        ),
        (_black, "-l 140 -C --preview"),
    ],
    "ruby": [(_rubocop, "double_quotes hash_rockets"), (_rubocop, "single_quotes ruby19")],
    "rust": [
        (_rustfmt, "max_width=60,hard_tabs=true,match_block_trailing_comma=true"),
        (_rustfmt, "max_width=140,use_small_heuristics=Max,match_arm_leading_pipes=Always"),
    ],
    "go": [(_plain, "gofmt -s -w"), (_plain, "gofmt -w -r (a)->a")],
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
}


def reformatted(language, files, folder):
    """For each style, the texts of the files. One that a formatter refuses stays as it was."""
    for number, (tool, options) in enumerate(STYLES[language]):
        copies = [folder / f"{number}/{at}/{file.name}" for at, file in enumerate(files)]
        if not all(map(Path.exists, copies)):
            command = tool(options)
            for file, copy in zip(files, copies, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            names = [os.path.relpath(copy, folder) for copy in copies]
            subprocess.run([*command, *names], cwd=folder, capture_output=True)
        yield [copy.read_bytes() for copy in copies]
