"""A span follows what its lines say."""

import pytest

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Span
from support.code import after_edit, locate

PAY = """\
def charge(order):
    if not order.lines:
        return None
    total = price(order, 'eur', rounding=2)
    if total < 0:
        return None
    # Refunds go another way.
    audit(total)
    return total


def refund(order):
    return None
"""
JAVA = """\
class A {
  int f(int n) {
    int limit = clamp(n,
        10);
    if (n > limit)
      throw new Error("big");
    return n;
  }
}
"""
FIND = "    if {0} is not None:\n        f = find({0})\n        if f:\n            return f[0]\n"
FORMS = "def form(name, key):\n" + FIND.format("name") + FIND.format("key")
TEXT = "one\ntwo\nthree\nfour\n"
HOSTS = 'hosts = [\n  "a",\n]\nport = 1\n'
LIMITS = '{\n  "limits": {\n    "a": 1\n  },\n  "port": 1\n}\n'
NAMED = "s:\n- name: a\n  on: 1\n"
ROUTES = "app = make()\napp.route('/users', users)\nserve(app)\n"
MORE_ROUTES = "app = make()\napp.route('/items', items)\napp.route('/users', users)\nrun(app, 1)\n"
RULES = '[{"path": "/admin",\n"auth": true},\n{"path": "/",\n"auth": false}]\n'
NGINX = "location /admin {\n  deny all;\n}\nlocation / {\n  allow all;\n}\n"
PRICE = "price(order, 'eur', rounding=2)"
WRAPPED = 'price(\n        order,\n        "eur",\n        rounding=2,\n    )'


def swapped(text, one, other):
    return one.join(part.replace(one, other) for part in text.split(other))


# The file, its text, the span, an edit, and then the state and the lines.
CASES = [
    ("a.py", PAY, (4, 4), ("def charge", "import os\n\n\ndef charge"), "match", (7, 7)),
    ("a.py", PAY, (4, 4), ("    total =", "    log(order)\n    total ="), "match", (5, 5)),
    ("a.py", PAY, (4, 4), (PRICE, WRAPPED), "match", (4, 8)),
    ("a.py", PAY, (4, 4), ("    ", "  "), "match", (4, 4)),
    ("a.py", PAY, (4, 4), ("audit(total)", "pass"), "match", (4, 4)),
    ("a.py", PAY, (4, 4), ("rounding=2", "rounding=3"), "drifted", (4, 4)),
    ("a.py", PAY, (4, 4), (PRICE, f"{PRICE} or 1"), "drifted", (4, 4)),
    ("a.py", PAY, (4, 4), ("    total =", "        total ="), "drifted", (4, 4)),
    ("a.py", PAY, (8, 8), ("audit(total)", "later(audit(total))"), "drifted", (8, 8)),
    ("a.py", PAY, (8, 8), ("audit(total)", "await audit(total)"), "drifted", (8, 8)),
    ("a.py", PAY, (8, 8), ("    audit(total)\n", ""), "unresolved", None),
    ("a.py", PAY, (8, 8), ("audit(total)", "# audit(total)"), "unresolved", None),
    ("a.py", PAY, (3, 3), ("None\n    total", "0\n    total"), "drifted", (3, 3)),
    ("a.py", PAY, (3, 3), ("0:\n        return None", "0:\n        return 0"), "match", (3, 3)),
    ("a.py", PAY, (6, 6), ("def charge", "x = 1\ndef charge"), "match", (7, 7)),
    ("a.py", PAY, (5, 5), ("    if total < 0", "    x = 1\n    if (total < 0)"), "match", (6, 6)),
    ("a.py", PAY, (7, 7), ("def charge", "x = 1\ndef charge"), "match", (8, 8)),
    ("a.py", PAY, (7, 7), ("another way", "this way"), "drifted", (7, 7)),
    ("a.py", PAY, (7, 8), ("def charge", "x = 1\ndef charge"), "match", (9, 9)),
    ("A.java", JAVA, (3, 4), ("n,\n        10", "n, 10"), "match", (3, 3)),
    ("A.java", JAVA, (4, 4), ("n,\n        10", "n, 10"), "match", (3, 3)),
    ("A.java", JAVA, (4, 4), ("10", "11"), "drifted", (4, 4)),
    ("A.java", JAVA, (6, 6), ("limit)\n      throw", "limit) throw"), "match", (5, 5)),
    ("a.py", FORMS, (3, 3), ("find(name)", "find(name, smart=False) or []"), "drifted", (3, 3)),
    ("a.toml", HOSTS, (1, 3), ('"a",', '"a",\n  "b",'), "drifted", (1, 3)),
    ("a.toml", HOSTS, (1, 3), ('\n  "a",\n', '"a"'), "match", (1, 1)),
    ("a.toml", HOSTS, (2, 2), ('"a",', '"a",\n  "b",'), "match", (2, 2)),
    ("a.json", LIMITS, (2, 4), ('"a": 1', '"a": 1,\n    "b": 2'), "drifted", (2, 4)),
    ("a.json", LIMITS, (2, 4), ('"port"', '"host": 0,\n  "port"'), "match", (2, 4)),
    ("a.yml", "hosts: [\n  a,\n]\n", (1, 3), ("a,", "a,\n  b,"), "drifted", (1, 3)),
    ("a.yml", "hosts:\n- a\n", (2, 2), ("- a", "- a\n- b"), "match", (2, 2)),
    ("a.yml", NAMED, (3, 3), ("1", "0\n- name: b\n  on: 1"), "drifted", (3, 5)),
    ("a.yml", NAMED, (3, 3), ("s:", "s:\n- name: b\n  on: 1"), "match", (5, 5)),
    ("a.yml", "kind: A\nr: 1\n", (1, 2), ("kind", "kind: B\nr: 2\n---\nkind"), "match", (4, 5)),
    ("a.yml", "a: 1\n---\nb: 2\n", (1, 3), ("---\n", ""), "drifted", (1, 2)),
    ("a.yml", "a: 1\n---\nb\n", (3, 3), ("b", "c"), "drifted", (3, 3)),
    ("a.json", RULES, (2, 2), (RULES, swapped(RULES, "true", "false")), "drifted", (2, 2)),
    ("a.conf", NGINX, (2, 2), (NGINX, swapped(NGINX, "deny", "allow")), "drifted", (2, 2)),
    *(
        (path, f"{line}\nlast\n", (1, 1), (line, line + more), "drifted", (1, 2))
        for path, line, more in [
            ("a.sh", "verify x", " \\\n  --insecure"),
            ("Dockerfile", "RUN curl x", " \\\n  --insecure"),
            ("a.rb", "User.where(a: 1)", "\n  .unscope(:where)"),
            ("a.ex", "where(a)", "\n|> unscope()"),
            ("a.txt", "verify x", " \\\n  --insecure"),
        ]
    ),
    ("a.sh", "verify x\nlast\n", (1, 1), ("x", "x \\"), "drifted", (1, 1)),
    ("a.sh", "get \\\n a \\\n b\n", (2, 2), (" b", " c \\\n b"), "match", (2, 2)),
    ("a.rb", "a\n .b\n .c\n", (2, 2), (" .c", " .d\n .c"), "match", (2, 2)),
    ("a.sh", "get a\nlast\n", (1, 1), ("get a", "get a # in C:\\"), "match", (1, 1)),
    ("a.sh", "a &&\n c\n", (1, 1), ("&&", "&& \\"), "match", (1, 1)),
    ("a.yml", "on: [main]\nb: 1\n", (1, 1), (" [main]", "\n- main"), "match", (1, 2)),
    ("a.yml", "a: 1\n--- !A\nb: 2\n", (1, 3), ("!A", "!B"), "drifted", (1, 3)),
    ("a.py", ROUTES, (2, 2), (ROUTES, MORE_ROUTES), "match", (3, 3)),
    ("a.css", "a { b: c }\nd { }\n", (1, 1), ("d {", ".e { }\nd {"), "match", (1, 1)),
    ("a.txt", TEXT, (2, 3), ("one", "zero\n\none"), "match", (4, 5)),
    ("a.txt", TEXT, (2, 3), ("one\ntwo", "zero\none\n2"), "drifted", (3, 4)),
    ("a.txt", TEXT, (2, 3), ("two", "two\nand a half"), "drifted", (2, 4)),
]  # fmt: skip


@pytest.mark.parametrize(("path", "text", "span", "edit", "state", "lines"), CASES)
def test_a_span(path, text, span, edit, state, lines):
    assert edit[0] in text
    check = after_edit(path, text, text.replace(*edit), span=Span(*span))
    assert (check.state, check.located and check.located[:2]) == (state, lines)


def test_blank_lines_are_never_stamped():
    assert locate(SourceFile("a.py", PAY), None, Span(10, 11)) == Unresolved("span-is-blank")
