"""Anchors in files that are not plain programs."""

import pytest

from strauss_kb.core.code.grammar import TooComplex
from strauss_kb.core.code.outlines.table import family_of, kind_of, outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.format.anchor import Span
from support.code import after_edit, locate
from support.data_files import FILES, notebook

PLACES = [
    ("ci.yml", "jobs.test", (5, 12)),
    ("ci.yml", "steps.0.run", (9, 10)),
    ("ci.yml", "jobs.test.retries", (6, 6)),
    ("ci.yml", "jobs.lint.image", (13, 13)),
    ("ci.yml", '"a.b"', (14, 14)),
    ("ci.yml", "a.b", (15, 15)),
    ("ci.yml", "run", "symbol-ambiguous"),
    ("k8s.yaml", "Deployment/web.spec.port", (7, 7)),
    ("k8s.yaml", "spec.port", "symbol-ambiguous"),
    ("helm.yaml", "spec.replicas", (2, 3)),
    ("tsconfig.json", "options", (3, 6)),
    ("tsconfig.json", "lib.1", (4, 4)),
    ("a.toml", "top.level", (1, 1)),
    ("a.toml", "tool.ruff.select", (3, 5)),
    ("a.toml", "bin.1", (8, 11)),
    ("a.toml", "bin.1.env.x.y.z", (11, 11)),
    ("setup.cfg", "options.needs", (2, 5)),
    ("setup.cfg", "b", (8, 9)),
    (".env.local", "KEY", (2, 3)),
    (".env.local", "E", (6, 6)),
    (".env.local", "B", "symbol-not-found"),
    ("a.properties", "list", (3, 4)),
    ("a.md", "Linux.Install", (8, 18)),
    ("a.md", "Mac os", (20, 27)),
    ("a.md", "mac-os", (20, 27)),
    ("a.md", "Install", "symbol-ambiguous"),
    ("a.md", "Not a heading", "symbol-not-found"),
    ("a.md", "title: x", "symbol-not-found"),
    ("Makefile", "check", (5, 9)),
    ("Makefile", "greet", (15, 17)),
    ("Makefile", "a", "symbol-not-found"),
    ("Dockerfile.dev", "builder", (2, 9)),
    ("Dockerfile.dev", "builder.B", (5, 5)),
    ("Dockerfile.dev", "1", (11, 12)),
    ("a.sql", "Users", (1, 6)),
    ("a.sql", "public.Users.key", (3, 3)),
    ("a.sql", "Users.age", (16, 16)),
    ("a.sql", "by_email", (7, 7)),
    ("a.sql", "f", (8, 10)),
    ("a.sql", "t", (11, 14)),
    ("a.sql", "v", (15, 15)),
    ("ms.sql", "dbo.p", (1, 3)),
    ("ms.sql", "t.a b", (5, 5)),
    ("a.sh", "PORT", (1, 1)),
    ("a.sh", "start", (3, 9)),
    ("deploy", "ship", (2, 4)),
    ("a.bats", "it adds", (1, 3)),
    ("a.tf", "aws_s3_bucket.logs", (1, 6)),
    ("a.tf", "aws_s3_bucket.logs.versioning.enabled", (4, 4)),
    ("a.tf", "data.aws_ami.base", (7, 7)),
    ("a.tf", "var.region", (8, 8)),
    ("a.tf", "local.name", (10, 10)),
    ("a.tf", "module.net", (12, 12)),
    ("a.tf", "output.id", (13, 13)),
    ("n.ipynb", "f", (18, 20)),
    ("a.vue", "first", (6, 6)),
    ("a.vue", "second", (9, 9)),
]

# The file, a symbol, and a replacement. Each is also tried on the whole file.
QUIET = [
    (
        "ci.yml",
        "jobs",
        "{run: make, if: !Ref Ready}",
        "if: !Ref 'Ready' # why\n        run: 'make'",
    ),
    ("ci.yml", "jobs.test", "<<: *base", "retries: 3\n    image: naïve 🙂"),
    ("tsconfig.json", "options", '["a", "b",]', '[\n"\\u0061", /* why */ "b"]'),
    ("tsconfig.json", "options", "1.50", "1.5"),
    ("package.json", "bin", '"x": "1", "y": 1', '"y": 1, "x": "1"'),
    ("a.toml", "top", "top.level = 1", "top = {'level' = 0x1}"),
    ("a.toml", "tool.ruff", "[tool.ruff.lint]\nfix", "[tool.ruff.lint]\n\n  'fix'"),
    ("setup.cfg", "options", "    # why\n    rich\nzip = no", "  rich\nzip=no"),
    (".env.local", "C", "3 # why", "'3'"),
    ("a.properties", "list", " = a,\\\n   b", ":a,b"),
    (
        "a.md",
        "Linux",
        "*this* and\nthen [that][r]",
        "_this_\nand then [that](https://example.org/a)",
    ),
    ("a.md", "Linux", "* one\n* two", "-   one\n\n-   two"),
    ("a.md", "Linux", "# Not a heading", "# Not a heading  "),
    ("a.md", "Guide", "Mac `os`\n--------", "## Mac `os`"),
    ("Makefile", "build", " \\\n    b.o", " b.o # why"),
    ("Makefile", "CC", " ?= cc # why", "?=cc"),
    ("Dockerfile.dev", "builder", "ENV A=1 \\\n  # why\n   ", "env A=1"),
    ("a.sql", "Users", "id int, -- why\n", "id   INT,"),
    ("a.sql", "f", "SELECT a + 1;", "select a+1; -- why"),
    ("a.sh", "start", "if up; then echo", "# why\n  if up\n  then\n    echo \\\n"),
    ("a.sh", "PORT", "$(port -n)", "$( port  -n )"),
    ("a.sh", "start", "start() {", "function start {"),
    (
        "a.tf",
        "aws_s3_bucket.logs",
        "{ a = 1, b = [1, 2] }",
        "{\n a = 1 # why\n b = [\n1,\n2,\n]\n}",
    ),
    ("n.ipynb", "f", '"execution_count": null', '"execution_count": 3'),
    ("n.ipynb", "f", '"outputs": []', '"outputs": [\n{"text": ["def f(): pass"]}\n]'),
    ("a.vue", "first", "{ return 'a' }", '{\n  return "a";\n}'),
]
SEEN = [
    ("ci.yml", "jobs.test", "retries: 3", "retries: 4"),
    ("ci.yml", "jobs.lint.retries", "retries: 3", 'retries: "3"'),
    ("ci.yml", "python", "1.10", "1.1"),
    ("ci.yml", "steps", "!Ref", "!Sub"),
    ("ci.yml", "a.b", "b: 2}", "b: 2}\n<<<<<<< ours"),
    ("k8s.yaml", "Service/web", "80", "81"),
    ("helm.yaml", "spec.replicas", "count", "size"),
    ("tsconfig.json", "lib", '"a", "b"', '"b", "a"'),
    ("tsconfig.json", "options", '"a", "b"', '"a" "b"'),
    ("package.json", "exports", '"import": "a", "default": "b"', '"default": "b", "import": "a"'),
    ("package.json", "bin.x", '"1"', "1"),
    ("package.json", "bin.y", ": 1", ": true"),
    ("a.toml", "tool.ruff", "true", "1"),
    ("a.toml", "top", "= 1\n", "= 1.0\n"),
    ("setup.cfg", "needs", "rich", "poor"),
    (".env.local", "KEY", "two", "three"),
    ("a.properties", "server.port", "80", "80 "),
    ("a.md", "Linux", "example.org/a", "example.org/b"),
    ("a.md", "Linux", "*this*", "this"),
    ("a.md", "Linux", "* two", "  * two"),
    ("a.md", "Linux", "# Not a", "#  Not a"),
    ("a.md", None, "title: x", "title: y"),
    ("Makefile", "build", "'a  b'", "'a b'"),
    ("Makefile", "build", "ifdef STRIP", "ifndef STRIP"),
    ("Makefile", "FLAGS", "ifdef DEBUG", "ifndef DEBUG"),
    ("Makefile", "CC", "?=", ":="),
    ("Makefile", "clean", "\trm", "    rm"),
    ("Dockerfile.dev", "builder", "# kept", "# changed"),
    ("Dockerfile.dev", "B", "x y", "x  y"),
    ("a.sql", "Users", "age int", "age text"),
    ("a.sql", "Users.email", "UNIQUE (email)", "UNIQUE (id)"),
    ("a.sql", "Users.key", "a;b", "A;b"),
    ("a.sql", "t", "FROM z", "FROM w"),
    ("ms.sql", "p", "2", "3"),
    ("a.sh", "start", "a  b", "a b"),
    ("a.sh", "start", "2>log", "2 >log"),
    ("a.sh", "start", " # kept", "# kept"),
    ("a.sh", "start", "n=1\n", "n=1 &\n"),
    ("a.sh", "PORT", "export ", ""),
    ("a.bats", "it adds", "add 1", "add 2"),
    ("a.tf", "var.region", '"eu"', '"eu "'),
    ("n.ipynb", "f", "%time g", "%time h"),
    ("n.ipynb", None, "if [ x", "if [ y"),
    ("a.vue", "second", "number", "string"),
    ("a.vue", None, "{{ a }}", "{{ b }}"),
    ("a.vue", None, "red", "blue"),
    ("a.vue", None, " setup", ""),
]
VARIANTS = [
    lambda text: text,
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.removesuffix("\n"),
]


@pytest.mark.parametrize(("path", "symbol", "expected"), PLACES)
def test_a_symbol_names_its_lines(path, symbol, expected):
    for variant in VARIANTS:
        found = locate(SourceFile(path, variant(FILES[path])), symbol)
        assert (found[0] if isinstance(expected, str) else found[:2]) == expected


@pytest.mark.parametrize("path", FILES)
def test_encoding_and_line_ends_are_quiet(path):
    for variant in VARIANTS:
        assert not after_edit(path, FILES[path], variant(FILES[path])).has_drifted


@pytest.mark.parametrize(
    ("path", "symbol", "old", "new", "drifts"),
    [*((*row, False) for row in QUIET), *((*row, True) for row in SEEN)],
)
def test_an_edit(path, symbol, old, new, drifts):
    before = FILES[path]
    assert old in before
    for each in (symbol, None):
        assert after_edit(path, before, before.replace(old, new), each).has_drifted == drifts


@pytest.mark.parametrize(
    ("path", "text", "drifts"),
    [
        ("a.yaml", "timeout: 30\nretries: 3\n", False),
        ("b.yaml", "timeout: 30\nretries: 3\nlabels: {a: b}\n", False),
        ("c.json", '{\n  "timeout": 30,\n  "retries": 3,\n  "labels": {"a": "b"}\n}\n', False),
        ("d.toml", '[server]\ntimeout = 30\nretries = 3\nlabels = {a = "b"}\n', False),
        ("e.yaml", "timeout:\n  labels: {}\n  retries: 3\n", True),
        ("f.json", '{"timeout":30,"retries":3,"z":0}', False),
    ],
)
def test_a_key_ends_where_its_value_does(path, text, drifts):
    edited = text.replace("3\n", "4\n").replace("3,", "4,")
    assert after_edit(path, text, edited, "timeout").has_drifted == drifts


@pytest.mark.parametrize("symbol", [None, "f"])
def test_running_a_notebook_on_one_line_is_quiet(symbol):
    before, after = (
        notebook("def f():\n    return 1", count=n).replace("\n", "") for n in (None, 3)
    )
    assert not after_edit("n.ipynb", before, after, symbol).has_drifted
    assert after_edit("n.ipynb", before, after.replace("return 1", "return 2"), symbol).has_drifted


@pytest.mark.parametrize(
    ("path", "before", "line", "after", "drifts"),
    [
        ("a.yml", "a:\n  n: 1\nb:\n  n: 1\n", 4, "z: 0\na: {n: 1}\nb:\n    'n': 1\n", False),
        ("a.yml", "a:\n  n: 1\nb:\n  n: 1\n", 4, "a:\n  n: 1\nb:\n  n: 2\n", True),
        ("a.yml", "a:\n  n: 1\n", 2, "b:\n  n: 1\n", True),
        ("a.yml", "- a\n- b\n", 2, "- z\n- a\n- b\n", False),
        ("a.md", "One two\nthree *four*\nfive.\n", 2, "One\ntwo three\n_four_ five.\n", False),
        ("a.md", "One two\nthree four\nfive.\n", 2, "One two\nthree more\nfive.\n", True),
        ("a.vue", FILES["a.vue"], 2, FILES["a.vue"].replace("{{ a", "{{ b"), True),
    ],
)
def test_a_span(path, before, line, after, drifts):
    assert after_edit(path, before, after, span=Span(line, line)).has_drifted == drifts


def test_an_alias_bomb_is_compared_without_being_expanded():
    rows = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    text = "k0: &k0 boom\n" + "".join(rows)
    assert after_edit("a.yml", text, text.replace("boom", "bang"), "k11").has_drifted


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.json", "[" * 5000),
        ("a.yml", "[" * 200 + "]" * 200),
        ("a.toml", "a = " + "[" * 5000),
        ("a.toml", "a." * 5000 + "a = 1"),
        ("a.md", ">" * 5000 + " a"),
    ],
    ids=lambda value: value[:8],
)
def test_deep_nesting_is_refused_and_still_watched(path, text):
    with pytest.raises(TooComplex):
        outlined(path, text).resolve("a")
    assert after_edit(path, text, text + "1").has_drifted


@pytest.mark.parametrize("path", FILES)
def test_a_file_cut_anywhere_has_an_outline(path):
    for end in range(len(FILES[path])):
        outline = outlined(path, FILES[path][:end]).outline
        outline.whole(), outline.leaves(None)
        for each in outline.definitions:
            assert 1 <= each.start <= each.end <= len(outline.rows) + 1
            outline.text_of(each)


@pytest.mark.parametrize(
    ("path", "kind", "family"),
    [
        ("a/GNUmakefile", "make", "make"),
        ("api.Dockerfile", "docker", "docker"),
        ("dockerfile.py", "python", "python"),
        ("Dockerfile.md", "markdown", "markdown"),
        ("a.svelte", "component", "javascript"),
        ("a.ipynb", "notebook", "python"),
    ],
)
def test_kinds(path, kind, family):
    assert (kind_of(path), family_of(path)) == (kind, family)
