"""What a file of data or prose means to a parser that is not ours. Each raises on a broken one."""

import ast
import configparser
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path

import formatters
import yaml
from published import fetch


@cache
def _library(name, packages):
    sys.path += (str(fetch(f"pypi:{each}")) for each in packages.split())
    return import_module(name)


def _output(text, *command, cwd=None):
    return subprocess.run(
        command, input=text, cwd=cwd, capture_output=True, text=True, check=True
    ).stdout


def _ini(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {
        (name, key): re.sub("\n+", "\n", value)
        for name, section in parser.items()
        for key, value in section.items()
    }


def _markdown(text):
    """As HTML, less the spaces that a browser does not show and the spacing of lists."""
    comrak = _library("comrak", "comrak==0.0.16")
    extensions, options = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.table = extensions.strikethrough = options.unsafe_ = True
    html = comrak.render_markdown(text, extension_options=extensions, render_options=options)
    parts = re.split(r"(?s)(<pre.*?</pre>)", re.sub(r"(?m) +$", "", html))
    loose = re.compile(r"(?<=<li>)\s*<p>|</p>\s*(?=</li>|<[uo]l|<pre|\Z)|(?=</li>)")
    parts[::2] = (loose.sub(" ", each).replace("<li>", "<li> ").split() for each in parts[::2])
    return parts


def _sql(text):
    """PostgreSQL's tokens, also those of a function's body."""
    parser = _library("pglast.parser", "pglast==8.9")
    parser.parse_sql_json(text := re.sub(r"(?m)^\\echo.*", "", text))
    code = re.sub(r"\$\w*\$", " ", text)
    words = (code[t.start : t.end + 1] for t in parser.scan(code) if "COMMENT" not in t.name[1:])
    words = (re.sub(r'\A"([a-z_][a-z_0-9]*)"\Z', r"\1", each) for each in words)
    spelt = " ".join(each.lower() if each.isidentifier() else each for each in words)
    return [each.strip() for each in spelt.split(";") if each.strip()]


def _graphql(text):
    graphql = _library("graphql", "graphql-core==3.2.5")
    return graphql.utilities.ast_to_dict(graphql.parse(text))


def _css(text):
    tinycss2 = _library("tinycss2", "tinycss2==1.4.0 webencodings==0.5.1")
    assert all(each.type != "error" for each in tinycss2.parse_stylesheet(text))
    return re.sub(r":\s+", ":", _esbuild(text, "css"))  # it keeps that space in a few places


def _esbuild(text, loader):
    program = fetch("npm:@esbuild/linux-x64@0.24.0") / "bin/esbuild"
    options = "--minify-whitespace", "--minify-syntax", "--legal-comments=none"
    return _output(text, program, f"--loader={loader}", *options)


def _component(text):
    return [_esbuild(each, "ts") for each in re.findall(r"(?s)<script[^>]*>(.*?)</script>", text)]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node):
        is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_text else node


def _notebook(text):
    cells = (each for each in json.loads(text)["cells"] if each["cell_type"] == "code")
    sources = (re.sub(r"(?m)^[%!].*", "", "".join(each["source"])) for each in cells)
    return [ast.dump(_WithoutDocstrings().visit(ast.parse(each))) for each in sources]


def _docker(text):
    """BuildKit's parser, which leaves a command for the shell as it is."""
    commands = _library("dockerfile", "dockerfile==3.4.0").parse_string(text)
    return [
        (c.cmd.upper(), c.flags, c.json, [re.sub("(?i)^as$", "AS", v).split() for v in c.value])
        for c in commands
    ]


def _make(text):
    """GNU make's listing. With nothing to expand or include, and no such goal, it runs nothing."""
    inert = re.sub(r"(?m)^[- s]*(include|load)\b", r"\1_ =", text).replace("!=", "=")
    command = "make", "-pqrR", "-f/dev/stdin", "no such goal"
    done = subprocess.run(
        command, input=inert.replace("$", "@"), capture_output=True, text=True, env={}
    )
    assert "No rule to make target 'no such goal'" in done.stderr
    lines = re.sub(r"(?m)^\s*@?#.*| ?\\\n", " ", done.stdout).split("\n")
    return [re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", line) for line in lines if line.strip()]


def _proto(text):
    protoc = formatters.program("libprotobuf=5.28.3", "protoc")
    imports = (fetch(each) for each in ("pypi:googleapis-common-protos", "debsrc:grpc"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.proto").write_text(text)
        _output("", protoc, "-I.", *(f"-I{e}" for e in imports), "-oout", "a.proto", cwd=folder)
        return Path(folder, "out").read_bytes()


def _hcl(text):
    """An expression stays as it is written, so it is laid out first, less its comments."""
    tidy = _output(text, formatters.program("opentofu=1.11.5", "tofu"), "fmt", "-")
    tidy = re.sub(r"(?m)^ *#.*\n", "", tidy)
    read = _output(tidy, formatters.program("hcl2json=0.6.8", "hcl2json"))
    spaced = re.sub(r'"\$\{.*', lambda found: re.sub(r"(\\n| )+", " ", found[0]), read)
    return re.sub(r"(?<=[][{}()]) (?=[][{}()])", "", spaced)


PARSERS = {
    "yaml": lambda text: [*yaml.safe_load_all(text)],
    "json": json.loads,
    "toml": tomllib.loads,
    "ini": _ini,
    "markdown": _markdown,
    "sql": _sql,
    "graphql": _graphql,
    "css": _css,
    "component": _component,
    "notebook": _notebook,
    "docker": _docker,
    "make": _make,
    "proto": _proto,
    "hcl": _hcl,
}
