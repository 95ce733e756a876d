"""What an anchor in a data, build or schema file watches beyond its own lines, and stays on."""

import pytest

from strauss_kb.core.code.source import SourceFile
from support.code import after_edit, locate

STEPS = "steps:\n- name: Test\n  run: make\n- name: Ship it\n  run: make\n"
LINT = "steps:\n", "steps:\n- {name: Lint, run: make}\n"
WEB = "kind: Deployment\nmetadata: {name: web}\nspec: {size: 1, of: {metadata: {name: x}}}\n"
SERVICE = "---\nkind: Service\nmetadata: {name: web}\nspec: {size: 2}\n"
CHART = "{{- if .a }}\nb: 1\n{{- else }}\nc: 1\n{{- end }}\nd: 1\n"
TABLE = "CREATE TABLE t (a int);\n"
BLOCK = (
    f"{TABLE}DO $$ BEGIN\n ALTER TABLE t ADD UNIQUE (a);\nEXCEPTION WHEN x THEN null;\nEND $$;\n"
)
DUMP = f"\\restrict k1\n{TABLE}COPY t FROM stdin;\nO'Brien\n\\.\nALTER TABLE t ADD UNIQUE (a);\n"
STAGES = 'FROM a AS base\nUSER x\nFROM b AS tools\nRUN y\nFROM base AS prod\nCMD ["c","d e"]\n'
BUCKET = 'locals { open = false }\nvariable "z" { default = 1 }\n'
BUCKET += 'resource "b" "logs" {\n  open = local.open\n  zone = "${var.z}"\n}\n'
SWAPPED = '  open = local.open\n  zone = "${var.z}"', '  zone = "${var.z}"\n  open = local.open'

# The file, the symbol, its text, what is replaced, by what, and what that is.
EDITS = [
    ("a.yml", "steps.1", STEPS, *LINT, "quiet"),
    ("a.yml", "steps.Ship it.run", STEPS, *LINT, "quiet"),
    ("a.yml", "steps.0.run", STEPS, "Test\n", "New\n  run: make\n- name: Test\n  x: 1\n", "quiet"),
    ("a.yml", "steps.0", STEPS, "Test\n", "Test\n  if: never\n", "drift"),
    ("a.yml", "steps.0.run", STEPS, "- name: Test\n  run: make\n", "", "drift"),
    ("a.yml", "steps.1", STEPS.replace("Ship it", "Test"), "make", "go", "quiet"),
    ("a.json", "1.on", '[{"id": "a"}, {"id": "b", "on": 2}]', '{"id": "a"},', "", "quiet"),
    ("a.json", "0.on", '[{"id": 1, "on": 1}, {"id": 0, "on": 2}]', '"on": 1', '"on": 3', "drift"),
    ("a.toml", "bin.0", '[[bin]]\nname = "a"\n', "]]", ']]\nname = "z"\n[[bin]]', "quiet"),
    ("a.yml", "spec.size", WEB, WEB, WEB + SERVICE, "quiet"),
    ("a.yml", "metadata.name", WEB, "name: x", "name: y", "quiet"),
    ("a.yml", "Deployment/web.spec.size", WEB + SERVICE, SERVICE, "", "quiet"),
    ("a.yml", "Deployment/web", WEB, "size: 1", "size: 3", "drift"),
    ("a.yml", 'data."a.b"', f"{WEB}data: {{a.b: 5}}\n", "5", "6", "drift"),
    ("a.yml", 'steps.1."a.b"', f"{STEPS}  a.b: 5\n", "5", "6", "drift"),
    ("a.yml", "go", "jobs: {go: {on: 1, steps: [{name: go}]}}", "1", "2", "drift"),
    ("a.yml", "0.run", "- {name: Ship, run: x}\n", "name", "id: a, name", "quiet"),
    ("a.toml", 'h."a.b"', '[h]\n"a.b" = 1\n', '"a.b"', "a.b", "drift"),
    ("a.yml", 'data."a.b"', f"{WEB}data: {{a.b: 5}}\n", "a.b: 5", "a: {b: 5}", "drift"),
    ("a.yml", 'x."a.b"', f"{WEB}x: {{a.b: 5, a: {{b: 6}}}}\n", "6", "7", "quiet"),
    ("a.yml", "x.a.b", f"{WEB}x: {{a.b: 5, a: {{b: 6}}}}\n", "6", "7", "drift"),
    ("a.yml", "Deployment/web.spec.size", f"{WEB}---\n{WEB}", "1", "3", "drift"),
    ("a.yml", "b", CHART, "{{- if", "  {{- if", "quiet"),
    ("a.yml", "b", CHART, "if .a", "if not .a", "drift"),
    ("a.yml", "c", CHART, "if .a", "if not .a", "drift"),
    ("a.yml", "d", CHART, "if .a", "if not .a", "quiet"),
    ("a.sql", "t", BLOCK, "UNIQUE", "PRIMARY KEY", "drift"),
    ("a.sql", "t.a", BLOCK, "UNIQUE", "PRIMARY KEY", "drift"),
    ("a.sql", None, BLOCK, "BEGIN\n", "begin", "quiet"),
    ("a.sql", None, "DO $$\nif a:\n b()\n c()\n$$ LANGUAGE plpython3u;\n", " c()", "c()", "drift"),
    ("a.sql", "t", DUMP, "UNIQUE", "PRIMARY KEY", "drift"),
    ("a.sql", "t", DUMP, "O'Brien", "O'Hara\nO'Neil", "quiet"),
    ("a.sql", "t", f"-- COPY t FROM stdin;\n{TABLE}", "int", "text", "drift"),
    ("a.sql", "t", f"COPY t FROM stdin;\n{TABLE}", "int", "text", "drift"),
    ("a.sql", None, DUMP, "Brien", "BRIEN", "drift"),
    ("a.sql", None, DUMP, "k1", "k2", "quiet"),
    ("a.sql", "t", TABLE, ";", "; DROP TABLE u, t;", "drift"),
    ("a.sql", "t", TABLE, ";", "; RENAME TABLE t TO u;", "drift"),
    ("a.sql", "t", f"{TABLE}CREATE UNIQUE INDEX ON t (a);", "UNIQUE", "", "drift"),
    ("Makefile", "a", "define ship\ngo\nendef\na:\n\t$(call ship,x)\n", "go", "stop", "nearby"),
    ("Dockerfile", "prod", STAGES, "USER x", "USER root", "nearby"),
    ("Dockerfile", "prod", STAGES, "RUN y", "RUN z", "quiet"),
    ("Dockerfile", "prod", f"{STAGES}COPY --from=tools a b\n", "RUN y", "RUN z", "nearby"),
    ("Dockerfile", "prod", STAGES, '["c","d e"]', '[ "c", \\\n "d e" ]', "quiet"),
    ("Dockerfile", "prod", STAGES, "d e", "de", "drift"),
    ("a.tf", "b.logs", BUCKET, "false", "true", "nearby"),
    ("a.tf", "b.logs", BUCKET, "= 1", "= 2", "nearby"),
    ("a.tf", "b.logs", BUCKET, *SWAPPED, "quiet"),
    ("a.svelte", "sum", "<script>\nlet sum;\n$: sum = n * 2;\n</script>\n", "2", "5", "drift"),
    ("a.svelte", "sum", "<script>\n$: sum = n * 2;\n</script>\n", "2", "5", "drift"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "symbol", "text", "old", "new", "expected"), EDITS)
def test_an_edit(path, symbol, text, old, new, expected):
    assert old in text
    check = after_edit(path, text, text.replace(old, new, 1), symbol)
    assert ("drift" if check.has_drifted else "nearby" if check.nearby else "quiet") == expected


def test_a_key_has_the_lines_that_its_aliases_stand_for():
    text = "a: &a [1]\nother: 2\nb: &b\n  c: *a\nmore: 3\nweb:\n  <<: *b\n"
    assert locate(SourceFile("a.yml", text), "web").parts == [(1, 1), (3, 4), (6, 7)]
