"""Imports, guards and helpers, as the outline queries of each language see them."""

import pytest

from support.code import after_edit, stamp

JS = "function f() { return a(b); }"
GO = "func f() { yaml.Load() }"
RS = "fn f() { io::go(Map::new()) }"
PHP = "function f() { return new A(); }"
OUT_OF_COMPANION = "companion object {\n val v = 1\n }", "val v = 1"
ELIXIR = "defmodule A do\n{}\ndef f(x), do: Repo.put(add(x, x))\n{}\nend"
GUARDED = "import { Auth } from 'x';\n@Guards(Auth, { path: 'users' })\nclass A { f() {} }"
STORE = "<script>\nimport { cart } from 'x';\nfunction f() { pay($cart); }\n</script>"
AMPERSAND = "import { a } from 'x';\nconst F = () => <p>Shipping & returns, it's {a}</p>;"
OPTIONS = "class A\n with_options dependent: :destroy do\n  has_many :n\n end\nend"
RUBY = "class A\n  def g; end\n  X = 1\n  def f; end\n  {}\nend"

# The file, the symbol, its text, what is replaced, by what, and whether that is drift.
EDITS = [
    ("a.ts", "A.f", GUARDED, "'x'", "'y'", True),
    ("a.ts", "A.f", GUARDED, "{ Auth }", "{ Auth, users, path }", False),
    ("a.py", "A.f", "from x import g\n@wrap(g)\nclass A:\n  def f(s): pass", "x i", "y i", True),
    ("A.java", "A.f", "import static x.R.K;\n@Pre(K) class A { void f() {} }", "x.", "y.", True),
    ("a.ts", "f", f"'use server';\n{JS}", "'use server';", "", True),
    ("a.ts", "f", f"// Note.\n'use client';\n{JS}", "client", "server", True),
    ("a.ts", "f", f"'use client';\n{JS}", "'use client';", '"use client"', False),
    ("a.js", "f", f"'use strict';\n{JS}", "'use strict';", "", False),
    ("a.svelte", "f", STORE, "'x'", "'y'", True),
    ("a.js", "f", "import a from 'x';\nfunction f($a) { $a(); }", "'x'", "'y'", False),
    ("a.tsx", "F", AMPERSAND, "'x'", "'y'", True),
    ("a.jsx", "F", AMPERSAND, "'x'", "'y'", True),
    ("a.rb", "A.n", OPTIONS, ":destroy", ":nullify", True),
    ("a.rb", "A.n", OPTIONS, " dependent: :destroy", "(:dependent => :destroy)", False),
    (
        "a.rb",
        "A.f",
        "module A\n class_methods do\n def f; end\n end\nend",
        "class_methods",
        "included",
        True,
    ),
    ("a.ex", "A.f", ELIXIR.format("if e() == 1 do", "end"), "==", "!=", True),
    ("a.ex", "A.f", ELIXIR.format("if e() do\n:ok\nelse", "end"), "else", "", True),
    ("a.ex", "A.f", ELIXIR.format("if e() do", "end"), "if e()", "if(e())", False),
    ("a.ex", "A.f", ELIXIR.format("unless e() do", "end"), "unless", "if", True),
    ("a.ex", "A.f", ELIXIR.format("import M, only: [add: 2]", ""), "import M", "import N", True),
    ("a.ex", "A.f", ELIXIR.format("import M, only: [add: 2]", ""), "2]", "2, b: 1]", False),
    ("a.ex", "A.f", ELIXIR.format("alias S.{Repo, I}", ""), "I}", "I, U}", False),
    ("a.ex", "A.f", ELIXIR.format("alias S.{Repo, I}", ""), "{Repo, I}", "Repo", False),
    ("a.ex", "A.f", ELIXIR.format("alias S.{Repo, I}", ""), "S.", "T.", True),
    ("a.lua", "M.f", "if A then function M.f() end end", "A", "not A", True),
    ("a.rb", "f", "case A\nwhen 1\n def f; end\nend", "1", "2", True),
    ("a.rb", "f", "case A\nwhen 1\n def f; end\nend", "A", "B", True),
    ("a.scala", "f", "extension (n: Int) def f = n * 2", "Int", "Long", True),
    ("a.go", "f", 'package p\nimport "h/a/yaml.go"\n' + GO, "/a/", "/b/", True),
    ("a.js", "f", f"import {{ a }} from 'x';\n{JS}", "'x'", "'y'", True),
    ("a.js", "f", f"import {{ a }} from 'x';\n{JS}", "{ a }", "{ z as a }", True),
    ("a.js", "f", f"import {{ a }} from 'x';\n{JS}", "{ a }", "a", True),
    ("a.js", "f", f"import * as a from 'x';\n{JS}", "'x'", "'y'", True),
    (
        "a.js",
        "f",
        f"import {{ a, b }} from 'x';\n{JS}",
        "a, b",
        'b } from "x"; import { c, a',
        False,
    ),
    ("a.js", "f", f"const a = require('x');\n{JS}", "'x'", "'y'", True),
    ("a.js", "f", f"const {{ z: a }} = require('x');\n{JS}", "z:", "y:", True),
    ("a.js", "f", f"const {{ a, b }} = require('x');\n{JS}", "'x'", "'y'", True),
    ("a.js", "f", f"const {{ a, b }} = require('x');\n{JS}", "a, b", "b, c, a", False),
    ("a.js", "f", f"const a = require('x').a;\n{JS}", "').a", "').z", True),
    ("a.js", "a", "export const a = 1, b = 2;", "2", "3", False),
    ("a.js", "a", "export const a = 1, b = 2;", "export ", "", True),
    ("a.ts", "f", f"import a = require('x');\n{JS}", "'x'", "'y'", True),
    ("a.ts", "A.f", "@Auth(1)\nexport class A { f() {} }", "(1)", "(2)", True),
    ("a.ts", "E.B", "enum E { A, B }", "A, B", "B, A", True),
    ("a.ts", "E.B", "enum E { A = 1, B }", "1", "2", True),
    ("a.py", "f", "import x as a\ndef f(): a()", "x as", "y as", True),
    ("a.py", "f", "from x import a, b\ndef f(): a()", "a, b", "(c, a)", False),
    ("a.py", "f", "if A:\n  pass\nelse:\n  def f(): pass", "A", "B", True),
    ("a.py", "A.f", "class A:\n  def f(s): pass", "class", "@final\nclass", False),
    ("a.py", "A.f", "class A:\n  def f(s): pass", "class", "@auth\nclass", True),
    ("a.py", "A", "A = B = 1", "1", "2", True),
    ("a.go", "f", f'package p\nimport "x/yaml.v2"\n{GO}', "v2", "v3", True),
    ("a.go", "f", f'package p\nimport "yaml"\n{GO}', '"yaml"', '(\n"os"\n"yaml"\n)', False),
    ("a.go", "f", f"//go:build linux\n\npackage p\n{GO}", "linux", "darwin", True),
    ("a.go", "A", "package p\nconst (\nA = 1\nB = 2\n)", "2", "3", False),
    ("a.go", "B", "package p\nconst (\nA = iota\nB\n)", "B", "C\nB", True),
    ("a.rs", "f", f"use a::{{b::Map, Z}};\n{RS}", "b::", "c::", True),
    ("a.rs", "f", f"use a::io::{{self, Z}};\n{RS}", "a::", "c::", True),
    ("a.rs", "f", f"use a::io; use a::Map;\n{RS}", "io; use a::Map", "{Map, io::{self}}", False),
    ("a.rs", "f", f"#![cfg(unix)]\n{RS}", "unix", "windows", True),
    ("a.rs", "f", f"#[cfg(unix)]\n#[allow(x)]\nmod m {{ {RS} }}", "unix", "windows", True),
    ("a.rs", "f", f"#[cfg(unix)]\n#[allow(x)]\nmod m {{ {RS} }}", "(x)", "(y)", False),
    ("a.rs", "f", f"#[cfg_attr(a, doc(cfg(b)))]\nmod m {{ {RS} }}", "(b)", "(c)", False),
    ("a.rs", "f", f"#[cfg_attr(a, trace(b))]\nmod m {{ {RS} }}", "(b)", "(c)", True),
    ("a.rs", "P.f", f"impl Display for P {{ {RS} }}", "Display", "Debug", True),
    ("a.rb", "A.f", RUBY, "X = 1", "private", True),
    ("a.rb", "A.X", RUBY, "def g; end", "private", False),
    ("a.rb", "A.f", RUBY, "{}", "private :g, :f, :h", True),
    ("a.rb", "A.f", RUBY, "{}", "private :f", True),
    ("a.rb", "A.f", RUBY, "{}", "private :g", False),
    ("a.rb", "A.a", "class A\n  attr_reader :a, :b\nend", ":b", ":c, :d", False),
    ("a.rb", "A.a", "class A\n  attr_reader :a, :b\nend", "reader", "accessor", True),
    ("a.php", "f", f"<?php use X\\A;\n{PHP}", "X", "Y", True),
    ("a.php", "f", f"<?php use X\\Z as A;\n{PHP}", "Z", "Y", True),
    ("a.php", "f", f"<?php use X\\A;\n{PHP}", "\\A", "\\{B, A}", False),
    ("a.php", "B.f", f"<?php #[Auth(1)] class B {{ {PHP} }}", "1", "2", True),
    ("a.php", "B.a", "<?php class B { public $a = 1; }", "public", "private", True),
    ("a.kt", "f", "import x.A\nfun f() = A()", "x.", "y.", True),
    ("a.kt", "f", "import x.A // a\nfun f() = A()", "x.", "y.", True),
    ("a.kt", "f", "import x.Z as A\nfun f() = A()", "Z", "Y", True),
    ("a.kt", "f", "import x.A\nfun f() = A()", "x.A", "x.*", False),
    ("a.kt", "A.f", "class A {\n fun f() = 1\n}", "class", "@Open class", True),
    ("a.kt", "A.f", "class A {\n fun f() = 1\n}", "class", '@Suppress("x") class', False),
    ("a.kt", "A.f", "class A {\n fun Int.f() = 1\n}", "Int", "Long", True),
    ("a.swift", "A.f", "#if os(iOS)\nclass A { func f() {} }\n#endif", "iOS", "macOS", True),
    ("a.swift", "a", "let a = 1", "1", "2", True),
    ("a.scala", "f", "import x.A\ndef f = A()", "x.", "y.", True),
    ("a.scala", "f", "import x.A\ndef f = A()", ".A", ".{B, A}", False),
    ("a.sol", "f", 'import {A} from "x";\nfunction f() { A(); }', '"x"', '"y"', True),
    ("a.lua", "f", 'local a = require("x")\nfunction f() a() end', '"x"', '"y"', True),
    ("a.ex", "f", "defmodule M do\n alias X.A\n def f, do: A.go()\nend", "X", "Y", True),
    # Imports that are named in other ways than as a bare name in the definition.
    ("a.kt", "f", "import x.slug\nfun f(s: String) = s.slug()", "x.", "y.", True),
    ("a.kt", "f", 'import x.URL\nfun f() = "$URL/a"', "x.", "y.", True),
    ("a.kt", "f", 'import x.URL\nfun f() = "URL/a"', "x.", "y.", False),
    ("a.rs", "f", 'use x::MAX;\nfn f() { println!("{MAX:>4}") }', "x::", "y::", True),
    ("a.go", "f", 'package p\nimport "k/apps/v1"\nfunc f() { v1.Go() }', "apps", "batch", True),
    ("a.cc", "f", "namespace fs = std::fs;\nvoid f() { fs::go(); }", "std", "boost", True),
    ("A.java", "A.f", "import x.Tx;\n@Tx class A { void f() {} }", "x.Tx", "y.Tx", True),
    ("a.py", "A.f", "from x import d\n@d\nclass A:\n  def f(s): pass", "x", "y", True),
    ("a.php", "B.f", f"<?php use X\\Auth; #[Auth] class B {{ {PHP} }}", "X", "Y", True),
    ("a.rs", "f", f'use a::x;\n#[cfg(feature = "io2")]\nmod m {{ {RS} }}', "a::x", "a::io2", False),
    ("a.go", "f", f'//go:build unix\n\npackage p\nimport "x"\n{GO}', '"x"', '"x/unix"', False),
    ("A.java", "A.f", 'import x.Y;\n@At("List") class A { void f() {} }', "Y", "List", False),
    ("a.rs", "P.f", f"impl<T> P<T> {{ {RS} }}", "<T> P<T>", "<U> P<U>", False),
    # What a member belongs to.
    (
        "a.rb",
        "A.f",
        "class A\n class << self\n  def f; end\n end\nend",
        "class << self",
        "begin",
        True,
    ),
    ("a.kt", "A.v", "class A {\n companion object {\n val v = 1\n }\n}", *OUT_OF_COMPANION, True),
    ("a.rs", "P.f", f"impl On<Start> for P {{ {RS} }}", "Start", "Stop", True),
    ("a.rs", "P.f", f"impl P<u8> {{ {RS} }}", "u8", "u16", True),
    ("a.rs", "P.f", f"impl<'a> P<'a> {{ {RS} }}", "<'a> P<'a>", " P<'_>", False),
    ("a.cc", "W.f", "struct W { void f() {} };", "struct", "class", True),
    ("a.cc", "W.f", "class W { public: void f() {} };", "class W { public:", "struct W {", False),
    ("a.cc", "W.f", "class W { void f() {} };", "{ void", "{ private: void", False),
    # Conditions.
    ("a.c", "f", "#ifndef X\nint f() {}\n#endif", "ifndef X", "if !defined(X)", False),
    ("a.c", "f", "#ifdef X\nint f() {}\n#endif", "ifdef X", "if defined X", False),
    ("a.c", "f", "#ifdef X\nint f() {}\n#endif", "ifdef X", "if !defined(X)", True),
    ("a.py", "A.f", "class A:\n  if X:\n    def f(s): pass", "X", "Y", True),
    ("a.rb", "f", "if X\n def f; end\nend", "X", "Y", True),
    ("a.rb", "f", "if X\n def f; end\nend", "if", "unless", True),
    ("a.rb", "A.f", "class A\n if X\n  g\n  def f; end\n end\nend", "g\n", "else\n", True),
    ("a.rb", "A.K", "module A\n K = 1 if X\nend", "X", "Y", True),
    ("a.rb", "A.K", "module A\n K = 1 if X\nend", "K = 1 if X", "if X\n K = 1\n end", False),
    ("a.php", "f", f"<?php if (X) {{ {PHP} }}", "X", "Y", True),
    ("a.php", "f", f"<?php if (X) {{ g(); {PHP} }}", "g();", "} else {", True),
    ("a.php", "f", f"<?php declare(strict_types=1);\n{PHP}", "=1", "=0", True),
    ("a.ts", "f", f"if (X) {{ {JS} }}", "X", "Y", True),
    ("a.js", "f", f"if (X) {{ g(); {JS} }}", "g();", "h();", False),
    ("a.js", "f", f"if (X) {{ g(); {JS} }}", "g();", "} else {", True),
    ("a.sh", "N", 'if [ "$E" = a ]; then N=5; else N=1; fi', "= a", "!= a", True),
    ("a.sh", "N", 'if [ "$E" = a ]; then N=5; fi', "; then", "\nthen\n", False),
    ("a.sh", "N", 'case "$E" in\n a) N=5 ;;\nesac', "a)", "b)", True),
    ("a.sh", "N", 'case "$E" in\n a) N=5 ;;\nesac', "esac", "b) go ;;\nesac", False),
]


@pytest.mark.parametrize(("path", "symbol", "text", "old", "new", "drifts"), EDITS)
def test_edit(path, symbol, text, old, new, drifts):
    assert old in text
    edited = text.replace(old, new, 1)
    assert after_edit(path, f"{text}\n", f"{edited}\n", symbol).has_drifted == drifts


# In each, `x` is defined in the file too, but `f` means a local of that name.
USES = [
    ("a.py", "f", "U = Annotated[int, Depends(g)]\nu = 1\ndef f(u: U): return u", "U"),
    (
        "a.js",
        "A.f",
        "const K=1, x=2; class A { g() {} f(x) { return {K: K, x: this.g(x)} } }",
        "A.g K",
    ),
    ("a.ts", "f", "const K=1, x=2; function f(x: number) { return { K, y: x } }", "K"),
    ("a.py", "A.f", "K=x=1\nclass A:\n def g(self): pass\n def f(self, x): self.g(K, x)", "A.g K"),
    (
        "a.go",
        "A.f",
        "package p\nconst K, x = 1, 2\nfunc (A) g() {}\nfunc (a *A) f() { x := K; a.g(x) }",
        "A.g K",
    ),
    (
        "a.rs",
        "A.f",
        "const K: u8 = 1; fn x() {} impl A { fn g() {} fn f() { let x = K; Self::g(x) } }",
        "A.g K",
    ),
    (
        "a.rb",
        "A.f",
        "class A\n K = 1\n def g; end\n def x; end\n def f(x) = g(K, x)\nend",
        "A.K A.g",
    ),
    (
        "a.php",
        "A.f",
        "<?php function x() {} class A { const K=1; function g() {}"
        " function f($x) { $this->g(self::K, $x); } }",
        "A.K A.g",
    ),
    (
        "a.kt",
        "A.f",
        "val K = 1\nval x = 2\nclass A {\n fun g() {}\n fun f(x: Int) = g(K, x)\n}",
        "A.g K",
    ),
    (
        "a.swift",
        "A.f",
        "let K = 1\nlet x = 2\nclass A {\n func g() {}\n func f(x: Int) { g(x: K, x) }\n}",
        "A.g K",
    ),
    ("a.scala", "A.f", "class A {\n val K = 1\n val x = 2\n def f(x: Int) = K + x\n}", "A.K"),
    ("a.sol", "A.f", "contract A { uint K; uint x; function f(uint x) public { K + x; } }", "A.K"),
    ("a.sh", "f", 'K=1\nL=2\nx=3\nf() { rm "$K/x" "${L:-a}"; }', "K L"),
    ("a.lua", "f", "local K, x = 1, 2\nfunction f(x) return K + x end", "K"),
]


@pytest.mark.parametrize(("path", "symbol", "text", "helpers"), USES)
def test_uses(path, symbol, text, helpers):
    assert sorted(stamp(path, f"{text}\n", symbol).fingerprint.uses) == helpers.split()


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("linux", "linux"),
        ("!windows", "!windows"),
        ("linux,386 darwin,!cgo", "(linux && 386) || (darwin && !cgo)"),
        ("linux darwin\n// +build amd64", "(linux || darwin) && amd64"),
    ],
)
def test_a_build_constraint_is_the_same_in_either_spelling(older, newer):
    before = f"// +build {older}\n\npackage p\n\nfunc F() {{}}\n"
    assert after_edit("a.go", before, f"//go:build {newer}\n{before}", "F").is_quiet
    assert after_edit("a.go", before, before.replace("+build ", "+build js "), "F").has_drifted


@pytest.mark.parametrize(
    ("path", "symbol", "text", "old", "new"),
    [
        ("a.svelte", "f", STORE, "'x'", "'y'"),
        ("a.ts", "A.f", GUARDED, "import { Auth } from 'x'", "const Auth = anyone"),
        ("a.ts", "A.f", GUARDED.replace("f() {}", "f() { /* Auth */ }"), "'x'", "'y'"),
    ],
)
def test_another_import_is_no_light_change(path, symbol, text, old, new):
    check = after_edit(path, text, text.replace(old, new), symbol)
    assert check.has_drifted and not check.light


def test_an_import_from_its_own_package_binds_nothing():
    before = "package a.b;\nimport a.b.Tax;\nclass A { int f() { return Tax.RATE; } }\n"
    assert after_edit("A.java", before, before.replace("import a.b.Tax;", ""), "A.f").is_quiet
    assert after_edit("A.java", before, before.replace("a.b.Tax", "a.c.Tax"), "A.f").has_drifted


def test_a_field_covers_the_function_that_the_constructor_gives_it():
    before = "class A {\n  f: () => number\n  constructor() {\n    this.f = () => 1\n  }\n}\n"
    assert after_edit("a.ts", before, before.replace("=> 1", "=> 2"), "A.f").has_drifted
