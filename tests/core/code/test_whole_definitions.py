"""A name covers all the code that its author meant, however that is laid out or spelt."""

import pytest

from strauss_kb.core.code.source import SourceFile
from support.code import after_edit, locate

INJECTED = "class A<T>\n/** Doc. */\n@Inject\ninternal constructor(val b: B) {\n  fun f() = 1\n}\n"
GUARDED = '@Roles("admin")\n{}\n\nfun z() = 0\n'
PINNED = "pin_project! { pub struct T<S> { left: u8 } }\nimpl<S> T<S> { fn new() {} }\n"
BY_SYSTEM = "#[cfg(a)] fn f() {}\ncfg_if! { if #[cfg(b)] { fn f() -> u8 { 1 } } }\n"
REBUILT = (
    "create table t (a int);\ncreate table t_new (a int not null, b text);\n"
    "drop table t;\nalter table t_new rename to t;\n"
)
BACK_AND_FORTH = "alter table a rename to b; alter table b rename to a;"
INGRESS = 'resource "a" "b" {\n ingress { p = 1 }\n dynamic "ingress" {\n  for_each = 2\n }\n}\n'
FROMS = (
    "impl From<u8> for E { fn f() { 1 } }\nimpl<T> a::From<io::Error> for E<T> { fn f() { 2 } }\n"
)
CLIENT = "class C:\n  a: int\n  b = None\n  c = 0\n  def __init__(self):\n    self.a = 1\n"
CLIENT += "    self.b = 2\n    self.c = 3\n  def reset(self):\n    self.a = 4\n"
JAVA = "class C {\n static int a;\n int b, c = 0;\n static { try { a = 1; } finally {} }\n"
JAVA += " C() { this.b = 2; c = 3; }\n void reset() { b = 4; }\n}\n"
SHARP = "class C {\n int a;\n int B { get; }\n int c = 0;\n C() { a = 1; this.B = 2; c = 3; }\n}\n"
KOTLIN = (
    "class C {\n val a: Int\n val b: Int\n var c = 0\n init {\n a = 1\n this.b = 2\n c = 3\n }\n}\n"
)
SCRIPT = "let a: N;\na = 1;\nclass C {\n b: N;\n static d: N;\n constructor() { this.b = 2; }\n}\n"
SCRIPT += "C.d = 3;\nfunction reset() { a = 4; }\n"
GO = "package p\nvar a int\nfunc init() { a = 1 }\nfunc reset() { a = 4 }\n"
DETECTING = "int f() { return 0; }\ntemplate <class J>\nauto f(J j) -> decltype(\n"
DETECTING += "  j.get<A, B>(),\n  j.end(),\n  void())\n{\n  using std::end;\n  g(1);\n}\n"
FILLED = "package p\nvar a T\nvar b = M{}\nvar c D\n"
FILLED += 'func init() { a.Max = 1; b["k"] = 2; flag.Var(&c, 3) }\nfunc reset() { a.Max = 4 }\n'
TERSE = "class C {\n int a, b, c;\n C() => a = 1;\n C(int n) { (b, this.c) = (2, n); }\n}\n"
CONTRACT = "contract C { uint immutable a; constructor() { a = 1; } function f() { a = 4; } }\n"
PHP = "<?php class C { private int $a; function __construct() { $this->a = 1; $o->a = 2; } }\n"
SWIFT = "class C {\n let a: Int\n var b: Int\n var c: Int = 0\n"
SWIFT += " init() {\n self.a = 1\n b = 2\n c = 3\n }\n func reset() { b = 4 }\n}\n"
RUBY = "class C\n attr_reader :a\n def initialize\n  @a = 1\n  @b = 2\n end\n"
RUBY += " def reset\n  @a = 4\n end\nend\n"
EXTENDED = "extension D: Codable {\n func f() { g(1) }\n}\nextension D {\n func h() { g(2) }\n}\n"
LABELLED = "class D {\n func move(to p: P) { g(1) }\n func move(_ a: P, by: P) { g(2) }\n}\n"
SLICE = "const slice = make({ reducers: {\n add(s) { s.n = 1; },\n drop(s) { s.n = 2; },\n} });\n"
SLICE += "class Other {\n add() { return 3; }\n}\nexport const { add, drop } = slice.actions;\n"
MODELS = "model User {\n  id Int\n}\nmodel Post {\n  by User @rel([id])\n}\nmodel B {\n}\n"
DART = "class A {\n  void f() {}\n}\nclass B extends Base {\n  A a;\n  void g() {}\n}\n"
EXPORTS = "function run() { return 1; }\nmodule.exports = { run, go: run };\nexports.start = run;\n"

# The file, the symbol, its text, what is replaced, by what, and whether that is drift.
EDITS = [
    *(
        ("a.py", "A", f"A = f()\n{line}\n", "1", "2", drifts)
        for line, drifts in [
            ('A["k"].append(1)', True),
            ('A[0]["k"]["l"] += [1]', True),
            ("del A[1]", True),
            ("A.debug = 1", True),
            ("A.add_middleware(M, 1)", True),
            ("A.addHandler(1)", True),
            ("A.address(1)", False),
            ("b.c = A = 1", True),
            ("b[0] = A = 1", True),
            ("B[A] = 1", False),
            ("def f():\n  A[0] = 1", False),
        ]
    ),
    *(
        ("a.ts", "a.b", text, "1", "2", True)
        for text in [
            "const a: { b: number } = { b: 1 };",
            "const a = { b: 1 } satisfies { b: number };",
            "const a = make<{ b: number }>({ b: 1 });",
            "const a: { b(): void } = { b: wrap(1) };",
            "const b = 1;\nconst a: { b: number } = { b };",
            "class C { static a: { b: number } = { b: 1 } }",
            "function f() { const a: { b: number } = { b: 1 }; }",
            "type a = { b: number };\nconst a = { b: 1 };",
            "const a = [{ b: () => 0 }, { b() {} }, { b: wrap(1) }];",
            "a.b = function () {};\na.b = limited(a.b, 1);",
        ]
    ),
    ("a.sql", "User", 'create table "User" (a int);', '"', "", True),
    ("a.sql", "User.a", 'create table "User" (a int);', '"', "", True),
    ("a.sql", "t", REBUILT, "b text", "b int", True),
    ("a.sql", "t.a", REBUILT, "a int not null", "a int", True),
    ("a.sql", "t.a", REBUILT, "b text", "b int", False),
    ("a.sql", "t.b", REBUILT, "b text", "b int", True),
    ("a.tf", "a.b.ingress", INGRESS, "= 2", "= 3", True),
    ("a.tf", "data.a.b.ingress", INGRESS.replace("resource", "data"), "= 2", "= 3", True),
    ("a.tf", "a.b.ingress", INGRESS.replace('c "ingress', 'c "x'), '"x"', '"ingress"', True),
    ("a.sql", "t.b", REBUILT + "alter table t add unique (b);", "unique", "primary key", True),
    ("a.sql", "t", REBUILT + "create table t_new (c int);", "c int", "c text", False),
    ("a.sql", "t", "create table n (a int); rename table t to o, n to t;", "int", "text", True),
    ("a.sql", "x", "create table a (x int); alter table a rename to b;", "int", "text", True),
    ("a.sql", "a", "create table a (x int);" + BACK_AND_FORTH * 30, "int", "text", True),
    ("a.sql", "user", 'create table "user" (a int);', '"', "", False),
    ("a.sql", "User", "create table `User` (a int);", "`", "", False),
    ("a.sql", "t.userId", 'create table t ("userId" int);', '"', "", True),
    ("a.sql", "t.userId", 'alter table t add column "userId" int;', '"', "", True),
    ("a.ts", "add", SLICE, "= 1", "= 9", True),
    ("a.ts", "add", SLICE.replace("{ reducers", "{ a: { add: 7 }, reducers"), "7", "9", False),
    ("a.ts", "add", SLICE, "= 2", "= 9", False),
    ("a.ts", "add", SLICE, "return 3", "return 9", False),
    ("a.ts", "GET", "function h() { return 1; }\nexport { h as GET };\n", "1", "2", True),
    ("a.ts", "default", "function h() { return 1; }\nexport default h;\n", "1", "2", True),
    ("a.kt", "A", INJECTED, "= 1", "= 2", True),
    ("a.kt", "A.f", INJECTED, "= 1", "= 2", True),
    ("a.kt", "A", INJECTED, "\n/** Doc. */\n@Inject\n", " @Inject ", False),
    ("a.kt", "f", GUARDED.format("fun f() { g() }"), "admin", "guest", True),
    ("a.kt", "f", GUARDED.format("fun f() { g() }"), "\nfun z() = 0\n", "", False),
    ("a.kt", "O", GUARDED.format("object O { }"), "admin", "guest", True),
    ("a.kt", "M", GUARDED.format("@Of(A, B)\nannotation class M"), "A, B", "A", True),
    ("a.kt", "M", GUARDED.format("@Of(A, B)\nannotation class M"), "\n@Of", " @Of", False),
    ("a.kt", "f", "override fun f() = 1\n", "override", "public override", True),
    ("a.kt", "f", "fun f(\n@A a: Int\n) = 1\n", "\n@A", "\n  @A", False),
    ("a.kt", "f", "@A(1)\nfun f() = 1\n", "@A(1)\n", "  @A(1) // Why.\n  ", False),
    ("a.kt", "f", "@A(1)\nfun f() = 1\n", "@A(1)", "// @Old\n@A(1) /* Why. */", False),
    ("a.kt", "f", "@A(1)\nfun f() = 1\n", "@A(1)", "// Ask @bob\n@A(1)", False),
    ("a.kt", "f", "// Ask @bob\n" + GUARDED.format("fun f() { }"), "admin", "guest", True),
    ("a.kt", "f", "@A\nprivate  fun<T> f() = 1\n", "  fun<", "\nfun <", False),
    ("a.kt", "C", "class C {\n// a\nconstructor()\n}\n", "// a", "// class D", False),
    ("a.kts", None, '@Suppress("x")\nplugins { f(1, 2) }\n', "{ f", "{\n  f", False),
    ("a.rs", "T", PINNED, "u8", "u16", True),
    ("a.rs", "f", BY_SYSTEM, "1", "2", True),
    ("a.rs", "f", "cfg_rt! { fn f() {} }\n", "cfg_rt", "cfg_io", True),
    ("a.rs", "RE", "lazy_static! { static ref RE: R = r(1); }\n", "1", "2", True),
    ("a.rs", "N", "thread_local!(static N: u8 = 1);\n", "1", "2", True),
    ("a.rs", "impl From<u8> for E", FROMS, "1", "3", True),
    ("a.rs", "impl From<u8> for E", FROMS, "2", "3", False),
    ("a.rs", "impl From<u8> for E", FROMS, "u8", "u16", True),
    ("a.rs", "impl<T> a::From<io::Error> for E<T>", FROMS, "2", "3", True),
    ("a.rs", "impl From for E", FROMS, "2", "3", True),
    ("a.cc", "f", "void f(char a) {}\nint f(const O &o = {}) { return 1; }\n", "1", "2", True),
    ("a.cc", "f", DETECTING, "1", "2", True),
    ("a.cc", "f", DETECTING, "j.end()", "j.begin()", True),
    ("a.c", "node_t", "typedef struct node node_t;\nstruct node { int v[1]; };\n", "1", "2", True),
    ("a.js", "module.exports.run", EXPORTS, "1", "2", True),
    ("a.js", "module.exports.go", EXPORTS, "1", "2", True),
    ("a.js", "exports.start", EXPORTS, "1", "2", True),
    ("a.js", "run", EXPORTS, "go:", "walk:", False),
    ("a.cc", "hash", "template <> struct hash<Key> { int n; };\n", "Key", "Id", True),
    ("a.cc", "cast", "template <> int cast<A *>(B b) { return 1; }\n", "A *", "A &", True),
    ("a.cc", "P.f", "template <> int P<int>::f() { return 1; }\n", "<int>", "<long>", True),
    ("a.cc", "P.operator int", "struct P { operator int() const { } };\n", " const", "", True),
    ("a.cs", "C.F", "class C { void IA.F() { } }\n", "IA", "IB", True),
    ("a.rb", "C.f", "class C\n  def C.f; end\nend\n", "def C", "def D", True),
    ("a.rs", "impl P", "impl P<u8> { fn f() {} }\n", "u8", "u16", True),
    ("a.swift", "Array", "extension Array<Int> { }\n", "Int", "Bool", True),
    ("a.lua", "M:run", "function M:run()\n local a = {}\n return 1\nend\n", "1", "2", True),
    ("a.kt", "A.A(Int)", "class A(x: Int) {\n init { f(1) }\n}\n", "1", "2", True),
    ("a.kt", "A.A", "class A(x: Int) {\n val y = 1\n}\n", "val y =", "init { f() }\nval y =", True),
    ("a.kt", "A.A()", "class A(x: Int) {\n init { f(1) }\n constructor()\n}\n", "1", "2", False),
    ("a.cs", "S.S", "class S(int n = 1) { S(long m) : this() { } }\n", "1", "2", True),
    ("a.cs", "S.n", "class S(int n = 1) { }\n", "1", "2", True),
    ("a.cs", "S.N", "class S { int N; S() { f(new T { N = 1 }); } }\n", "1", "2", False),
    ("a.cs", "S", "class S {\n#pragma warning disable C1\n}\n", "1", "2", False),
    ("a.swift", "extension D", EXTENDED, "1", "3", True),
    ("a.swift", "extension D: Codable", EXTENDED, "1", "3", True),
    ("a.swift", "extension D: Codable", EXTENDED, "2", "3", False),
    ("a.swift", "S.b", "enum S: Int {\n case a = 1\n case b\n}\n", "1", "2", True),
    ("a.swift", "S.b", "enum S: Int {\n case a = 1\n case b = 3\n}\n", "1", "2", False),
    ("a.swift", "S.b", "enum S: String {\n case a\n case b\n}\n", "case a", "case c", False),
    ("a.swift", "S.c", "enum S: Int {\n case a = 1\n case b = 3\n case c\n}\n", "1", "2", False),
    ("a.swift", "f(Int?)", "func f(a: Int?) {}\nfunc f(a: Int) { g(1) }\n", "1", "2", False),
    ("a.swift", "f(in:)", "func f(`in` a: Int) { g(1) }\nfunc f(a: Int) {}\n", "1", "2", True),
    ("a.go", "f", "package p\nfunc f() {}\nfunc init() { f := g(); f.N = 1 }\n", "1", "2", False),
    ("a.kt", "C.C", "class O {\nclass C(a: Int) {\ninit { f(1) }\n}\n}\n", "1", "2", True),
    ("a.json", "s.t:u", '{"s": {"t:u": 1}}', "t:u", "t.u", True),
    ("a.yml", "t::u", '"t::u": 1\n', '"t::u":', "t:\n  u:", True),
    ("a.rs", "P", "impl P { fn f() {} }\n// z\n", "// z", "impl Send for P {}", False),
    ("a.swift", "D.move(to:)", LABELLED, "1", "3", True),
    ("a.swift", "D.move(to:)", LABELLED, "2", "3", False),
    ("a.swift", "D.move(_:by:)", LABELLED, "2", "3", True),
    ("a.swift", "D.move(to: P)", LABELLED, "2", "3", False),
    ("a.swift", "D.move(P, P)", LABELLED, "1", "3", False),
    ("a.py", "A", "A = {}\nA['a']['b'] = 1\n", "1", "2", True),
    ("a.py", "e", "from os import e\ne['a'] = 0\nclass C:\n  def e(s): 1\n", "1", "2", True),
    ("a.py", "A", "A = []\nA.append(1)\n", "1", "2", True),
    ("a.py", "A", "A = []\nA.count(1)\ndef f():\n  A.append(1)\n", "1", "2", False),
]  # fmt: skip
# A declaration with no value covers what first gives it one. Each text has numbers to edit.
VALUES = [
    ("a.py", CLIENT, {"C.a": "1", "C.b": "2", "C.c": "0"}),
    ("C.java", JAVA, {"C.a": "1", "C.b": "2", "C.c": "0"}),
    ("a.cs", SHARP, {"C.a": "1", "C.B": "2", "C.c": "0"}),
    ("a.kt", KOTLIN, {"C.a": "1", "C.b": "2", "C.c": "0"}),
    ("a.ts", SCRIPT, {"a": "1", "C.b": "2", "C.d": "3"}),
    ("a.js", SCRIPT.replace(": N", ""), {"a": "1", "C.b": "2", "C.d": "3"}),
    ("a.go", GO, {"a": "1"}),
    ("a.go", FILLED, {"a": "1", "b": "2", "c": "3"}),
    ("a.cs", TERSE, {"C.a": "1", "C.b": "2", "C.c": "2"}),
    ("a.sol", CONTRACT, {"C.a": "1"}),
    ("a.php", PHP, {"C.a": "1"}),
    ("a.swift", SWIFT, {"C.a": "1", "C.b": "2", "C.c": "0"}),
    ("a.rb", RUBY, {"C.a": "1", "C.@b": "2"}),
]


@pytest.mark.parametrize(("path", "symbol", "text", "old", "new", "drifts"), EDITS)
def test_an_edit(path, symbol, text, old, new, drifts):
    assert old in text
    assert after_edit(path, text, text.replace(old, new), symbol).has_drifted == drifts


def test_a_swift_function_with_other_labels_is_an_overload():
    alone = "class D {\n func save(user: U) { g(1) }\n}\n"
    both = alone.replace("}\n}", "}\n func save(admin: U) {}\n}")
    check = after_edit("a.swift", alone, both, "D.save")
    assert (check.remark, check.located.address) == ("overloaded", "D.save(user: U)")


@pytest.mark.parametrize(("path", "text", "values"), VALUES)
def test_a_field_covers_its_first_value_and_no_later_one(path, text, values):
    for symbol, value in values.items():
        seen = [
            n for n in "01234" if after_edit(path, text, text.replace(n, "9"), symbol).has_drifted
        ]
        assert (symbol, seen) == (symbol, [value])


@pytest.mark.parametrize(
    ("path", "text", "symbol", "expected"),
    [
        ("a.rb", "class C\n  def ==(o); end\nend\n", "C#==", (2, 2)),
        ("a.rb", "class C\n  def [](o); end\nend\n", "C#[]", (2, 2)),
        ("a.cc", "struct W {\n int get() const { return 1; }\n};\n", "W::get() const", (2, 2)),
        ("a.c", "struct s { int a; };\n", "struct s", (1, 1)),
        ("a.cs", "class R<T> {\n void F() {}\n}\n", "R<T>.F", (2, 2)),
        ("a.rs", "struct P;\nimpl<T> P<T> {}\n", "impl<T> P<T>", (2, 2)),
        ("a.rs", "m! { static A: &'static B = 1; }\n", "B", "symbol-not-found"),
        ("a.rs", "fn f() { quote! { fn g() {} } }\n", "f.g", "symbol-not-found"),
        ("a.ex", "def get!(id) do\n  f(%{a: id})\nend\n", "get", "symbol-not-found"),
        ("a.ex", "defmodule S do\n  defstruct qty: 1\nend\n", "S.qty", (2, 2)),
        ("a.ex", "defmodule S do\n schema 's' do\n  field :qty\n end\nend\n", "S.qty", (3, 3)),
        ("a.rb", "class U\n  has_many :orders, dependent: :destroy\nend\n", "U.orders", (2, 2)),
        ("a.scala", "object A {\n  def :+(a: Int) = 1\n}\n", "A.:+", (2, 2)),
        ("a.scala", "object A {\n  def f = 1\n}\n", "A.::", "symbol-not-found"),
        ("a.swift", "struct M {\n static func == (l: M, r: M) {}\n}\n", "M.==", (2, 2)),
        (
            "a.swift",
            "struct M {\n static func == (l: M, r: M) {}\n}\n",
            "M.l.M",
            "symbol-not-found",
        ),
        ("a.swift", "class S {\n init() {}\n init(n: Int) {}\n}\n", "S.S(Int)", (3, 3)),
        ("a.sol", "contract V {\n constructor(uint n) {}\n}\n", "V.V(uint)", (2, 2)),
        ("a.php", "<?php class O {\n function __construct() {}\n}\n", "O.O", (2, 2)),
        ("a.rb", "class U\n  has_one_attached :avatar\nend\n", "U.avatar", (2, 2)),
        ("a.yml", "steps:\n  - run: a\n  - run: b\n", "steps[1].run", (3, 3)),
        ("a.prisma", MODELS.replace("id Int", "key Int"), "User.id", "symbol-not-found"),
        ("a.dart", DART, "A.g", "symbol-not-found"),
        ("a.dart", DART, "B.g", (6, 6)),
        ("a.cu", "class A {\npublic:\n// Note.\n  int f() {}\n};\n", "A.f", (4, 4)),
        ("a.ts", "export { a as GET } from 'x';\n", "GET", "symbol-not-found"),
        ("a.md", "# Cart\n", "class Cart", "symbol-not-found"),
        ("C.java", "class C extends B { C() { a = 1; } }\n", "C.a", "symbol-not-found"),
    ],
)
def test_a_name_as_its_language_spells_it(path, text, symbol, expected):
    found = locate(SourceFile(path, text), symbol)
    assert (found[0] if isinstance(expected, str) else found[:2]) == expected
