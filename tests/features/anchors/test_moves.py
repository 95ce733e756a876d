"""Where `check` says that code went, and when it must not say."""

import textwrap
from itertools import pairwise

import pytest

from strauss_kb.core.code.legacy.stamps import v1_fingerprint
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift import likeness
from strauss_kb.core.format.anchor import Anchor

CHARGE = """\
def charge(account, cents):
    total = cents * account.rate
    if total > account.limit:
        raise ValueError("over the limit")
    account.ledger.append(total)
    return total
"""
EDITED, BILL = CHARGE.replace(" > ", " >= "), CHARGE.replace("charge", "bill")
DEBIT = CHARGE.replace("charge", "debit")
OTHER = "def other():\n    pass\n"
STUB = "class Store:\n    def load(self, key):\n        raise NotImplementedError\n"
USED_STUB = STUB + "store = Store()\n"
READ = """\
def read_int(stream, offset):
    stream.seek(offset)
    raw = stream.read(INT_SIZE)
    check_length(raw, stream)
    return decode(raw, stream.order)
"""
GETTER = "    int id() {\n        return id;\n    }\n"
POST = """\
    long post(int cents) {
        long total = cents * rate;
        entries.add(new Entry(total, clock.now()));
        return total;
    }
"""
VOID = POST.replace("post", "cancel").replace("add", "remove")
RECORD, ZERO = POST.replace("post", "record"), "    public int id() { return 0; }\n"
AUDITED = RECORD.replace("return", "audit(cents, day); out.flush(); log.info(total); return")
QUOTE = "    long post(long cents) { long total = cents * rate; return total; }\n"
REWORKED = """\
    Receipt post(Money sum, Day day) {
        Entry made = new Entry(sum.times(rate), clock.now());
        entries.add(made);
        return receipts.issue(made, day);
    }
"""
PUT = "    void put(String key, Object value) { cache.put(key, value); }\n"
GO_TYPE = "package store\ntype T struct { db *DB }\n"
GO_CLOSE = "func (s *T) Close() error {\n\treturn s.db.Close()\n}\n"
CLOSE = "    void close() { out.flush(); out.getFD().sync(); open = false; }\n"
FIELD, SHOW = "    private int id = 0;\n", "    void show() { print(ledger.id(), out); }\n"
DOC = "    /** Returns the number by which the bank knows this account. */\n"
DOCUMENTED = CHARGE.replace(
    ":\n", ':\n    """Take it from the balance, at the rate of the day."""\n', 1
)
WRAPPER = "def charge(account, cents):\n    return 0 if account.vip else {}(account, cents)\n"
LICENCE = "# You may not use this file except as the terms of the licence allow.\n"
DIRECTIVE = "    // eslint-disable-next-line @typescript-eslint/no-explicit-any, no-var\n"
TEXT_POST = "    void post(String s) { log(s); }\n"
ALL = POST.replace("post", "postAllEntries")
NATIVE = "    static native void postToMainBook(long cents);\n"
SAME = "    boolean same(T that) { check(that); return compare((T) that) == 0 && open; }\n"
BOOKS = NATIVE + "    void run() {\n        postToMainBook(1);\n    }\n"
BOOKS += BOOKS.replace("Main", "Side").replace("run", "walk")
THROWS = "    abstract void close() throws IOException;\n"
COMMAND = "class Command(Base):\n    def syntax(self):\n        return '[options] <name>'\n"
RUN = "    def run(self, name):\n        self.app.{0}(name, self.settings.{0}_limit)\n"
MAYBE = """\
    @Override
    public Optional<Value> NAME() {
        return NAME == null ? Optional.empty()
                            : Optional.of(NAME);
    }
"""


def java(header, *members):
    return {f"{header.split()[0]}.java": f"class {header} {{\n{''.join(members)}}}\n"}


def shape(name, kind, value):
    setters = (f"    void set{n}({kind} v) {{ m{n} = {value}; }}\n" for n in "XYR")
    return java(name, *setters)


def commands(**bodies):
    return {f"commands/{name}.py": COMMAND + body for name, body in bodies.items()}


def in_folders(files):
    return {path.replace(".py", "/main.py"): text for path, text in files.items()}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def till(start, name):
    method = textwrap.indent(CHARGE.replace("charge", name), "    ")
    return f"class Till:\n    def __init__(self):\n{start}{method}"


def registry(name):
    return {"app.py": f"from commands.{name} import Command as {name.title()}\n"}


def fault(name):
    made = f'    {name}() {{ super("The location is {name}."); }}\n'
    return java(f"{name} extends Fault", made, '    String code() { return "E_LOCATION"; }\n')


def pay(text):
    return {"pay.py": text}


LEDGER, BOOK = java("Ledger", GETTER, POST), java("Book", SHOW * 9)
ON_CHARGE, ON_POST = "pay.py#charge", "Ledger.java#Ledger.post(int)"
STAYING = commands(list=RUN.format("list"), show=RUN.format("show"))
SLUG = "def slug(text):\n    return text.lower().strip()\n"
SLUGS = {f"{name}.py": f"def slug(text):\n    return {name}(text)\n" for name in ("x", "y")}
LIMITS = {"x.py": "READ_TIMEOUT = 300\n", "y.py": "TIMEOUT = 3000\n", "z.py": "TIMEOUT = 301\n"}
ON_GETTER = "Ledger.java#Ledger.id"
BUCKET = 'resource "bucket" "logs" {\n  name = "audit"\n  private = true\n}\n'
REGION = 'variable "region" {\n  default = "eu"\n}\n'
TABLE = "CREATE TABLE users (\n  id int,\n  mail varchar(80)\n);\n"
REWRITTEN = "def bill(account, cents):\n    return gateway.send(Invoice(account.id, cents))\n"
TLS = "tls:\n  require: true\n  verify_peer: true\n  least: modern\n"
BILLING = "function bill(cart) {\n  const sum = cart.total() + fee;\n  return pay(sum);\n}\n"
FROM_FEES = f'import {{ fee }} from "./fees.js";\n{BILLING}'
FEES = {"a/fees.js": "export let fee = 1;\n", "b/fees.js": "export let fee = 2;\n"}
FROM_RATES = "from .rates import cents_of\n" + CHARGE.replace("cents *", "cents_of *")
RATES = {"a/rates.py": "cents_of = 1\n", "b/rates.py": "cents_of = 2\n"}
POOL = "struct Pool;\nimpl Pool {\n    fn size() -> u8 { 1 }\n}\n"
EXPORTED = BILLING + "exports.bill = bill;\n"
UNCHECKED = "".join(row for row in BILL.splitlines(True) if "limit" not in row)
LISTENS = "    void open(int day) {\n        bus.on(day, new Closer() {\n"
LISTENS += "            void close() { done(); }\n        });\n        books.start(day);\n    }\n"
ALIKE = {"a/rates.py": "N = 1\ncents_of = N\n", "a/fakes.py": "N = 2\ncents_of = N\n"}
BARRELS = {f"{each}/fees.js": f'export {{ fee }} from "lib-{each}";\n' for each in "ab"}
PRINTING = "def bill(invoice):\n    print(invoice.pdf())\n"
TWINS = {"api/pay.py": CHARGE, "jobs/pay.py": CHARGE}
# The files before, the anchor, the files after, and the finding's class and `now`.
UNCHANGED = {
    "moved": (pay(CHARGE), ON_CHARGE, pay(OTHER) | {"b.py": CHARGE}, "moved", "b.py#charge"),
    "renamed": (pay(CHARGE), ON_CHARGE, pay(BILL), "moved", "pay.py#bill"),
    "file renamed": (pay(CHARGE), "pay.py", {"b.py": CHARGE}, "moved", "b.py"),
    "tiny file reformatted": (pay("x = 'a'\n"), "pay.py", {"b.py": 'x = "a"\n'}, "moved", "b.py"),
    "tiny class renamed with its uses": (
        pay(USED_STUB), "pay.py#Store.load", pay(USED_STUB.replace("Store", "Shelf")),
        "moved", "pay.py#Shelf.load",
    ),
    "a constant": (pay("RETRIES = 3\n"), "pay.py#RETRIES", pay("WORKERS = 3\n"), "gone", None),
    "a stub": (pay(STUB), "pay.py#Store.load", pay(STUB.replace("load", "drop")), "gone", None),
    "a getter's twin in another class": (
        LEDGER, ON_GETTER, java("Ledger", POST) | java("User", GETTER), "gone", None,
    ),
    "its body was extracted by one of two overloads": (
        java("Ledger", POST, TEXT_POST), ON_POST,
        java("Ledger", RECORD, TEXT_POST, "    void post(E e, Day d) { if (d.ok) record(e.n); }\n"),
        "gone", None,
    ),
    "two copies": (pay(CHARGE), ON_CHARGE, {"a.py": CHARGE, "b.py": CHARGE}, "gone", None),
    "a key is never renamed": (
        {"a.json": '{\n"on": 1\n}\n'}, "a.json#on", {"a.json": '{\n"up": 1\n}\n'}, "gone", None,
    ),
    "a key goes with its file": (
        {"a.json": '{\n"on": 1\n}\n'}, "a.json#on", {"b.json": '{\n"on": 1\n}\n'},
        "moved", "b.json#on",
    ),
}  # fmt: skip
WITH_HISTORY = {
    "moved and edited": (pay(CHARGE), ON_CHARGE, {"b.py": EDITED}, "changed", "b.py#charge"),
    "moved, renamed": (pay(CHARGE), ON_CHARGE, pay(OTHER) | {"b.py": BILL}, "moved", "b.py#bill"),
    "file renamed and edited": (pay(CHARGE), "pay.py", {"b.py": EDITED}, "changed", "b.py"),
    "class renamed": (LEDGER, ON_GETTER, java("Book", GETTER, POST), "moved", "Book.java#Book.id"),
    "new parameters": (
        LEDGER, ON_POST, java("Ledger", GETTER, POST.replace("int cents", "long cents")),
        "changed", "Ledger.java#Ledger.post",
    ),
    "pulled up over an abstract method": (
        java("Ledger extends Base", POST) | java("Base", "    abstract long post(int cents);\n"),
        ON_POST, java("Ledger extends Base") | java("Base", POST), "moved", "Base.java#Base.post",
    ),
    "pulled up from two classes, and edited": (
        java("A extends Base", SAME.replace("T", "A"), POST) | java("Base", GETTER)
        | java("B extends Base", SAME.replace("T", "B"), POST), "A.java#A.same",
        java("A extends Base", POST) | java("B extends Base", POST)
        | java("Base", GETTER, "    boolean same(Base that) { return compare(that) == 0; }\n"),
        "changed", "Base.java#Base.same",
    ),
    "an override dropped, while its parent's method was rewritten": (
        java("Ledger extends Base", CLOSE, POST) | java("Base", "    void close() { x.end(); }\n"),
        "Ledger.java#Ledger.close",
        java("Ledger extends Base", POST) | java("Base", CLOSE.replace("out", "log(1).db")),
        "gone", None,
    ),
    "its class rewritten in another folder": (
        {"a/Tag.java": "class Tag extends Node {\n    Tag(Name name) { super(name); }\n}\n"},
        "a/Tag.java#Tag.Tag",
        {"b/Tag.java": f"class Tag {{\n    Tag(Name name) {{ id = name; }}\n{POST}{CLOSE}}}\n"},
        "changed", "b/Tag.java#Tag.Tag",
    ),
    "an unrelated class gains the same declaration": (
        java("Ledger", NATIVE, POST) | BOOK, "Ledger.java#Ledger.postToMainBook",
        java("Ledger", POST) | java("Book", SHOW * 9, NATIVE), "gone", None,
    ),
    "a word added to each of two long names, and to their calls": (
        java("Ledger", BOOKS, POST), "Ledger.java#Ledger.postToMainBook",
        java("Ledger", BOOKS.replace("Book", "BookNow"), POST),
        "moved", "Ledger.java#Ledger.postToMainBookNow",
    ),
    "a constant with one more word": (
        pay("DEFAULT_HTTP_TIMEOUT_SECONDS = 30\n"), "pay.py#DEFAULT_HTTP_TIMEOUT_SECONDS",
        pay("DEFAULT_HTTP_CACHE_TIMEOUT_SECONDS = 30\n"), "gone", None,
    ),
    "its twin was pulled up, in classes that it has nothing to do with": (
        java("Base", GETTER) | java("Sub extends Base", POST) | java("Other", POST),
        "Other.java#Other.post",
        java("Base", GETTER, POST) | java("Sub extends Base") | java("Other"), "gone", None,
    ),
    "another of its family, with the same members": (
        shape("CircleNode", "String", "v"), "CircleNode.java#CircleNode.setX(String)",
        shape("OvalNode", "Size", "parse(v, unit)"), "gone", None,
    ),
    "pulled up into a grandparent, beside a nearer twin": (
        java("A extends B", ZERO.replace("0", "id"), POST) | java("Base", POST)
        | java("B extends Base", ZERO.replace("0", "id"), CLOSE), "A.java#A.id",
        java("A extends B", "    Base root;\n", POST) | java("B extends Base", CLOSE)
        | java("Base", ZERO.replace("0", "id"), POST),
        "moved", "Base.java#Base.id",
    ),
    "one of two like classes, renamed and rewritten": (
        shape("CircleNode", "String", "v") | shape("OvalNode", "String", "v"),
        "CircleNode.java#CircleNode.setX(String)",
        shape("CircleView", "Size", "parse(v, unit)") | shape("OvalView", "Size", "parse(v, unit)"),
        "changed", "CircleView.java#CircleView.setX",
    ),
    "a class replaced by one with a like name and other members": (
        shape("CircleNode", "String", "v"), "CircleNode.java#CircleNode.setX(String)",
        java("CircleView", POST, VOID, CLOSE, "    void setX(Size s) { resize(s); }\n"),
        "gone", None,
    ),
    "a prefix dropped from every class": (
        java("AirLedger", "    AirBank bank;\n", GETTER, POST, CLOSE),
        "AirLedger.java#AirLedger.id", java("Ledger", "    Bank bank;\n", GETTER, POST, CLOSE),
        "moved", "Ledger.java#Ledger.id",
    ),
    "renamed as its class was": (
        java("Whitelist", POST.replace("post", "postWhite").replace("entries", "whiteList"), CLOSE),
        "Whitelist.java#Whitelist.postWhite",
        java("AllowList", POST.replace("post", "postAllow").replace("entries", "allowList"), CLOSE),
        "changed", "AllowList.java#AllowList.postAllow",
    ),
    "another class's getter in a bare condition": (
        java("App", "    boolean hasBack() { return back; }\n") | BOOK
        | java("Main", "void run() {\nif (app.hasBack()) {\n}\n}\n"), "App.java#App.hasBack",
        java("Book", SHOW * 9, "    boolean isOpen() { return open; }\n")
        | java("Main", "void run() {\nif (book.isOpen()) {\n}\n}\n"),
        "gone", None,
    ),
    "pushed down": (
        LEDGER, ON_GETTER, java("Ledger", POST) | java("Sub extends Ledger", GETTER),
        "moved", "Sub.java#Sub.id",
    ),
    "a constant renamed with its uses": (
        pay("RETRIES = 3\nrun(job, RETRIES)\n"), "pay.py#RETRIES",
        pay("TRIES = 3\nrun(job, TRIES)\n"), "moved", "pay.py#TRIES",
    ),
    "an import is no use": (
        pay("RETRIES = 3\n") | {"b.py": "from pay import RETRIES\n"}, "pay.py#RETRIES",
        pay("WORKERS = 3\n") | {"b.py": "from pay import WORKERS\n"}, "gone", None,
    ),
    "an old twin": (pay(CHARGE + BILL), ON_CHARGE, pay(BILL), "gone", None),
    "a twin was renamed": (
        pay(CHARGE + EDITED.replace("charge", "debit")), ON_CHARGE,
        pay(EDITED.replace("charge", "bill")), "gone", None,
    ),
    "a new look-alike": (
        pay(READ), "pay.py#read_int", pay(READ.replace("int", "long").replace("INT", "LONG")),
        "gone", None,
    ),
    "a twin's class was renamed": (
        LEDGER | java("User", GETTER, "    String name;\n    String mail;\n"), "User.java#User.id",
        java("Book", GETTER, POST), "gone", None,
    ),
    "another class's constructor": (
        java("A", "    A(int id) { this.id = id; }\n") | java("Main", "A a = new A(1);\n"),
        "A.java#A.A(int)",
        java("A") | java("B", "    B(int id) { this.id = id; }\n")
        | java("Main", "A a = new B(1);\n"),
        "gone", None,
    ),
    "another getter, with a field declared as its own was": (
        java("Ledger", FIELD, GETTER, POST), f"{ON_GETTER}()",
        java("Ledger", FIELD.replace("id", "age"), GETTER.replace("id", "age"), POST), "gone", None,
    ),
    "a getter renamed with its calls": (
        java("Ledger", GETTER, SHOW), ON_GETTER,
        java("Ledger", GETTER.replace("id()", "key()"), SHOW.replace("id()", "key()")),
        "moved", "Ledger.java#Ledger.key",
    ),
    "the only one of its name, rewritten": (
        LEDGER, ON_POST, java("Ledger", GETTER, "    void post(Entry e) { queue.offer(e); }\n"),
        "changed", "Ledger.java#Ledger.post",
    ),
    "renamed, with its name taken by something else": (
        LEDGER, ON_POST, java("Ledger", GETTER, RECORD, "    void post(String s) { log(s); }\n"),
        "moved", "Ledger.java#Ledger.record",
    ),
    "its body was extracted, and it still calls that": (
        LEDGER, ON_POST, java("Ledger", GETTER, RECORD, "    void post(E e) { record(e.n); }\n"),
        "changed", "Ledger.java#Ledger.post",
    ),
    "pulled up over a stub that looks like it": (
        java("Base", ZERO) | java("Ledger extends Base", ZERO.replace("0", "id"), POST), ON_GETTER,
        java("Base", ZERO.replace("0", "id")) | java("Ledger extends Base", POST),
        "moved", "Base.java#Base.id",
    ),
    "its class was merged into one with an unlike namesake": (
        java("Ledger", POST, VOID, CLOSE) | BOOK, "Ledger.java#Ledger.close",
        java("Book", SHOW * 9, POST, VOID, "    void close() { db.rollback(); }\n"), "gone", None,
    ),
    "one overload deleted, and an unlike one added": (
        java("Ledger", POST, "    void post() { flush(); }\n"), ON_POST,
        java("Ledger", "    void post() { flush(); }\n    void post(Entry e) { offer(e); }\n"),
        "gone", None,
    ),
    "its class was merged into another": (
        java("Ledger", GETTER, POST, VOID) | BOOK, ON_GETTER,
        java("Book", SHOW * 9, GETTER.replace("return id", "return key.value"), POST, VOID),
        "changed", "Book.java#Book.id",
    ),
    "a getter renamed under its doc comment": (
        java("Ledger", DOC, GETTER, POST), ON_GETTER,
        java("Ledger", DOC, GETTER.replace("id()", "key()"), POST),
        "moved", "Ledger.java#Ledger.key",
    ),
    "a doc comment that two had": (
        java("Ledger", DOC, GETTER, DOC, POST), ON_GETTER,
        java("Ledger", DOC, GETTER.replace("id()", "key()"), DOC, POST), "gone", None,
    ),
    "rewritten and renamed under its docstring": (
        pay(DOCUMENTED), ON_CHARGE, pay(DOCUMENTED.replace("charge", "bill")
        .replace("total", "due").replace("account", "wallet")),
        "changed", "pay.py#bill",
    ),
    "another class's override with a copy of the comment": (
        java("Ledger", DOC, CLOSE, POST), "Ledger.java#Ledger.close",
        java("Ledger", POST) | java("Book", DOC, "    void close() { db.rollback(tx, now()); }\n"),
        "gone", None,
    ),
    "an interface that was folded into a new class": (
        java("Base", "    abstract long postAllEntries(int cents);\n", GETTER),
        "Base.java#Base.postAllEntries",
        java("Base", GETTER) | java("Book", "    Base base;\n", ALL),
        "changed", "Book.java#Book.postAllEntries",
    ),
    "a constructor whose class took its interface's name": (
        java("LedgerImpl", "    LedgerImpl(int id) { this.id = id; }\n") | java("Ledger", GETTER),
        "LedgerImpl.java#LedgerImpl.LedgerImpl(int)",
        java("Ledger", "    Ledger(int id) { this.id = id; }\n", GETTER),
        "moved", "Ledger.java#Ledger.Ledger",
    ),
    "its caller calls it by a new name, with other arguments": (
        pay(CHARGE + "def run(a):\n    charge(a, 1)\n"), ON_CHARGE,
        pay(BILL.replace("cents)", "cents, day)") + "def run(a):\n    bill(a, 1, today())\n"),
        "changed", "pay.py#bill",
    ),
    "renamed in place, now that nothing beside it calls it": (
        pay(CHARGE + "charge(house, 1)\n"), ON_CHARGE, pay(BILL), "moved", "pay.py#bill",
    ),
    "another getter that has its field's name": (
        java("Ledger", MAYBE.replace("NAME()", "owner()").replace("NAME", "theOwner"), POST),
        "Ledger.java#Ledger.owner", java("Ledger", MAYBE.replace("NAME", "limit"), POST),
        "gone", None,
    ),
    "folded into an overload that was there": (
        java("Ledger", POST, "    long post() { return post(1); }\n"), ON_POST,
        java("Ledger", POST.replace("int cents", "").replace("cents", "1")), "gone", None,
    ),
    "its name in another case, rewritten": (
        LEDGER, ON_POST, java("Ledger", GETTER, "    void POST(Entry e) { queue.offer(e); }\n"),
        "changed", "Ledger.java#Ledger.POST",
    ),
    "a name in another case that was there": (
        java("Ledger", POST, "    void POST(int n) { send(n); }\n"), ON_POST,
        java("Ledger", "    void POST(int n) { send(n); }\n"), "gone", None,
    ),
    "its body and docstring were extracted, and what calls them was edited": (
        pay(DOCUMENTED), ON_CHARGE,
        {"b.py": DOCUMENTED.replace("charge", "_capped") + WRAPPER.format("_capped")},
        "changed", "b.py#charge",
    ),
    "it now wraps its name in another case": (
        pay(CHARGE), ON_CHARGE,
        {"b.py": CHARGE.replace("charge", "Charge") + WRAPPER.format("Charge")},
        "changed", "b.py#charge",
    ),
    "a constant under the same licence": (
        pay(LICENCE + "RETRIES = 3\n"), "pay.py#RETRIES",
        pay(OTHER) | {"b.py": LICENCE + "COLUMNS = 3\n"}, "gone", None,
    ),
    "a getter under the same directive": (
        java("Ledger", DIRECTIVE, GETTER, POST), ON_GETTER,
        java("Ledger", DIRECTIVE, GETTER.replace("id()", "key()"), POST), "gone", None,
    ),
    "a constant in another case and file": (
        pay("Timeout = 30\n"), "pay.py#Timeout", pay(OTHER) | {"b.py": "timeout = 30\n"},
        "gone", None,
    ),
    "one plugin for another": (
        STAYING | commands(edit=RUN.format("edit")), "commands/edit.py#Command.syntax",
        STAYING | commands(crawl=RUN.format("crawl")), "gone", None,
    ),
    "one plugin for another, each in its own folder": (
        in_folders(STAYING | commands(edit=RUN.format("edit"))),
        "commands/edit/main.py#Command.syntax",
        in_folders(STAYING | commands(crawl=RUN.format("crawl") + CHARGE + READ)), "gone", None,
    ),
    "one plugin for another, in a registry": (
        STAYING | commands(edit=RUN.format("edit")) | registry("edit"),
        "commands/edit.py#Command.syntax",
        STAYING | commands(crawl=RUN.format("crawl")) | registry("crawl"), "gone", None,
    ),
    "a declaration that throws, pulled up": (
        java("Ledger extends Book", THROWS, POST) | java("Book"), "Ledger.java#Ledger.close",
        java("Ledger extends Book", POST) | java("Book", THROWS), "moved", "Book.java#Book.close",
    ),
    "renamed to what was an attribute": (
        pay(till("        self.charge = cache(self._charge)\n", "_charge")), "pay.py#Till._charge",
        pay(till("        pass\n", "charge")), "moved", "pay.py#Till.charge",
    ),
    "a plugin in a new folder": (
        STAYING | commands(edit=RUN.format("edit")), "commands/edit.py#Command.syntax",
        STAYING | {"extra/edit.py": COMMAND + RUN.format("edit")},
        "moved", "extra/edit.py#Command.syntax",
    ),
    "a body that the neighbours have too": (
        java("Ledger", POST, CLOSE) | java("Book", POST) | java("Log", POST),
        "Ledger.java#Ledger.post",
        java("Ledger", CLOSE) | java("Book", POST) | java("Log", POST) | java("Diary", POST),
        "gone", None,
    ),
    "moved, with one twin nearby": (
        pay(CHARGE) | {"b.py": CHARGE}, ON_CHARGE,
        pay(OTHER) | {"b.py": CHARGE, "c.py": CHARGE}, "moved", "c.py#charge",
    ),
    "a common name, imported from its new place": (
        pay(SLUG) | SLUGS, "pay.py#slug",
        pay("from words import slug\n") | SLUGS | {"words.py": SLUG}, "moved", "words.py#slug",
    ),
    "a line that is part of the neighbours' lines": (
        pay("TIMEOUT = 30\n") | LIMITS, "pay.py#TIMEOUT",
        pay(OTHER) | LIMITS | {"b.py": "TIMEOUT = 30\n"}, "moved", "b.py#TIMEOUT",
    ),
    "a body that left only a declaration": (
        java("Ledger extends Book", CLOSE, "    int id() { return id; }\n") | java("Book"),
        ON_GETTER,
        java("Ledger extends Book", CLOSE) | java("Book", "    abstract int id();\n"), "gone", None,
    ),
    "its name went to new code, and most of its code to a new name": (
        LEDGER, ON_POST, java("Ledger", GETTER, QUOTE, AUDITED), "gone", None,
    ),
    "reworked in place, while another class copied its old code": (
        LEDGER, ON_POST, java("Ledger", GETTER, REWORKED) | java("Refunds", AUDITED),
        "changed", "Ledger.java#Ledger.post",
    ),
    "one line that uses its parameters, extracted": (
        java("Ledger", POST, PUT), "Ledger.java#Ledger.put",
        java("Ledger", POST) | java("Store", PUT), "moved", "Store.java#Store.put",
    ),
    "a new type's twin, with little but its receiver": (
        {"a.go": (GO_TYPE + GO_CLOSE).replace("T", "Users")}, "a.go#Users.Close",
        {"a.go": GO_TYPE.replace("T", "Users"), "b.go": (GO_TYPE + GO_CLOSE).replace("T", "Mail")},
        "gone", None,
    ),
    "its import stayed behind": (
        pay("from gzip import ValueError\n" + CHARGE), ON_CHARGE, pay(OTHER) | {"b.py": CHARGE},
        "changed", "b.py#charge",
    ),
    "into the file that it imported from": (
        pay("from b import ValueError\n" + CHARGE) | {"b.py": "class ValueError: ...\n"}, ON_CHARGE,
        pay(OTHER) | {"b.py": "class ValueError: ...\n" + CHARGE}, "moved", "b.py#charge",
    ),
    "indented into the function above it": (
        pay(OTHER + CHARGE), ON_CHARGE, pay(OTHER + textwrap.indent(CHARGE, "    ")),
        "changed", "pay.py#other.charge",
    ),
    "a body taken out of its header": (
        {"w.h": f"struct W {{\n{POST}}};\n"}, "w.h#W.post",
        {"w.h": "struct W {\n    long post(int cents);\n};\n",
         "w.cc": POST.replace("post", "W::post")},
        "changed", "w.cc#W.post",
    ),
    "a prototype that changed with its body": (
        {"w.h": "long post(int cents);\n", "w.cc": POST}, "w.h#post",
        {"w.h": "long post(long cents);\n", "w.cc": POST.replace("int", "long")}, "changed", None,
    ),
    "a block in a file of its own": (
        {"main.tf": BUCKET + REGION}, "main.tf#bucket.logs", {"main.tf": REGION, "s3.tf": BUCKET},
        "moved", "s3.tf#bucket.logs",
    ),
    "a table in a file of its own, and edited": (
        {"all.sql": TABLE + "SELECT 1;\n"}, "all.sql#users",
        {"all.sql": "SELECT 1;\n", "users.sql": TABLE.replace("80", "99")},
        "changed", "users.sql#users",
    ),
    "a block's twin in another module": (
        {"a/main.tf": BUCKET + REGION}, "a/main.tf#bucket.logs",
        {"a/main.tf": REGION, "a/b/main.tf": BUCKET}, "gone", None,
    ),
    "a setting that only another environment has now": (
        {"prod.yml": f"{TLS}port: 1\n", "dev.yml": "port: 2\n"}, "prod.yml#tls",
        {"prod.yml": "port: 1\n", "dev.yml": f"{TLS}port: 2\n"}, "gone", None,
    ),
    "a variable that only another makefile has now": (
        {"prod.mk": "HARDEN := 1\nN := 1\n", "dev.mk": "N := 2\n"}, "prod.mk#HARDEN",
        {"prod.mk": "N := 1\n", "dev.mk": "HARDEN := 1\nN := 2\n"}, "gone", None,
    ),
    "into the file that it imported from, by its whole name": (
        {"a.js": f'import {{ fee }} from "./fees.js";\n{BILLING}', "fees.js": "let fee = 1;\n"},
        "a.js#bill", {"a.js": "\n", "fees.js": f"let fee = 1;\n{BILLING}"}, "moved", "fees.js#bill",
    ),
    "beside another module of the name that it imports": (
        FEES | {"a/x.js": FROM_FEES}, "a/x.js#bill", FEES | {"b/x.js": FROM_FEES},
        "changed", "b/x.js#bill",
    ),
    "beside another, in Python": (
        RATES | {"a/x.py": FROM_RATES}, "a/x.py#charge", RATES | {"b/x.py": FROM_RATES},
        "changed", "b/x.py#charge",
    ),
    "together with the module that it imports": (
        {"a/fees.js": "export let fee = 1;\n", "a/x.js": FROM_FEES}, "a/x.js#bill",
        {"b/fees.js": "export let fee = 1;\n", "b/x.js": FROM_FEES}, "moved", "b/x.js#bill",
    ),
    "together with the name that it imports": (
        RATES | {"a/x.py": FROM_RATES}, "a/x.py#charge",
        {"a/rates.py": "N = 1\n", "b/rates.py": "cents_of = 1\n", "b/x.py": FROM_RATES},
        "moved", "b/x.py#charge",
    ),
    "twins in a renamed folder": (
        under("src", TWINS), "src/api/pay.py#charge", under("lib", TWINS),
        "moved", "lib/api/pay.py#charge",
    ),
    "twins in a renamed folder, and both edited": (
        under("src", TWINS), "src/jobs/pay.py#charge", under("lib", dict.fromkeys(TWINS, EDITED)),
        "changed", "lib/jobs/pay.py#charge",
    ),
    "twin files that were each renamed": (
        TWINS, "api/pay.py", {"api/a.py": CHARGE, "jobs/b.py": CHARGE}, "moved", "api/a.py",
    ),
    "a constant of a renamed file, beside its like": (
        LIMITS, "x.py#READ_TIMEOUT", {f"new_{path}": text for path, text in LIMITS.items()},
        "moved", "new_x.py#READ_TIMEOUT",
    ),
    "deleted, as its twin's folder was renamed": (
        under("src", TWINS), "src/api/pay.py#charge", {"lib/jobs/pay.py": CHARGE}, "gone", None,
    ),
    "edited on its way, beside an unedited copy": (
        {"app/net/pay.py": CHARGE}, "app/net/pay.py#charge",
        {"app/http/pay.py": EDITED, "tests/before.py": CHARGE}, "gone", None,
    ),
    "a setting changed on its way, beside a new environment": (
        {"deploy/prod/v.yml": TLS}, "deploy/prod/v.yml#tls.least",
        {"helm/prod/v.yml": TLS.replace("modern", "old"), "deploy/qa/v.yml": TLS}, "gone", None,
    ),
    "a folder renamed, as a look-alike is added": (
        {"src/pl/v.yml": TLS}, "src/pl/v.yml#tls.least",
        {"lib/pl/v.yml": TLS, "lib/de/v.yml": TLS.replace("modern", "old")},
        "moved", "lib/pl/v.yml#tls.least",
    ),
    "with what it imports, which leaves a shim": (
        {"a/rates.py": "cents_of = 1\n", "a/x.py": FROM_RATES}, "a/x.py#charge",
        {"a/rates.py": "from b.rates import cents_of\n", "b/rates.py": "cents_of = 1\n",
         "b/x.py": FROM_RATES}, "moved", "b/x.py#charge",
    ),
    "into a folder that has its own module of that name": (
        RATES | {"a/x.py": FROM_RATES}, "a/x.py#charge",
        {"b/rates.py": "cents_of = 2\n", "b/x.py": FROM_RATES}, "changed", "b/x.py#charge",
    ),
    "and imports from one folder further up": (
        {"fees.js": "let fee = 2;\n", "a/fees.js": "let fee = 1;\n", "a/x.js": FROM_FEES},
        "a/x.js#bill",
        {"fees.js": "let fee = 2;\n", "a/fees.js": "let fee = 1;\n",
         "b/x.js": FROM_FEES.replace("./", "../")}, "changed", "b/x.js#bill",
    ),
    "and imports a look-alike from another module": (
        ALIKE | {"a/x.py": FROM_RATES}, "a/x.py#charge",
        ALIKE | {"a/y.py": FROM_RATES.replace(".rates", ".fakes")}, "changed", "a/y.py#charge",
    ),
    "and imports a module in place of its default": (
        {"fees.js": "export default 1;\n", "x.js": f'import fee from "./fees.js";\n{BILLING}'},
        "x.js#bill",
        {"fees.js": "export default 1;\n", "y.js": f'import * as fee from "./fees.js";\n{BILLING}'},
        "changed", "y.js#bill",
    ),
    "beside a module that passes on another of that name": (
        BARRELS | {"a/x.js": FROM_FEES}, "a/x.js#bill", BARRELS | {"b/x.js": FROM_FEES},
        "changed", "b/x.js#bill",
    ),
    "edited far away, as its file is put aside": (
        {"src/pay.py": CHARGE}, "src/pay.py#charge",
        {"src/legacy/pay.py": CHARGE, "src/net/till.py": EDITED + OTHER}, "gone", None,
    ),
    "a small function edited elsewhere, as its file is put aside": (
        {"slug.py": SLUG, "b.py": OTHER}, "slug.py#slug",
        {"slug_old.py": SLUG, "b.py": OTHER + SLUG.replace("lower", "upper")}, "gone", None,
    ),
    "split from its helper": (
        {"a/x.py": FROM_RATES.replace("from .rates import cents_of", "cents_of = 1")},
        "a/x.py#charge", {"a/rates.py": "cents_of = 1\n", "a/y.py": FROM_RATES},
        "moved", "a/y.py#charge",
    ),
    "inside a method of a renamed class": (
        java("Till", LISTENS), "Till.java#Till.open.close", java("Desk", LISTENS),
        "moved", "Desk.java#Desk.open.close",
    ),
    "an impl block of a moved file": (
        {"a/p.rs": POOL}, "a/p.rs#impl Pool", {"b/p.rs": POOL}, "moved", "b/p.rs#impl Pool",
    ),
    "an export of a moved file": (
        {"a/x.js": EXPORTED}, "a/x.js#exports.bill", {"b/x.js": EXPORTED},
        "moved", "b/x.js#exports.bill",
    ),
    "enum members on one line": (
        {"E.java": "enum E { A, B, C, D, F, G, H, I, J, K, L, M }\n"}, "E.java#E.B",
        {"E.java": "enum E { A, Z, C, D, F, G, H, I, J, K, L, M }\n"}, "gone", None,
    ),
}  # fmt: skip
CASES = UNCHANGED | WITH_HISTORY
# The files before, the anchor, the files after, and what is offered for code that is gone.
OFFERS = {
    "reworked in another class": (
        LEDGER, ON_POST, java("Ledger", GETTER) | java("Book", REWORKED, CLOSE),
        ["Book.java#Book.post"],
    ),
    "a file copied twice": (
        pay(CHARGE), "pay.py", {"a.py": EDITED, "b.py": EDITED}, ["a.py", "b.py"],
    ),
    "two copies, each named once": (
        pay(CHARGE), ON_CHARGE, {"a.py": CHARGE, "b.py": CHARGE}, ["a.py#charge", "b.py#charge"],
    ),
    "a small method, renamed and edited": (
        java("Ledger", POST, "    void stop() { halted = true; }\n"), "Ledger.java#Ledger.stop",
        java("Ledger", POST, "    void stopAll() { halted = true; db.close(); }\n"),
        ["Ledger.java#Ledger.stopAll"],
    ),
    "all overloads, copied twice": (
        java("Ledger", POST, REWORKED), "Ledger.java#Ledger.post",
        java("A", POST, REWORKED) | java("B", POST, REWORKED), ["A.java#A.post", "B.java#B.post"],
    ),
    "a near name": (
        {"a.yml": "timeout: 1\n"}, "a.yml#timeout", {"a.yml": "timeouts: 1\n"}, ["a.yml#timeouts"],
    ),
    "nothing like it": (LEDGER, ON_POST, java("Ledger", GETTER, CLOSE), []),
}  # fmt: skip
# The anchor, the files of each commit, and the finding's class and `now`.
HISTORIES = {
    "renamed, then rewritten": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(REWRITTEN)], "changed", "pay.py#bill",
    ),
    "renamed, rewritten, and then moved": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(REWRITTEN), {"b.py": REWRITTEN}],
        "changed", "b.py#bill",
    ),
    "through a file that came and went": (
        ON_CHARGE, [pay(CHARGE), {"b.py": BILL}, {"c.py": BILL}, {"c.py": REWRITTEN}],
        "changed", "c.py#bill",
    ),
    "a file renamed, then rewritten": (
        "pay.py", [pay(CHARGE), {"b.py": CHARGE}, {"b.py": REWRITTEN}], "changed", "b.py",
    ),
    "moved, and later given an overload": (
        ON_POST,
        [LEDGER, java("Book", GETTER, POST), java("Book", GETTER, POST, TEXT_POST)],
        "moved", "Book.java#Book.post(int)",
    ),
    "renamed, then deleted": (ON_CHARGE, [pay(CHARGE), pay(BILL), pay(OTHER)], "gone", None),
    "renamed, deleted, and its new name given to other code": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(OTHER), pay(OTHER + PRINTING)], "gone", None,
    ),
    "renamed twice, and its second name given to other code": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(DEBIT), pay(DEBIT + PRINTING)],
        "moved", "pay.py#debit",
    ),
    "renamed again, in the commit that gave its second name away": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(DEBIT + PRINTING)], "gone", None,
    ),
    "renamed, then stripped of its check beside a copy": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay(UNCHECKED + BILL.replace("bill", "old_bill"))],
        "changed", "pay.py#bill",
    ),
    "deleted with a remark, and its second name given to other code": (
        ON_CHARGE, [pay(CHARGE), pay(BILL), pay("# bill went\n"), pay(PRINTING)], "gone", None,
    ),
    "a file moved twice, and its second name given to another": (
        "pay.py", [pay(CHARGE), {"b.py": CHARGE}, {"c.py": CHARGE}, {"c.py": CHARGE, "b.py": READ}],
        "moved", "c.py",
    ),
    "deleted, then added under another name and edited": (
        ON_CHARGE, [pay(CHARGE), pay(OTHER), pay(OTHER + BILL.replace(" > account.limit", " > 9"))],
        "changed", "pay.py#bill",
    ),
    "a constant moved, then given another value": (
        "a.py#LIMIT", [{"a.py": "LIMIT = 3\n"}, {"b.py": "LIMIT = 3\n"}, {"b.py": "LIMIT = 4\n"}],
        "changed", "b.py#LIMIT",
    ),
    "deleted, then added elsewhere": (
        ON_CHARGE, [pay(CHARGE), pay(OTHER), pay(OTHER) | {"b.py": CHARGE}], "moved", "b.py#charge",
    ),
    "deleted, and another of its kind written later": (
        "Late.java#Late.code", [fault("Late") | BOOK, BOOK, fault("Denied") | BOOK],
        "gone", None,
    ),
    "deleted, and its twin moved later": (
        "api/pay.py#charge", [TWINS, {"jobs/pay.py": CHARGE}, {"work/pay.py": CHARGE}],
        "gone", None,
    ),
}  # fmt: skip


def stamp(kb, *anchors):
    flags = [each for anchor in anchors for each in ("--anchor", anchor)]
    kb.text("write", "fact", "--slug", "a", "--title", "T", "--why", "W.", *flags, "--resolve")


def replace(repo, before, after):
    for path in before:
        (repo / path).unlink()
    for path, text in after.items():
        repo.write(path, text)


def findings(kb, called, **options):
    found = kb.json("check", "--json", "--repo-root", ".", code=int(called != "moved"), **options)[
        "findings"
    ]
    return [(each["check"], each.get("now")) for each in found]


@pytest.mark.parametrize("name", CASES)
def test_code_is_followed_or_is_gone(direct, repo, monkeypatch, name):
    before, anchor, after, called, now = CASES[name]
    repo.commit(before)
    stamp(direct, anchor)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")  # history goes on after it
    repo.commit()
    replace(repo, before, after)
    assert findings(direct, called) == [(called, now)]
    repo.commit()
    assert findings(direct, called) == [(called, now)]


@pytest.mark.parametrize("name", HISTORIES)
def test_code_is_followed_commit_by_commit(direct, repo, monkeypatch, name):
    anchor, commits, called, now = HISTORIES[name]
    repo.commit(commits[0])
    stamp(direct, anchor)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "topic")
    for before, after in pairwise(commits):
        repo.commit()
        replace(repo, before, after)
    assert findings(direct, called) == [(called, now)]
    repo.commit()
    assert findings(direct, called) == [(called, now)]
    repo.git("switch", "--quiet", "-")
    repo.commit({"note.txt": "Meanwhile.\n"})
    repo.git("merge", "--quiet", "--no-edit", "topic")  # as a pull request is checked
    assert findings(direct, called) == [(called, now)]


@pytest.mark.parametrize("name", OFFERS)
def test_the_likest_new_code_is_offered_and_never_taken(direct, repo, name):
    before, anchor, after, offered = OFFERS[name]
    repo.commit(before)
    stamp(direct, anchor)
    replace(repo, before, after)
    assert findings(direct, "gone") == [("gone", None)]
    (change,) = direct.json("settle", "--list", "--json", "--repo-root", ".")["changes"]
    assert sorted(change.get("candidates", [])) == offered
    for place in offered[:1]:
        direct.text("settle", "fact.a", "--to", place, "--reason", "It is the same code.")
        assert direct.json("check", "--json")["findings"] == []


@pytest.mark.parametrize(
    ("path", "text", "parents"),
    [
        ("a.py", "class Cart(Base, Mixin[Item]):\n    x: Db\n", "Base Mixin"),
        ("a.py", "class Cart:\n    x: Db = {}\n", ""),
        ("a.rb", "class Cart < Base\n  has_one :db, class_name: 'Db'\nend\n", "Base"),
        ("a.java", "@Of(Cart.class) @In({1})\nclass Cart<T>\n  extends Base<Db> {}", "Base"),
        ("a.java", "record Cart(Db db) implements Base {}", "Base"),
        ("a.java", "sealed interface Cart extends Base permits Sub {}", "Base"),
        ("a.kt", "class Cart(val db: Db) {\n}\n", ""),
        ("a.kt", "class Cart(val db: Db) : Base(db) {\n}\n", "Base"),
        ("a.cs", "class Cart<T> : Base where T : Db\n{\n}\n", "Base"),
        ("a.cs", "class Cart<T> where T : Db\n{\n}\n", ""),
        ("a.ts", "export class Cart extends Base<Db> {\n}\n", "Base"),
    ],
)
def test_only_what_a_class_inherits_from_is_its_parent(path, text, parents):
    (unit,) = likeness.units_at(SourceFile(path, text), "Cart")
    assert unit.parents == {*parents.split()}


def test_code_is_followed_to_a_copy_that_was_made_in_an_earlier_commit(direct, repo, monkeypatch):
    repo.commit(pay(CHARGE))
    stamp(direct, ON_CHARGE)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    repo.commit({"b.py": CHARGE})
    repo.commit(pay(OTHER))
    assert findings(direct, "moved") == [("moved", "b.py#charge")]


@pytest.mark.parametrize("name", UNCHANGED)
def test_unchanged_code_is_followed_without_history(direct, repo, tmp_path, name):
    before, anchor, after, called, now = UNCHANGED[name]
    replace(repo, {}, before)
    stamp(direct, anchor)
    replace(repo, before, after)
    assert findings(direct, called) == [(called, now)]
    repo.commit()
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo}", str(tmp_path / "shallow"))
    assert findings(direct, called, cwd=tmp_path / "shallow") == [(called, now)]


@pytest.mark.parametrize("scheme", [None, "v1"])
@pytest.mark.parametrize("name", ["moved", "renamed", "moved and edited", "an old twin"])
def test_earlier_stamps_are_followed(direct, repo, name, scheme):
    before, anchor, after, called, now = CASES[name]
    repo.commit(before)
    stamp(direct, anchor)
    fields = direct.frontmatter("fact.a")
    value = v1_fingerprint(SourceFile("pay.py", before["pay.py"]), Anchor("pay.py", "charge"))
    entry = {key: fields["strauss_fingerprints"][0][key] for key in ("file", "symbol", "hash")}
    entries = scheme and [entry | {"fingerprint": value}]
    direct.put("fact.a", **fields | {"strauss_fingerprints": entries})
    replace(repo, before, after)
    assert findings(direct, called) == [(called, now)]


@pytest.mark.parametrize(
    ("after", "now"),
    [({"b.py": OTHER + CHARGE}, "b.py:5-6"), (pay(OTHER) | {"b.py": BILL}, "b.py:3-4")],
)
def test_a_span_goes_with_its_function(direct, repo, after, now):
    repo.commit(pay(CHARGE))
    stamp(direct, "pay.py:3-4")
    replace(repo, pay(CHARGE), after)
    assert findings(direct, "moved") == [("moved", now)]


def test_an_import_that_leads_elsewhere_is_seen_without_history(direct, repo, tmp_path):
    before, anchor, after, *_ = CASES["beside another module of the name that it imports"]
    replace(repo, {}, before)
    stamp(direct, anchor)
    replace(repo, before, after)
    repo.commit()
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo}", str(tmp_path / "shallow"))
    assert findings(direct, "changed", cwd=tmp_path / "shallow") == [("changed", "b/x.js#bill")]


def test_a_copy_of_an_earlier_version_does_not_take_over(direct, repo, monkeypatch):
    repo.commit({"pay.py": CHARGE})
    stamp(direct, "pay.py#charge")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    repo.commit({"old/pay.py": CHARGE})
    repo.commit({"pay.py": EDITED})
    (repo / "pay.py").unlink()
    assert findings(direct, "gone") == [("gone", None)]


def test_without_history_a_copy_beside_an_edited_version_is_not_taken(direct, repo, tmp_path):
    repo.commit({"pay.py": CHARGE, "old/pay.py": CHARGE})
    stamp(direct, "pay.py#charge")
    replace(repo, ["pay.py"], {"new/pay.py": EDITED})
    repo.commit()
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo}", str(tmp_path / "shallow"))
    assert findings(direct, "gone", cwd=tmp_path / "shallow") == [("gone", None)]


@pytest.mark.parametrize("depth", ["2", "9"])
@pytest.mark.parametrize(
    ("anchor", "moved"),
    [
        ("pay.py#charge", {"bill.py": CHARGE}),
        ("pay.py#charge", {"pay.py": BILL}),
        ("pay.py#charge", {"bill.py": BILL}),
        ("pay.py:3-4", {"bill.py": CHARGE}),
        ("pay.py", {"bill.py": CHARGE}),
    ],
)
def test_a_branch_answers_for_code_that_moved_before_it(
    direct, repo, tmp_path, anchor, moved, depth
):
    repo.commit({"pay.py": CHARGE})
    stamp(direct, anchor)
    repo.commit()
    replace(repo, ["pay.py"], moved)
    repo.commit()
    repo.commit({"note.txt": "A branch begins.\n"})
    repo.git(
        "clone", "--quiet", f"--depth={depth}", f"file://{repo}", str(clone := tmp_path / "ci")
    )
    ((path, text),) = moved.items()
    for edited, fails in (f"# Note.\n{text}", False), (text.replace(">", ">="), True), ("", True):
        (clone / path).write_text(edited)
        found = direct.json("check", "--json", "--since", "HEAD^", code=int(fails), cwd=clone)
        assert len(found["findings"]) == fails


@pytest.mark.parametrize("moved", [{}, {"bill.py": CHARGE}])
def test_a_branch_does_not_answer_for_a_twin_of_lost_code(direct, repo, moved):
    repo.commit({"pay.py": CHARGE, "old/pay.py": CHARGE})
    stamp(direct, "pay.py#charge")
    repo.commit()
    replace(repo, ["pay.py"], moved)
    repo.commit()
    repo.commit({"old/pay.py": EDITED})
    assert direct.json("check", "--json", "--since", "HEAD^")["findings"] == []


def test_a_branch_answers_for_a_copy_that_took_over(direct, repo, monkeypatch):
    repo.commit({"pay.py": CHARGE})
    stamp(direct, "pay.py#charge")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    repo.commit({"bill.py": CHARGE})
    replace(repo, ["pay.py"], {})
    repo.commit()
    repo.commit({"bill.py": EDITED})
    assert len(direct.json("check", "--json", "--since", "HEAD^", code=1)["findings"]) == 1


def test_gone_anchors_do_not_parse_what_did_not_change(direct, repo):
    job = "class Job{0}:\n    def __init__(self):\n        self.n = {0}\n"
    jobs = {f"job{n}.py": job.format(n) for n in range(10)}
    repo.commit(jobs | {f"kept{n}.py": job.format(n + 10) for n in range(30)})
    stamp(direct, *(f"job{n}.py#Job{n}.__init__" for n in range(10)))
    replace(repo, jobs, {})
    parsed = likeness._units_in.cache_info().misses
    assert findings(direct, "gone") == [("gone", None)] * 10
    assert likeness._units_in.cache_info().misses - parsed <= len(jobs)
