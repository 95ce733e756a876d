"""The outlines of C, C++, Java and C#."""

import time

import pytest

from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.symbols import symbols_in
from support.code import after_edit

FILES = {
    "a.c": """\
#define LIMIT 4 /* at most */ + \\
  1
struct ahead;
static int low = 1,
  *high = 0;
typedef struct {
  int size;
  void (CALLBACK *done)(int);
} PACKED job_t;
enum mode {
  FAST DEPRECATED,
#ifdef SLOW_TOO
  SLOW,
#endif
};
static int twice(int);
API_EXTERN
int WINAPI run(job_t *job, int low) NO_THROW
{
#ifdef A
  if (low) {
#else
  if (!low) {
#endif
    return twice(LIMIT);
  }
  int high = 2;
  return high;
}
static int twice(const int n) { return n * 2; }
EXPORTED(int) stop(void) { return FAST; }
local int hidden;
#if 0
int dead(void) { it's gone
#endif
int last(Obj *UNUSED(self), int n) { return n; }
""",
    "a.h": """\
NAMESPACE_BEGIN

namespace net {
using std::string;
class API Ahead;
template <class T>
class API Pool final : public Base {
  Q_OBJECT
 public:
  explicit Pool(int size = 3);
  ~Pool();
  void take(const string& name) LOCKS(mu_);
  void take(int);
  bool operator==(const Pool&) const;
  operator bool() const { return true; }
  int operator()(int n) { return n; }
  friend void swap(Pool&, Pool&);
 private:
  int idle_ GUARDED_BY(mu_) = 0;
  int a = 1,
    b = 2;
  NO_COPIES(Pool);
};
}
using namespace net;
template <class T>
void Pool<T>::take(const std::string& other) {
  auto each = [](int n) { struct In { int x; }; return n; };
  this->idle_ = a;
}
template <class T> using Ptr = T*;
TEST(Pool, Takes) { go(); }
TEST(Pool, Gives) { go(); }
""",
    "A.java": """\
import static a.Limits.MAX;
@SuppressWarnings("x") @Secured
class A {
  int a = 1,
    b = 2;
  A(int n) { }
  void put(final Map<K, V> m, String... rest) { int a = MAX; help(a, b); }
  void help(int x, int y) { new Thread() { public void run() {} }; }
  record P(int x,
    int y) { P { } }
  @interface Tag { int value() default 1; }
  interface I { int K = 1; }
}
""",
    "A.cs": """\
using Map = Old.Table;
namespace Shop;
[Authorize]
class A {
  const int Max = 1;
  [Key]
  public int Id { get; set; }
  event Action Done;
  int this[int i] => i;
  A(string s = null) { }
  ~A() { }
  public static A operator +(A a, A b) => a;
  public static implicit operator int(A a) => 1;
  void Put(ref int n, params string[] rest) { Map m; Go(Id: Max); }
  void Put(int n = Max) { }
  void IDisposable.Dispose() { }
}
record P(int X);
""",
}


def resolved(path, symbol):
    names = outlined(path, FILES[path])
    found = names.resolve(symbol)
    if isinstance(found, Unresolved):
        return None
    return [(each.kind, *names.outline.lines(each)) for each in found]


@pytest.mark.parametrize(
    ("path", "symbol", "expected"),
    [
        ("a.c", "LIMIT", [("macro", 1, 2)]),
        ("a.c", "ahead", None),
        ("a.c", "job_t", [("type", 6, 9)]),
        ("a.c", "job_t.size", [("field", 7, 7)]),
        ("a.c", "job_t.done", [("field", 8, 8)]),
        ("a.c", "FAST", [("enumerator", 11, 11)]),
        ("a.c", "mode.SLOW", [("enumerator", 13, 13)]),
        ("a.c", "run", [("function", 17, 29)]),
        ("a.c", "twice(int)", [("prototype", 16, 16), ("function", 30, 30)]),
        ("a.c", "stop()", [("function", 31, 31)]),
        ("a.c", "hidden", [("variable", 32, 32)]),
        ("a.c", "dead", None),
        ("a.c", "last", [("function", 36, 36)]),
        ("a.h", "Ahead", None),
        ("a.h", "Pool", [("class", 6, 23)]),
        ("a.h", "Pool.Pool(int)", [("prototype", 10, 10)]),
        ("a.h", "Pool::~Pool", [("prototype", 11, 11)]),
        ("a.h", "net::Pool::take(const string&)", [("prototype", 12, 12), ("method", 26, 30)]),
        ("a.h", "Pool.take(int)", [("prototype", 13, 13)]),
        ("a.h", "Pool.operator==", [("prototype", 14, 14)]),
        ("a.h", "Pool.operator bool", [("method", 15, 15)]),
        ("a.h", "Pool.operator()", [("method", 16, 16)]),
        ("a.h", "Pool.swap", None),
        ("a.h", "Pool.idle_", [("field", 19, 19)]),
        ("a.h", "Pool.In", None),
        ("a.h", "NO_COPIES", None),
        ("a.h", "Ptr", [("type", 31, 31)]),
        ("a.h", "TEST(Pool, Gives)", [("function", 33, 33)]),
        ("A.java", "A.A(int)", [("constructor", 6, 6)]),
        ("A.java", "A.put(Map, String...)", [("method", 7, 7)]),
        ("A.java", "A.run", None),
        ("A.java", "P.y", [("field", 10, 10)]),
        ("A.java", "P.P(int, int)", [("constructor", 10, 10)]),
        ("A.java", "Tag.value", [("method", 11, 11)]),
        ("A.java", "I.K", [("constant", 12, 12)]),
        ("A.cs", "Shop.A.Id", [("property", 6, 7)]),
        ("A.cs", "A.Done", [("event", 8, 8)]),
        ("A.cs", "A.this(int)", [("property", 9, 9)]),
        ("A.cs", "A.A(string)", [("constructor", 10, 10)]),
        ("A.cs", "A.~A", [("method", 11, 11)]),
        ("A.cs", "A.operator+", [("method", 12, 12)]),
        ("A.cs", "A.operator int", [("method", 13, 13)]),
        ("A.cs", "A.Put(ref int, string[])", [("method", 14, 14)]),
        ("A.cs", "A.Put(int)", [("method", 15, 15)]),
        ("A.cs", "A.Dispose", [("method", 16, 16)]),
        ("A.cs", "A.IDisposable.Dispose", [("method", 16, 16)]),
        ("A.cs", "P.X", [("property", 18, 18)]),
    ],
)
def test_a_name_resolves_to_its_whole_definition(path, symbol, expected):
    assert resolved(path, symbol) == expected


@pytest.mark.parametrize(
    ("path", "symbol", "old", "new", "drifts"),
    [
        ("a.c", "low", "*high = 0", "*high = 1", False),
        ("a.c", "high", "low = 1", "low = 2", False),
        ("a.c", "high", "static int low", "static long low", True),
        ("a.c", "LIMIT", "  1\n", "  2\n", True),
        ("a.c", "run", "API_EXTERN", "API_INTERN", True),
        ("a.c", "run", "WINAPI ", "", True),
        ("a.c", "run", "(!low)", "(!job)", True),
        ("a.c", "run", "#ifdef A", "#ifdef B", True),
        ("a.c", "run", "API_EXTERN\nint WINAPI run", "API_EXTERN int\nWINAPI  run", False),
        ("a.c", "stop", "EXPORTED(int)", "EXPORTED(long)", True),
        ("a.c", "job_t", "PACKED ", "", True),
        ("a.c", "FAST", " DEPRECATED", "", True),
        ("a.c", "SLOW", "SLOW_TOO", "NEVER", True),
        ("a.c", "last", "UNUSED(self)", "UNUSED(other)", True),
        ("a.c", None, "it's gone", "it's back", True),
        ("a.h", "Pool.idle_", "GUARDED_BY(mu_)", "GUARDED_BY(other_)", True),
        ("a.h", "Pool.idle_", "private:", "public:", True),
        ("a.h", "Pool.a", "b = 2", "b = 3", False),
        ("a.h", "Pool.a", "a = 1", "a = 3", True),
        ("a.h", "Pool", "  NO_COPIES(Pool);\n", "", True),
        ("a.h", "Pool", "LOCKS(mu_)", "\n    LOCKS( mu_ )", False),
        ("a.h", "Pool.take", "using std::string", "using absl::string", True),
        ("a.h", "Ptr", "<class T> using", "<class T, int N> using", True),
        ("A.java", "A.a", "b = 2", "b = 3", False),
        ("A.java", "A.put", "a.Limits", "b.Limits", True),
        ("A.java", "A.put", "@Secured", "", True),
        ("A.java", "A.put", '@SuppressWarnings("x")', "", False),
        ("A.cs", "A.Put", "Old.Table", "New.Table", True),
        ("A.cs", "A.Id", "Old.Table", "New.Table", False),
        ("A.cs", "A.Id", "[Authorize]", "", True),
    ],
)
def test_an_edit_is_seen_where_it_matters(path, symbol, old, new, drifts):
    before = FILES[path]
    assert old in before
    assert after_edit(path, before, before.replace(old, new), symbol).has_drifted == drifts


@pytest.mark.parametrize(
    ("path", "symbol", "helpers"),
    [
        ("a.c", "run", {"twice", "LIMIT"}),
        ("a.c", "stop", {"FAST"}),
        ("a.h", "Pool.take", {"idle_", "a"}),
        ("A.java", "A.put", {"help", "b"}),
        ("A.cs", "A.Put", {"Max"}),
    ],
)
def test_uses_are_helpers_and_not_locals(path, symbol, helpers):
    names = outlined(path, FILES[path])
    assert {used.name for d in names.resolve(symbol) for used in names.outline.uses(d)} == helpers


@pytest.mark.parametrize(
    "text",
    ["", "#endif\n#else", "class", "template <", "operator", "A::", '"', "enum { A(", "int 😀 X;"]
    + [each * 5_000 for each in ("A_B ", "a<", "#if A\nx;\n", "a::", "A(", "} ", "/*", 'R"(')],
    ids=lambda text: text[:12],
)
def test_broken_text_is_outlined_quickly(text):
    start = time.process_time()
    symbols_in(SourceFile("a.cpp", text))
    assert time.process_time() - start < 6


UNREADABLE = """\
int first(void) {
  BEGIN_THREADS
  END_THREADS
  if (size < 0) { return 1; }
  TRY { go(); } CATCH(...) { stop(); }
  EACH(int i, in all) { } }
int second(void) { return 2; }
"""


@pytest.mark.parametrize("path", ["a.c", "a.cpp"])
def test_a_body_that_does_not_parse_is_taken_whole(path):
    listed = symbols_in(SourceFile(path, UNREADABLE))
    assert [(s.address, s.start, s.end) for s in listed] == [("first", 1, 6), ("second", 7, 7)]
    for old, new, drifts in [("stop", "halt", True), ("all", "some", True), ("2", "3", False)]:
        check = after_edit(path, UNREADABLE, UNREADABLE.replace(old, new), "first")
        assert check.has_drifted == drifts


@pytest.mark.parametrize("rest", ["", " ", "  \r", " /* why */", " \\", ' "a/*"', "(x) "])
def test_a_macro_ends_with_its_line(rest):
    listed = symbols_in(SourceFile("a.c", f"#define A{rest}\n\nint x;\n"))
    assert [(s.address, s.start, s.end) for s in listed] == [("A", 1, 1), ("x", 3, 3)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("class API pool FINAL : base { API INLINE bytes peek() {} };", ["pool", "pool.peek"]),
        (
            "struct box { CONSTEXPR box() : a(0) {} INLINE ~box(); };",
            ["box", "box.box", "box.~box"],
        ),
        ("enum e { ITEM(x, 1), plain };", ["e", "e.plain"]),
        ("extern template int f<1>(int a); int b;", ["b"]),
        ("{ int inside; } int b;", ["b"]),
    ],
)
def test_macros_do_not_pass_for_names(text, expected):
    assert [each.address for each in symbols_in(SourceFile("a.h", text))] == expected


BRANCHES = """\
class A {
#if X
  void F(int a) {
#else
  void F(long a) {
#endif
    Go(@"
#endif {");
  }
  int H;
}
"""


def test_branches_do_not_cut_a_method_short_in_c_sharp():
    listed = [(s.address, s.start, s.end) for s in symbols_in(SourceFile("a.cs", BRANCHES))]
    assert listed == [("A", 1, 11), ("A.F", 3, 9), ("A.H", 10, 10)]
    assert after_edit("a.cs", BRANCHES, BRANCHES.replace("long", "byte"), "A.F").has_drifted
