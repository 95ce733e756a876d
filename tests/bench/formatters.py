"""Real formatters, under settings that a package is unlikely to have used.

clang-format, black and prettier come from PyPI and npm, google-java-format from Maven's cache, and
ktfmt, ktlint, CSharpier, StyLua, mix, shfmt and taplo from conda-forge.
rustfmt, go, gofmt and rubocop must be on the PATH.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from published import STORE, fetch

_RUFF = [Path(sys.executable).with_name("ruff"), "format", "-q", "--isolated", "--no-cache"]
_MAVEN = Path.home() / ".m2/repository/com/google"
_GOOGLE = "googlejavaformat/google-java-format/1.22.0/*.jar", "guava/guava/3[2-9]*-jre/*.jar"
_RUBOCOP = """
AllCops: {NewCops: disable, SuggestExtensions: false, TargetRubyVersion: 3.1}
Layout/LineLength: {Max: 60}
Layout/IndentationWidth: {Width: 4}
Layout/DotPosition: {EnforcedStyle: trailing}
Style/StringLiterals: {EnforcedStyle: %s}
Style/HashSyntax: {EnforcedStyle: %s}
Style/TrailingCommaInHashLiteral: {EnforcedStyleForMultiline: comma}
"""
# Published Go is in gofmt's style already. Its printer lays code out anew if it has no positions.
_REPRINT = """package main
import ("go/parser"; "go/printer"; "go/token"; "os")
func main() {
    for _, name := range os.Args[2:] {
        if tree, err := parser.ParseFile(token.NewFileSet(), name, nil, 0); err == nil {
            text, _ := os.ReadFile(name)
            out, _ := os.Create(name)
            out.Write(text[:tree.Package-1]) // with the build constraints
            style := printer.Config{Mode: printer.UseSpaces, Tabwidth: 2}
            style.Fprint(out, token.NewFileSet(), tree)
            out.Close()
        }
    }
}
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


def _environment(package):
    create = "micromamba", "create", "-yq", "-c", "conda-forge", "-p", "./env", package
    return _installed(package, *create) / "env"


def program(package, name):
    return _environment(package) / "bin" / name


def _conda(command):
    package, *words = command.split()
    return ["micromamba", "run", "-p", _environment(package), *words]


def _prettier(options, tool="prettier", plugin="@prettier/plugin-php@0.24.0", entry="index.mjs"):
    folder = _installed(tool, "npm", "install", "--prefix=.", "prettier@3.6.2", plugin)
    modules = folder / "node_modules"
    loaded = f"--plugin={modules}/{plugin.rpartition('@')[0]}/src/{entry}"
    return [modules / ".bin/prettier", "--write", "--no-config", loaded, *options.split()]


def _solidity(options):
    return _prettier(options, "solidity", "prettier-plugin-solidity@1.4.3", "index.js")


def _google(options):
    jars = [max(_MAVEN.glob(each), default=None) for each in _GOOGLE]
    if None in jars:
        sys.exit("fetch com.google.googlejavaformat:google-java-format:1.22.0 with Maven")
    inner = "api", "code", "file", "main", "parser", "tree", "util"
    opened = (f"--add-exports=jdk.compiler/com.sun.tools.javac.{p}=ALL-UNNAMED" for p in inner)
    path, main = os.pathsep.join(map(str, jars)), "com.google.googlejavaformat.java.Main"
    return ["java", "-XX:TieredStopAtLevel=1", *opened, "-cp", path, main, "-i", *options.split()]


def _rubocop(styles):
    config = STORE / f"rubocop-{styles.replace(' ', '-')}.yml"
    config.write_text(_RUBOCOP % tuple(styles.split()))
    return ["rubocop", "-a", "--cache=false", "-c", config, "--only", _COPS]


def _mix(options):
    config = STORE / f"formatter-{options.split()[-1]}.exs"
    config.write_text(f"[{options}]")
    return [*_conda("elixir=1.19.5 mix format --dot-formatter"), config]


def _ruff(options):
    return [*_RUFF, *options.split()]


def _black(options):
    needs = "black[jupyter]==24.10.0"
    return [_RUFF[0].with_name("uv"), "tool", "run", needs, "-q", "-W1", *options.split()]


def _rustfmt(options):
    """A file at a time through standard input, or it would follow `mod` lines."""
    script = (
        f'for f; do rustfmt --edition 2021 --config {options} <"$f" >"$f~" && mv "$f~" "$f"; done'
    )
    return ["sh", "-c", script, "sh"]


def _go_printer(options):
    program = STORE / "reprint.go"
    program.write_text(_REPRINT)
    return ["go", "run", program, *options.split()]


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
_DATA = [
    (_prettier, "--print-width=50 --single-quote --tab-width=4 --prose-wrap=always"),
    (_prettier, "--print-width=160 --no-bracket-spacing --prose-wrap=never"),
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
        (_ruff, "--line-length=50 --config=format.quote-style='single'"),
        (_black, "-l 140 -C --preview"),
    ],
    "ruby": [(_rubocop, "double_quotes hash_rockets"), (_rubocop, "single_quotes ruby19")],
    "rust": [
        (_rustfmt, "max_width=60,hard_tabs=true,match_block_trailing_comma=true"),
        (_rustfmt, "max_width=140,use_small_heuristics=Max,match_arm_leading_pipes=Always"),
    ],
    "go": [(_plain, "gofmt -s -w"), (_go_printer, "--")],
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "c_sharp": [
        (_conda, "csharpier=1.2.1 dotnet-csharpier format --no-cache"),
        (_clang, "Microsoft, ColumnLimit: 70, InsertBraces: true"),
    ],
    "kotlin": [
        (_conda, "ktfmt=0.62 ktfmt --google-style"),
        (_conda, "ktlint=1.8.0 ktlint --format --log-level=none"),
    ],
    "solidity": [
        (_solidity, "--print-width=50 --single-quote --use-tabs"),
        (_solidity, "--print-width=160 --bracket-spacing"),
    ],
    "lua": [
        (_conda, "stylua=2.5.2 stylua --column-width=50 --quote-style=AutoPreferSingle"),
        (_conda, "stylua=2.5.2 stylua --column-width=160 --call-parentheses=None"),
    ],
    "elixir": [(_mix, "line_length: 50"), (_mix, "line_length: 160")],
    "bash": [
        (_conda, "go-shfmt=3.13.1 shfmt -w -i 2 -ci -bn"),
        (_conda, "go-shfmt=3.13.1 shfmt -w -i 4 -sr -fn"),
    ],
    **dict.fromkeys(("yaml", "json", "markdown", "graphql", "css", "component"), _DATA),
    "toml": [
        (_conda, "taplo=0.10.0 taplo fmt -o column_width=40 -o reorder_keys=true"),
        (_conda, "taplo=0.10.0 taplo fmt -o column_width=160 -o indent_tables=true"),
    ],
    "proto": [(_clang, "Google, ColumnLimit: 50"), (_clang, "Google, ColumnLimit: 160")],
    "notebook": [(_ruff, "--line-length=50"), (_black, "-l 140")],
}


def reformatted(language, files, folder):
    """For each style, the texts of the files. One that a formatter refuses stays as it was."""
    for number, (tool, options) in enumerate(STYLES.get(language, ())):
        copies = [folder / f"{number}/{at}/{file.name}" for at, file in enumerate(files)]
        if not all(map(Path.exists, copies)):
            command = tool(options)
            for file, copy in zip(files, copies, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            names = [os.path.relpath(copy, folder) for copy in copies]
            done = subprocess.run([*command, *names], cwd=folder, capture_output=True, text=True)
            if done.stderr:
                print(f"  {options}: {done.stderr.strip()[-200:]}", file=sys.stderr)
        yield [copy.read_bytes() for copy in copies]
