import pytest

from strauss_kb.core.codemap.specifiers import specifiers

PYTHON = '''\
"""import no"""
import a, b.c as d  # import no
x = 'import no'; import e
from . import (f,  # no, (never)
    g as h)
from ..i \\
    import *
if x: from.j import k
important = \'\'\'
import no
\'\'\'
def f():
    import m
'''
SCRIPT = """\
// import no from "no"
/* require("no") */
import a, { b } from /* why */ './a';
import type { C } from "./c"
import './d';
const quote = /["'`]/, half = 1 / 2;
export * from "./e";
const t = `import "no" ${{ a: `require("no")` }.a + require("./f")} from "no"`;
const s = "require('no')", u = Array.from("no"), v = x.require("no");
const p = <p>It's here</p>;
await import('./g');
"""
GO = """\
// import "no"
package main
import "a"
import (
    x "b/c" // "no"
    _ `d`
)
var s = "no"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("python", PYTHON, "a b.c e .:f .:g ..i:* .j:k m"),
        ("tsx", SCRIPT, "./a ./c ./d ./e ./f ./g"),
        ("go", GO, "a b/c d"),
    ],
    ids=["python", "script", "go"],
)
def test_comments_and_strings_import_nothing(language, text, expected, newline):
    assert specifiers(language, text.replace("\n", newline).encode()) == tuple(expected.split())


EMPTY = """
    one/src/app/__init__.py one/src/app/db.py one/src/app/json.py one/src/app/web/__init__.py
    two/app/__init__.py two/app/db.py lib/src/space/tool.py scripts/helper.py
    web/src/a.ts web/src/b/index.tsx web/src/c.mjs web/src/ui/button.tsx web/index.js
    go/store/a.go go/store/b.go go/store/a_test.go go/v2/store/c.go
"""
CONFIGURATION = {
    "base.json": '{"compilerOptions": {"baseUrl": "web", /* why */ "paths": '
    '{"@/*": ["none/*", "src/*"], "@/x/*": ["src/ui/*"], "one": ["src/a.ts"],},}}',
    "web/tsconfig.json": '// ours\n{"extends": ["../base", "./tsconfig.json"]}',
    "go/go.mod": "module example.com/m // ours\n",
    "go/v2/go.mod": "module example.com/other\n",
}
IMPORTS = {
    "one/src/app/web/a.py": ("from .. import db", "one/src/app/db.py"),
    "one/src/app/web/b.py": ("from . import name", "one/src/app/web/__init__.py"),
    "one/src/app/c.py": ("import json, db, requests\nfrom ..... import db", ""),
    "one/tests/test_a.py": ("from app.db import connect", "one/src/app/db.py"),
    "two/tests/test_a.py": ("from app import db", "two/app/db.py"),
    "scripts/run.py": ("import helper, space.tool", "lib/src/space/tool.py scripts/helper.py"),
    "web/src/d.ts": ("import './a.js'; import './b'", "web/src/a.ts web/src/b/index.tsx"),
    "web/src/e.js": ("require('./c'); require('..')", "web/index.js web/src/c.mjs"),
    "web/src/f.ts": ("import '@/a'; import '@/x/button'", "web/src/a.ts web/src/ui/button.tsx"),
    "web/src/g.ts": ("import 'one'; import 'src/c'; import 'a'", "web/src/a.ts web/src/c.mjs"),
    "go/main.go": ('import ("fmt"; "example.com/m/store")', "go/store/a.go go/store/b.go"),
    "go/more.go": ('import "example.com/other/store"', "go/v2/store/c.go"),
}


def test_imports_resolve_to_files(repo, map_of):
    texts = {path: text for path, (text, _) in IMPORTS.items()}
    repo.commit(dict.fromkeys(EMPTY.split(), "") | CONFIGURATION | texts)
    code_map = map_of(repo)
    assert {path: " ".join(code_map.imports(path)) for path in IMPORTS} == {
        path: expected for path, (_, expected) in IMPORTS.items()
    }
    assert code_map.importers("web/src/c.mjs") == ["web/src/e.js", "web/src/g.ts"]
    assert code_map.notes == []


def test_what_cannot_be_mapped_is_named(tmp_path, map_of):
    files = {"a.ts": "import './b'; import 'c'", "b.ts": "", "tsconfig.json": "{"}
    for name, text in (files | {"big.py": "#" * 2_000_000}).items():
        (tmp_path / name).write_text(text)
    code_map = map_of(tmp_path)
    assert code_map.importers("b.ts") == ["a.ts"]
    history, large, aliases = code_map.notes
    assert "not a git repository" in history and "big.py" in large and "tsconfig.json" in aliases
