"""Which changes are light. In each case, `«a¦b»` is `a` before the edit and `b` after it."""

import re

import pytest

from strauss_kb.core.code.locators import symbol, whole_file
from strauss_kb.core.code.outlines.outline import Shape
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.format.anchor import Anchor

LIGHT = [
    ("py", "def f(a«¦: int», *b«¦: str», c«=¦: T = »1)«¦ -> A | B»: return a"),
    ("py", "def f«¦[T]»(a)«¦ -> tuple[\n  int,\n]»:\n  «¦y: int\n  »self.x«¦: int» = 1"),
    ("py", "f«¦: Final» = 1"),
    ("py", "from «a¦b» import T\ndef f(a: T): pass"),
    ("py", "class f:\n  @property\n  def g(self)«¦ -> int»:\n    x«¦: int» = 1"),
    ("py", "@d\nclass A:\n  def f(a«¦: int»): pass"),
    ("py", "@functools.lru_cache(3)\ndef f(a«¦: int»): pass"),
    ("py", "@click.command()\n@click.option('-a', callback=g)\ndef f(a: «List¦list»): pass"),
    ("py", "def f(a):\n  @ = a.x\n  return g('x', f'{@}', x=@)"),
    ("py", "def f(a): return [@ for @ in a if @]"),
    ("py", "def f(a):\n  for @, b in a: g(lambda: @)"),
    ("py", "def f(a):\n  with a as @: g(@)"),
    ("ts", "function f«¦<T>»(a«¦?: T», b«¦: U» = 1)«¦: a is X» { let c«¦!: T»; g«¦<T>»(c) }"),
    ("ts", "function f(a) { return a && a.b«¦!».c || «a¦(a as any)».d«¦ satisfies T» }"),
    ("ts", "export const f«¦: F» = «a¦(a: T): R» => [a]«¦ as const»"),
    ("ts", "class f«¦<T>» { @d p() {}\n g(a«¦: T») {} constructor(a«¦: T») {} }"),
    ("tsx", "function f(a«¦: P») { const @ = 1; return <b x={@}>x</b> }"),
    ("vue", "<script lang='ts'>\nfunction f(a«¦: T») {}\n</script>"),
    ("js", "function f(a) { for (const @ of a) g({x: @.x}) }"),
    ("js", "function f(a) { for (let @ = 0; @ < 3; @++) {} try {} catch (@) { g(@) } }"),
    ("java", "class A { int f() { int @ = 1; return @ + b.x; } }"),
    ("c", "int f(void) { int *@ = g(); return @->x; }"),
    ("cpp", "int f() { for (auto &@ : a) { g(@); } }"),
    ("cs", "class A { int f() { var @ = 1; return @; } }"),
    ("go", "package p\nfunc f() T { @ := 1; return T{a: @} }"),
    ("rs", "fn f() -> u8 { let mut @ = 1; @ }"),
    ("rb", "def f\n  @ = 1\n  g(x: @)\nend"),
    ("kt", "fun f(): Int {\n  val @ = 1\n  return @\n}"),
    ("swift", "func f() -> Int {\n  let @ = 1\n  return @\n}"),
    ("scala", "def f(): Int = {\n  val @ = 1\n  @\n}"),
    ("sol", "contract A { function f() public { uint @ = 1; g(@); } }"),
    ("lua", "function f()\n  local @ = 1\n  return @\nend"),
    ("ex", "defmodule A do\n  def f(a) do\n    @ = a\n    @\n  end\nend"),
    ("ml", "let f a =\n  let @ = a in\n  @ + 1"),
]
CHANGED = [
    ("py", "class f:\n  a: «int¦str» = 1"),
    ("py", "class f:\n  if b:\n    a: «int¦str»"),
    ("py", "def f(a: int = «1¦2»): pass"),
    ("py", "def f(@): return @"),
    ("py", "def f(a: Annotated[int, Depends(«b¦c»)]): pass"),
    ("py", "@d\nclass f:\n  def __init__(a: «int¦str»): pass"),
    ("py", "@beartype\nclass A:\n  def f(a: «int¦str»): pass"),
    ("py", "@g.register\ndef f(a: «int¦str»): pass"),
    ("py", "@cache\n@app.get('/')\ndef f(a: «int¦str»): pass"),
    ("py", "@app.command()\ndef f(a: «int¦str»): pass"),
    ("py", "def f(self):\n  self.a: «int¦str»"),  # stored shapes hold this annotation
    ("py", "from «a¦b» import T\ndef f(a«¦: T»): return T"),
    ("py", "def f(a«¦: int»): return (1 +)"),
    ("py", "def f():\n  a = b = 1\n  c = 2\n  return «a¦c»"),
    ("py", "def f():\n  global @\n  @ = 1"),
    ("py", "def f():\n  @ = 1\n  return locals()"),
    ("py", "def f():\n  @ = 1\n  return f'{x=}'"),
    ("py", "def f():\n  @ = 1\n  return lambda @: @"),
    ("py", "def f():\n  @ = 1\n  return g(@=@)"),
    ("py", "def f():\n  @ = 1\n  return a.@"),
    ("py", "def f():\n  class A:\n    @ = 1"),
    ("py", "def f(): return [@ for @ in @]"),
    ("py", "def f():\n  a = @, 1"),
    ("py", "def f(): return [@ for @ in a], @"),
    ("py", "def f():\n  «a¦b» = 1\n  return b"),
    ("py", "import x\ndef f():\n  @ = 1"),
    ("py", "x = 2\ndef f():\n  @ = 1"),
    ("ts", "class f { a: (b: «T¦U») => void }"),
    ("ts", "class f { a«¦?»: T }"),
    ("ts", "class f { constructor(private a: «T¦U») {} }"),
    ("ts", "@d class f { constructor(a: «T¦U») {} }"),
    ("ts", "@d export class f { constructor(a: «T¦U») {} }"),
    ("ts", "class A { @d // why\n f(a: «T¦U») {} }"),
    ("ts", "class A { f(@d a, b: «T¦U») {} }"),
    ("ts", "interface f { g(a: «T¦U»): void }"),
    ("ts", "type f = A<«T¦U»>"),
    ("ts", "const f = defineProps<«T¦U»>()"),
    ("ts", "function f() { return «a && b!¦(a && b)».c }"),
    ("ts", "function f() { return a«!¦?».b }"),
    ("tsx", "function f() { const @ = 1; return <@ /> }"),
    ("js", "function f() { const @ = 1; return {@} }"),
    ("js", "function f() { const {@} = a; return @ }"),
    ("js", "function f() { { let @ = 1 } return @ }"),
    ("js", "function f() { for (@ of a) {} }"),
    ("js", "function f() { [@] = a }"),
    ("js", "function f() { let @ = 1; eval(a) }"),
    ("java", "class A { int f() { «int¦long» a = 1; } }"),
    ("java", "class A { int f() { int @ = 1; return @(); } }"),
    ("c", "#define G() x\nint f(void) { int @ = 1; return G(); }"),
    ("c", "int f(void) { extern int @; return @; }"),
    ("c", "«EXPORT¦HIDDEN» int f(void) { int @ = 1; return @; }"),
    ("cs", "class A { object f() { var @ = 1; return new { @ }; } }"),
    ("go", "package p\nfunc f() { @ = 1 }"),
    ("go", "package p\nfunc f() { @ := @ + 1 }"),
    ("go", "package p\nfunc f() T { @ := 1; return T{@: @} }"),
    ("rs", "fn f() { let «_¦_held» = lock(); }"),
    ("rs", 'fn f() { let @ = 1; println!("{x}"); }'),
    ("rs", "fn f() -> T { let @ = 1; T { @ } }"),
    ("rb", "def f\n  @ = 1\n  g(@:)\nend"),
    ("kt", "fun f() {\n  val @ = 1\n  g(@ = @)\n}"),
    ("kt", 'fun f() {\n  val @ = 1\n  g("$x")\n}'),
    ("swift", "func f() {\n  let @ = 1\n  g(@: @)\n}"),
    ("scala", "def f(): Int = {\n  val @ = 1\n  g(@ = @)\n}"),
    ("lua", "function f()\n  @ = 1\nend"),
    ("lua", "function f()\n  local @ = 1\n  return {@ = @}\nend"),
]


def is_light(ending, case, name="f"):
    """A lone `@` is short for `«x¦y»`."""
    case, path = re.sub(r"@(?!\w)", "«x¦y»", case) + "\n", f"code.{ending}"
    before, after = (SourceFile(path, re.sub("«([^¦]*)¦([^»]*)»", s, case)) for s in (r"\1", r"\2"))
    locator, anchor = symbol if name else whole_file, Anchor(path, name)
    stored = locator.fingerprint(before, anchor, locator.locate(before, anchor))
    verdict = locator.judge(after, anchor, stored)
    assert verdict.shifts or not verdict.same
    return verdict.light


@pytest.mark.parametrize(("ending", "case"), LIGHT)
def test_light(ending, case):
    assert is_light(ending, case)


@pytest.mark.parametrize(("ending", "case"), CHANGED)
def test_not_light(ending, case):
    assert not is_light(ending, case)


@pytest.mark.parametrize(
    ("ending", "case", "expected"),
    [
        ("py", "a«¦: int» = 1\ndef f():\n  @ = 1", True),
        ("py", "@ = 1", False),
        ("vue", "<script>let a</script>\n<p>@</p>", False),
    ],
)
def test_a_whole_file(ending, case, expected):
    assert is_light(ending, case, None) == expected


def shape(text, **renames):
    outline = outlined("code.py", text).outline
    return outline.shape(outline.definitions[0], renames)


def test_its_own_name_is_masked_and_renames_apply():
    old, new = shape("def f(a): return f(a)\n"), shape("def g(a: T): return g(a)\n", g="f")
    assert (new.digest, new.names) == (old.digest, {"a", "g"})


def test_a_tree_with_errors_has_no_shape():
    assert shape("def f(a): return (1 +)\n") == Shape()
